"""One port for streamable HTTP at /mcp, legacy SSE at /sse, and the plain routes."""

import socket
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any, cast

import uvicorn
from anyio import to_thread
from mcp.server.sse import SseServerTransport
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from wellkept.memory.facade import Memory
from wellkept.models.errors import InvalidInputError
from wellkept.server import dashboard, rest
from wellkept.server.client_names import naming_clients
from wellkept.server.guard import BODY_LIMIT, Guard, LinkKeys
from wellkept.server.mcp import build_server

_THREADS = 128


def build_app(memory: Memory, toolsets: Sequence[str], host: str, keys: LinkKeys | None = None) -> ASGIApp:
    """With `keys`, the dashboard's user is at this machine, and may see which of its files changed."""
    server = build_server(memory, toolsets)
    unguarded = TransportSecuritySettings(enable_dns_rebinding_protection=False)  # Our guard does that.
    streamable = server.streamable_http_app(
        stateless_http=True, transport_security=unguarded, max_request_body_size=BODY_LIMIT
    )
    transports_by_token: dict[str, SseServerTransport] = {}

    def sse(scope: Scope) -> SseServerTransport:
        """One for each token, so that a reply never goes down a stream that another token opened."""
        token = scope["state"]["memory"].token
        if (key := token.digest if token else "") not in transports_by_token:
            transports_by_token[key] = SseServerTransport(
                "/messages/", security_settings=unguarded, max_request_body_size=BODY_LIMIT
            )
        return transports_by_token[key]

    async def post(scope: Scope, receive: Receive, send: Send) -> None:
        await sse(scope).handle_post_message(scope, receive, send)

    async def stream(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "GET":  # Clients try streamable HTTP first, and fall back on this reply.
            return await Response(status_code=405, headers={"Allow": "GET"})(scope, receive, send)
        async with sse(scope).connect_sse(scope, receive, send) as (reader, writer):
            return await server.run(reader, writer, server.create_initialization_options())

    transports: dict[str, ASGIApp] = {"mcp": naming_clients(streamable), "sse": stream, "messages": post}
    plain = Starlette(routes=[*dashboard.routes(local=bool(keys)), *rest.routes(toolsets)])

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        first = scope.get("path", "/mcp").lstrip("/").partition("/")[0]  # The lifespan has no path.
        if scope["type"] == "lifespan":  # Calls that wait on one workspace must leave threads for the others.
            to_thread.current_default_thread_limiter().total_tokens = _THREADS
        await transports.get(first, plain)(scope, receive, send)

    # A proxy's headers count only behind the guard, which must see the socket's true address.
    return Guard(cast(ASGIApp, ProxyHeadersMiddleware(cast(Any, route))), memory, host, keys)


def serve_http(
    app: ASGIApp, host: str, port: int, path: str, visit: Callable[[str], object] | None = None
) -> None:
    """Port 0 takes a free one. Once connections are accepted, it prints the address and calls `visit`."""
    ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ipv6 else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InvalidInputError(f"Cannot listen on {host}:{port}: {error}. Try another --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"http://{f'[{host}]' if ipv6 else host}:{listener.getsockname()[1]}"
    print(f"Wellkept is serving {address}{path}", file=sys.stderr, flush=True)
    if visit:  # On a thread: a browser in a terminal would not return.
        threading.Thread(target=visit, args=[address], daemon=True).start()
    config = uvicorn.Config(
        app, log_level="warning", ws="none", proxy_headers=False, timeout_graceful_shutdown=2
    )
    uvicorn.Server(config).run([listener])
