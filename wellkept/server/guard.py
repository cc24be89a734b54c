"""The one guard in front of every HTTP route: Host, Origin, bearer token and body size."""

import hmac
import ipaddress
from collections.abc import Sequence

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wellkept.server import dashboard

BODY_LIMIT = 32 * 1024 * 1024


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    def __init__(self, app: ASGIApp, bound_to: str, token: str | None, allowed_hosts: Sequence[str]) -> None:
        self._app = app
        self._token = token
        self._hosts = {_host_name(host) for host in allowed_hosts}
        # A server on the network has names that we cannot know. Its token is what stops a rebound page.
        self._any_host = not is_loopback(bound_to) and not allowed_hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if refusal := self._refusal(Headers(scope=scope), scope.get("path", "")):
            return await refusal(scope, receive, send)
        # The body is read here, since a chunked one declares no length.
        body: list[Message] = []
        size = 0
        while not body or body[-1].get("more_body"):
            body.append(await receive())
            if (size := size + len(body[-1].get("body", b""))) > BODY_LIMIT:
                return await _too_large()(scope, receive, send)
        body.reverse()

        async def replay() -> Message:
            return body.pop() if body else await receive()

        return await self._app(scope, replay, send)

    def _refusal(self, headers: Headers, path: str) -> Response | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        name = _host_name(host)
        as_in_remes_manual = name == "0.0.0.0" and origin is None  # A page would send an Origin.
        if not (self._any_host or as_in_remes_manual or is_loopback(name) or name in self._hosts):
            return _refuse(421, "This Host is not served. Add it to WELLKEPT_ALLOWED_HOSTS.")
        if origin is not None and origin.lower().partition("://")[2] != host:
            return _refuse(403, "Pages from another origin may not call this server.")
        scheme, _, token = headers.get("authorization", "").partition(" ")
        matches = self._token and hmac.compare_digest(token.strip().encode(), self._token.encode())
        if self._token and not (scheme.lower() == "bearer" and matches):
            refusal: Response = _refuse(401, "Send a valid token as 'Authorization: Bearer TOKEN'.")
            if path in dashboard.PAGES and "text/html" in headers.get("accept", ""):
                refusal = dashboard.page(401)
            refusal.headers["WWW-Authenticate"] = "Bearer"
            return refusal
        length = headers.get("content-length", "")
        return _too_large() if length.isdigit() and int(length) > BODY_LIMIT else None


def _host_name(host: str) -> str:
    return host[1:].partition("]")[0] if host.startswith("[") else host.lower().partition(":")[0]


def _too_large() -> JSONResponse:
    return _refuse(413, f"The body is over the limit of {BODY_LIMIT // 2**20} MiB.")


def _refuse(status: int, reason: str) -> JSONResponse:
    return JSONResponse({"error": reason}, status)
