"""The tools as an MCP server, on the SDK's low-level API.

The tools check their own arguments, more leniently than a framework would, and a framework's import alone
would add a third to the start-up time.
"""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any
from urllib.parse import unquote

from anyio import to_thread
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from wellkept import __version__
from wellkept.memory.facade import Memory
from wellkept.models import cancelling, limits
from wellkept.models.errors import WellkeptError
from wellkept.server.client_names import client_name
from wellkept.tools import UNLISTED_NAMES, instructions, offered
from wellkept.tools.definition import Reply, Tool
from wellkept.tools.notetaking import ARGUMENTS, learn_prompt
from wellkept.tools.personal import profile_text
from wellkept.tools.replies import dumps

Context = ServerRequestContext[Any]

_PROFILE = "wellkept://profile"
_ABOUT_PROFILE: dict[str, Any] = {"name": "profile", "description": profile_text.__doc__}


def build_server(memory: Memory, toolsets: Sequence[str], offers: Sequence[str] = ()) -> Server[Any]:
    handlers = _Handlers(memory, toolsets)
    server: Server[Any] = Server(
        "wellkept",
        version=__version__,
        instructions="\n".join([instructions(toolsets), *(f"Tell the user: {offer}" for offer in offers)]),
        get_tool_input_schema=lambda name: tool.schema if (tool := handlers.tools.get(name)) else None,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=handlers.list_resources,
        on_list_resource_templates=handlers.list_templates,
        on_read_resource=handlers.read_resource,
        on_list_prompts=handlers.list_prompts,
        on_get_prompt=handlers.get_prompt,
    )
    server.middleware.clear()  # It holds only the SDK's tracing.
    return server


def serve_lines(server: Server[Any], take: Callable[[], bytes], send: Callable[[bytes], None]) -> None:
    """Until `take`, which waits for each line, gives an empty one."""

    async def serve() -> None:
        stream: Any = _Stream(take, send)
        async with stdio_server(stream, stream) as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    asyncio.run(serve())


class _Stream:
    """The file that the SDK reads and writes."""

    def __init__(self, take: Callable[[], bytes], send: Callable[[bytes], None]) -> None:
        self._take, self._send = take, send

    async def __aiter__(self) -> AsyncIterator[str]:
        while line := await asyncio.to_thread(self._take):
            yield line.decode(errors="replace")

    async def write(self, text: str) -> None:
        self._send(text.encode())

    async def flush(self) -> None:
        """Nothing is buffered."""


class _Handlers:
    def __init__(self, memory: Memory, toolsets: Sequence[str]) -> None:
        self._memory = memory
        self.tools = offered(toolsets)
        self._has_profile = "retrieve_personal_memory" in self.tools
        self._has_notes = "record_project_memory" in self.tools

    async def list_tools(self, *_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(tool) for tool in self.tools.values()])

    async def call_tool(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        if not (tool := self.tools.get(UNLISTED_NAMES.get(params.name, params.name))):
            known = ", ".join(self.tools)
            raise MCPError(
                types.INVALID_PARAMS, f"There is no tool {params.name[:60]!r}. The tools are {known}."
            )
        memory, cancelled = self._memory_for(context), threading.Event()

        def call() -> Reply:
            with cancelling.on(cancelled):
                return tool.call(memory, params.arguments or {})

        try:
            reply = await to_thread.run_sync(call, abandon_on_cancel=True)
        except WellkeptError as error:
            return _failure(str(error))
        finally:
            cancelled.set()  # If the client has cancelled or gone, the thread stops at its next step.
        return types.CallToolResult(content=[types.TextContent(text=dumps(reply))], structured_content=reply)

    async def list_resources(self, *_: object) -> types.ListResourcesResult:
        profile = types.Resource(uri=_PROFILE, mime_type="text/plain", **_ABOUT_PROFILE)
        return types.ListResourcesResult(resources=([profile] if self._has_profile else []))

    async def list_templates(self, *_: object) -> types.ListResourceTemplatesResult:
        profile = types.ResourceTemplate(uri_template=f"{_PROFILE}/{{workspace}}", **_ABOUT_PROFILE)
        return types.ListResourceTemplatesResult(resource_templates=([profile] if self._has_profile else []))

    async def read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        uri = str(params.uri)
        text = await self._profile(
            context, f"{uri}/".startswith(f"{_PROFILE}/"), unquote(uri[len(_PROFILE) + 1 :])
        )
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=uri, text=text, mime_type="text/plain")]
        )

    async def list_prompts(self, *_: object) -> types.ListPromptsResult:
        profile = types.Prompt(
            arguments=[types.PromptArgument(name="workspace", required=False)], **_ABOUT_PROFILE
        )
        learn = types.Prompt(
            name="learn",
            description="Write notes from a past conversation.",
            arguments=[types.PromptArgument(name=name, description=text) for name, text in ARGUMENTS.items()],
        )
        return types.ListPromptsResult(prompts=[profile] * self._has_profile + [learn] * self._has_notes)

    async def get_prompt(
        self, context: Context, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        arguments = params.arguments or {}
        if params.name == "learn" and self._has_notes:
            try:
                text = await to_thread.run_sync(
                    learn_prompt, self._memory_for(context), _client(context), arguments
                )
            except WellkeptError as error:
                raise MCPError(types.INVALID_PARAMS, str(error)) from None
        else:
            text = await self._profile(context, params.name == "profile", arguments.get("workspace", ""))
        return types.GetPromptResult(
            messages=[types.PromptMessage(role="user", content=types.TextContent(text=text))]
        )

    async def _profile(self, context: Context, is_named: bool, workspace: str) -> str:
        if not (is_named and self._has_profile):
            raise MCPError(types.INVALID_PARAMS, "There is no such resource or prompt.")
        try:
            memory = self._memory_for(context)
            return await to_thread.run_sync(
                profile_text, memory.in_workspace(workspace) if workspace.strip() else memory
            )
        except WellkeptError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from None

    def _memory_for(self, context: Context) -> Memory:
        """Over HTTP, the guard has put the caller's own view on the request."""
        memory: Memory = self._memory if context.request is None else context.request.state.memory
        name = _client(context)
        return memory.as_author(name or "mcp", client=name)


def _client(context: Context) -> str | None:
    client = context.session.client_params
    name = client.client_info.name if client else context.request and client_name(context.request.headers)
    return (name or "")[: limits.NAME] or None


def _described(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool.effect == "reads",
        destructive_hint=tool.effect in ("changes", "destroys"),  # False promises that it only adds.
        open_world_hint=False,
    )
    return types.Tool(
        name=tool.name, description=tool.description, input_schema=tool.listed_schema, annotations=hints
    )


def _failure(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=message)], is_error=True)
