"""The one guard in front of every HTTP route: Host, Origin, the caller's token or account, and body size."""

import hmac
import ipaddress
import logging
import secrets
from dataclasses import dataclass, field

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wellkept.memory.facade import Memory
from wellkept.models.errors import InvalidInputError, StoreError
from wellkept.server import dashboard
from wellkept.server.accounts import is_own_account

BODY_LIMIT = 32 * 1024 * 1024
_LOG = logging.getLogger("wellkept")
_NEEDS_A_TOKEN = "Send a valid token as 'Authorization: Bearer TOKEN'."
_NEEDS_THE_LINK = "Open the link that `wellkept ui` printed. It changes at each start."
_NEEDS_THE_ACCOUNT = (
    "This connection is not known to come from the account that runs the server. Run the client as that "
    "account, or make a token with `wellkept token create` and send it as 'Authorization: Bearer TOKEN'."
)


def _new_key() -> str:
    return f"ui_{secrets.token_urlsafe()}"


@dataclass(frozen=True)
class LinkKeys:
    """The tokens in the links of one run of `wellkept ui`."""

    printed: str = field(default_factory=_new_key)
    # Any account can read a browser's command line, so this one is good only from our own.
    for_the_browser: str = field(default_factory=_new_key)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """Lets a request through with `state.memory` set to what its bearer may see."""

    def __init__(self, app: ASGIApp, memory: Memory, bound_to: str, keys: LinkKeys | None = None) -> None:
        settings = memory.settings
        self._app, self._memory, self._tokens = app, memory.for_remote_caller(), memory.tokens
        self._full_token = settings.token.get_secret_value() if settings.token else None
        self._keys = keys
        self._hosts = {_host_name(host) for host in settings.allowed_hosts}
        self._always_asks = bool(self._full_token or keys) or not is_loopback(bound_to)
        # A server on the network has names that we cannot know. Its token is what stops a rebound page.
        self._any_host = not is_loopback(bound_to) and not self._hosts
        if not is_loopback(bound_to) and not (self._full_token or self._tokens.in_use()):
            raise InvalidInputError(
                f"Serving on {bound_to} needs a bearer token. Run `wellkept token create`, or set "
                f"WELLKEPT_TOKEN."
            )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        if refusal := self._refusal(headers):
            return await refusal(scope, receive, send)
        if scope["method"] == "GET" and dashboard.is_static(scope["path"]):  # The sign-in page needs them.
            return await self._app(scope, receive, send)
        admitted = await run_in_threadpool(self._admit, headers, scope)
        if isinstance(admitted, Response):
            return await admitted(scope, receive, send)
        scope["state"] = {**scope.get("state", {}), "memory": admitted}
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

    def _refusal(self, headers: Headers) -> Response | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        name = _host_name(host)
        as_in_remes_manual = name == "0.0.0.0" and origin is None  # A page would send an Origin.
        if not (self._any_host or as_in_remes_manual or is_loopback(name) or name in self._hosts):
            return _refuse(421, "This Host is not served. Add it to WELLKEPT_ALLOWED_HOSTS.")
        if origin is not None and origin.lower().partition("://")[2] != host:
            return _refuse(403, "Pages from another origin may not call this server.")
        length = headers.get("content-length", "")
        return _too_large() if length.isdigit() and int(length) > BODY_LIMIT else None

    def _admit(self, headers: Headers, scope: Scope) -> Memory | Response:
        """The store is asked each time, so that revoking takes effect at once, on every server."""
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        secret = secret.strip() if scheme.lower() == "bearer" else ""
        if self._is_the_owners(secret, scope):
            return self._memory
        try:
            if secret and (token := self._tokens.verify(secret)):
                return self._memory.for_remote_caller(token)
            asks = self._always_asks or self._tokens.in_use()
        except StoreError as error:
            _LOG.warning("%s", error)  # The caller is not known, and is not told where the store is.
            return _refuse(503, "The database cannot be reached or read. The server's log says why.")
        if not asks and _from_own_account(scope):
            return self._memory
        reason = _NEEDS_THE_LINK if self._keys else _NEEDS_A_TOKEN if asks else _NEEDS_THE_ACCOUNT
        refusal: Response = _refuse(401, reason)
        if scope["path"] in dashboard.PAGES and "text/html" in headers.get("accept", ""):
            refusal = dashboard.page(scope["path"], 401)
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal

    def _is_the_owners(self, secret: str, scope: Scope) -> bool:
        def equals(key: str | None) -> bool:
            return bool(key and hmac.compare_digest(secret.encode(), key.encode()))

        if self._keys and equals(self._keys.for_the_browser):
            return _from_own_account(scope)
        return equals(self._full_token) or bool(self._keys and equals(self._keys.printed))


def _from_own_account(scope: Scope) -> bool:
    caller, server = scope.get("client"), scope.get("server")
    return bool(caller and server and is_own_account(caller, server))


def _host_name(host: str) -> str:
    return host[1:].partition("]")[0] if host.startswith("[") else host.lower().partition(":")[0]


def _too_large() -> JSONResponse:
    return _refuse(413, f"The body is over the limit of {BODY_LIMIT // 2**20} MiB.")


def _refuse(status: int, reason: str) -> JSONResponse:
    return JSONResponse({"error": reason}, status)
