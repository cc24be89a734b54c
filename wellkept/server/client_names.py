"""Knowing a client's name over streamable HTTP, without holding any state.

Before revision 2026-07-28, a client names itself only in `initialize`. It repeats whatever session id it is
given, so the name travels in that, and any server behind a balancer can read it. It grants nothing.
"""

import json
import secrets
from collections.abc import Mapping
from urllib.parse import quote, unquote

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wellkept.models import limits

_HEADER = "mcp-session-id"
_LONGEST_GREETING = 64 * 1024


def client_name(headers: Mapping[str, str]) -> str:
    return "".join(filter(str.isprintable, unquote(headers.get(_HEADER, "").partition(".")[2])))


def naming_clients(app: ASGIApp) -> ASGIApp:
    async def named(scope: Scope, receive: Receive, send: Send) -> None:
        body = bytearray()

        async def noting() -> Message:
            message = await receive()
            body.extend(message.get("body", b"")[: _LONGEST_GREETING - len(body)])
            return message

        async def with_session(message: Message) -> None:
            if message["type"] == "http.response.start" and (name := _name_in(body)):
                session = f"{secrets.token_hex(16)}.{quote(name, errors='replace')}"
                message["headers"] = [*message["headers"], (_HEADER.encode(), session.encode())]
            await send(message)

        await app(scope, noting, with_session)

    return named


def _name_in(body: bytearray) -> str | None:
    try:
        request = json.loads(body) if b"initialize" in body else None
        if request and request["method"] == "initialize":
            return str(request["params"]["clientInfo"]["name"])[: limits.NAME]
    except (ValueError, LookupError, TypeError, RecursionError):
        pass  # The SDK answers a malformed request.
    return None
