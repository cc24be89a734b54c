"""The tools as an MCP server."""

import asyncio
from collections.abc import Sequence
from typing import Any

from fastmcp import FastMCP
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from fastmcp.tools import Tool as McpTool
from fastmcp.tools import ToolResult
from mcp.types import CallToolRequestParams, TextContent, ToolAnnotations
from pydantic import PrivateAttr

from wellkept import __version__
from wellkept.memory.facade import Memory
from wellkept.memory.status import import_offers
from wellkept.models.errors import WellkeptError
from wellkept.tools import TOOLSETS, UNLISTED_NAMES, instructions
from wellkept.tools.definition import Tool
from wellkept.tools.personal import profile_text
from wellkept.tools.replies import dumps


def build_server(memory: Memory, toolsets: Sequence[str]) -> FastMCP:
    server = FastMCP(
        "wellkept",
        "\n".join([instructions(toolsets), *(f"Tell the user: {x}" for x in import_offers(memory._space))]),
        version=__version__,
        tools=[_Served.of(tool, memory) for name in toolsets for tool in TOOLSETS[name]],
        middleware=[_UnlistedNames()],
        dereference_schemas=False,
    )
    if "personal" in toolsets:
        _offer_profile(server, memory)
    return server


def _offer_profile(server: FastMCP, memory: Memory) -> None:
    def profile(workspace: str = "") -> str:
        return profile_text(memory.in_workspace(workspace) if workspace.strip() else memory)

    about = profile_text.__doc__
    server.resource("wellkept://profile", name="profile", description=about)(lambda: profile())
    server.resource("wellkept://profile/{workspace}", name="workspace profile", description=about)(profile)
    server.prompt(profile, description=about)


def serve_stdio(server: FastMCP) -> None:
    server.run("stdio", show_banner=False, log_level="WARNING")  # The banner checks online for updates.


class _Served(McpTool):
    """Bypasses fastmcp's argument checks, which refuse much of what real clients send."""

    _tool: Tool = PrivateAttr()
    _memory: Memory = PrivateAttr()

    @classmethod
    def of(cls, tool: Tool, memory: Memory) -> "_Served":
        hints = ToolAnnotations(
            read_only_hint=tool.effect == "reads",
            destructive_hint=tool.effect == "destroys",
            open_world_hint=False,
        )
        served = cls(name=tool.name, description=tool.description, parameters=tool.schema, annotations=hints)
        served._tool, served._memory = tool, memory
        return served

    async def run(self, arguments: dict[str, Any]) -> ToolResult:
        try:
            reply = await asyncio.to_thread(self._tool.call, self._memory, arguments)
        except WellkeptError as error:
            return ToolResult([TextContent(type="text", text=str(error))], is_error=True)
        return ToolResult([TextContent(type="text", text=dumps(reply))], reply)


class _UnlistedNames(Middleware):
    async def on_call_tool(
        self,
        context: MiddlewareContext[CallToolRequestParams],
        call_next: CallNext[CallToolRequestParams, ToolResult],
    ) -> ToolResult:
        if name := UNLISTED_NAMES.get(context.message.name):
            context = context.copy(message=context.message.model_copy(update={"name": name}))
        return await call_next(context)
