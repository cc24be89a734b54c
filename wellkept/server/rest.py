"""Plain HTTP: ReMe's routes, every tool as POST /api/NAME, and their OpenAPI document."""

import json
from collections.abc import Callable, Sequence
from typing import Any, get_type_hints

from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from wellkept import __version__
from wellkept.integrations.reme import flows
from wellkept.integrations.reme.bodies import Body, Envelope
from wellkept.integrations.reme.vector_store import vector_store
from wellkept.memory.facade import Memory
from wellkept.models.arguments import check_size, explain
from wellkept.models.errors import (
    AccessError,
    ChangedError,
    InvalidInputError,
    NotFoundError,
    StoreError,
    WellkeptError,
)
from wellkept.server.react import react
from wellkept.tools import UNLISTED_NAMES, offered
from wellkept.tools.definition import Tool
from wellkept.tools.schemas import flatten

Flow = Callable[[Memory, Any], Envelope]

_STATUSES = {ChangedError: 409, InvalidInputError: 400, AccessError: 403, NotFoundError: 404}
_OWN: list[Flow] = [
    flows.summary_task_memory,
    flows.retrieve_task_memory,
    flows.retrieve_task_memory_simple,
    flows.record_task_memory,
    flows.delete_task_memory,
    flows.summary_personal_memory,
    flows.retrieve_personal_memory,
    flows.add_tool_call_result,
    flows.summary_tool_memory,
    flows.retrieve_tool_memory,
    vector_store,
    react,
]
FLOWS = {flow.__name__: flow for flow in _OWN}
FLOWS["summary_task_memory_simple"] = flows.summary_task_memory


def routes(toolsets: Sequence[str]) -> list[Route]:
    tools = offered(toolsets)

    def call_tool(memory: Memory, request: Request, body: Any) -> Response:
        name = request.path_params["name"]
        if not (tool := tools.get(UNLISTED_NAMES.get(name, name))):
            return JSONResponse({"error": f"There is no such tool. They are {', '.join(tools)}."}, 404)
        return JSONResponse(tool.call(memory, body))

    return [
        Route("/health", endpoint(_health)),
        Route("/openapi.json", lambda _: JSONResponse(_openapi(tools))),
        Route("/api/{name}", endpoint(call_tool), methods=["POST"]),
        *(Route(f"/{name}", endpoint(_run_flow, _refuse_as_reme), methods=["POST"]) for name in FLOWS),
    ]


def _refuse(error: WellkeptError) -> Response:
    status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 503)
    return JSONResponse({"error": str(error)}, status)


def endpoint(
    handle: Callable[[Memory, Request, Any], Response],
    refuse: Callable[[WellkeptError], Response] = _refuse,
    author: str = "http",
) -> Callable[[Request], Any]:
    """Runs `handle` on a thread, with the caller's memory and the body as a JSON object."""

    def respond(request: Request, content: bytes) -> Response:
        try:
            return handle(request.state.memory.as_author(author), request, _json_object(content))
        except WellkeptError as error:
            return refuse(error)

    async def serve(request: Request) -> Response:
        return await run_in_threadpool(respond, request, await request.body())

    return serve


class _UnreadableBodyError(InvalidInputError):
    pass


def _json_object(content: bytes) -> dict[str, Any]:
    try:
        check_size(body := json.loads(content.strip() or b"{}"))
        json.dumps(body, ensure_ascii=False, allow_nan=False).encode()  # Neither NaN nor half a character.
    except (ValueError, RecursionError) as error:
        cause = error if isinstance(error, InvalidInputError) else f"is not valid JSON ({str(error)[:100]})"
        raise _UnreadableBodyError(f"The body {cause}.") from None
    if not isinstance(body, dict):
        raise _UnreadableBodyError("The body must be a JSON object.")
    return body


def _health(memory: Memory, *_: object) -> Response:
    memory.ping()
    return JSONResponse({"status": "healthy"})


def _run_flow(memory: Memory, request: Request, given: Any) -> Response:
    flow = FLOWS[request.url.path.rpartition("/")[2]]
    try:
        body = _body_of(flow).model_validate(given)
    except ValidationError as error:
        detail = [
            {"type": problem["type"], "loc": ["body", *problem["loc"]], "msg": problem["msg"]}
            for problem in error.errors()[:20]
        ]
        return _failure(explain(error), 422, detail=detail)
    reply = flow(
        memory.in_workspace(body.workspace_id, literal=True) if body.workspace_id.strip() else memory, body
    )
    return JSONResponse(
        reply.model_dump(mode="json", exclude={"messages"} if reply.messages is None else None)
    )


def _refuse_as_reme(error: WellkeptError) -> Response:
    if isinstance(error, _UnreadableBodyError):
        return _failure(
            str(error), 422, detail=[{"type": "json_invalid", "loc": ["body"], "msg": str(error)}]
        )
    # Many of ReMe's clients look only at the status, and must not take a lost write for a stored one.
    status = 503 if isinstance(error, StoreError) else 403 if isinstance(error, AccessError) else 200
    return _failure(str(error), status)


def _failure(reason: str, status: int, **more: Any) -> Response:
    return JSONResponse({"answer": reason, "success": False, "metadata": {}} | more, status)


def _body_of(flow: Flow) -> type[Body]:
    body: type[Body] = get_type_hints(flow)["body"]
    return body


def _openapi(tools: dict[str, Tool]) -> dict[str, Any]:
    def operation(
        name: str, summary: str | None, takes: Any, gives: type[BaseModel] | None
    ) -> dict[str, Any]:
        reply = flatten(gives.model_json_schema()) if gives else {"type": "object"}
        described = {
            "operationId": name,
            "summary": summary,
            "responses": {
                "200": {"description": "The reply", "content": {"application/json": {"schema": reply}}}
            },
        }
        return described | (
            {"requestBody": {"content": {"application/json": {"schema": takes}}}} if takes else {}
        )

    paths = {"/health": {"get": operation("health", "Whether the store can be reached.", None, None)}}
    for name, flow in FLOWS.items():
        takes = flatten(_body_of(flow).model_json_schema())
        paths[f"/{name}"] = {"post": operation(name, flow.__doc__, takes, Envelope)}
    for name, tool in tools.items():
        paths[f"/api/{name}"] = {"post": operation(f"api_{name}", tool.description, tool.schema, None)}
    return {"openapi": "3.1.0", "info": {"title": "Wellkept", "version": __version__}, "paths": paths}
