"""The server on stdio. A well-formed call of a tool is answered here, and all else by the MCP SDK.

Importing the SDK takes as long as all the rest of a start, and adds a third to the memory. Most clients send
nothing but the handshake, which the wire answers, and calls. So it is imported only for something else.
"""

import logging
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from pydantic_core import from_json, to_json

from wellkept.memory.facade import Memory
from wellkept.models import cancelling, limits
from wellkept.models.errors import WellkeptError
from wellkept.server.wire import REPLAYED, VERSION_KEY, Wire
from wellkept.tools import UNLISTED_NAMES, offered
from wellkept.tools.definition import Tool
from wellkept.tools.replies import dumps

_CLIENT_KEY = "io.modelcontextprotocol/clientInfo"
_MOST_AT_ONCE = 40
_INTERNAL_ERROR = -32603


class StdioServer:
    def __init__(self, memory: Memory, toolsets: Sequence[str], offers: Sequence[str], wire: Wire) -> None:
        self._memory, self._wire, self._tools = memory, wire, offered(toolsets)
        self._client: str | None = None  # Its name, once the wire has greeted it.
        self._threads = ThreadPoolExecutor(_MOST_AT_ONCE)
        self._calls: dict[int | str, threading.Event] = {}  # Those under way. Setting one cancels it.
        self._for_the_sdk, self._ended = SimpleQueue[bytes](), threading.Event()
        self._sdk = threading.Thread(target=self._run_the_sdk, args=[toolsets, offers], daemon=True)

    def serve(self) -> None:
        """Until the client closes its end."""
        self._wire.hand_over(self._take)
        try:
            self._ended.wait()
        finally:
            self._for_the_sdk.put(b"")
            for call in list(self._calls.values()):
                call.set()
            self._threads.shutdown(cancel_futures=True)
            if self._sdk.is_alive():
                self._sdk.join()

    def _take(self, line: bytes) -> None:
        if not line:
            self._ended.set()
            return
        needs_an_answer = True
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            message = from_json(line, allow_inf_nan=False)
            method, params = message["method"], message.get("params") or {}
            if method == "tools/call" and self._begin(message["id"], params):
                return
            if method == "notifications/cancelled" and (call := self._calls.get(params["requestId"])):
                call.set()
                return
            needs_an_answer = "id" in message and not str(message["id"]).startswith(REPLAYED)
            if method == "initialize" and not needs_an_answer:
                self._client = str(params["clientInfo"]["name"])
        self._for_the_sdk.put(line)
        if needs_an_answer and not self._sdk.ident:
            self._sdk.start()

    def _begin(self, key: int | str, params: dict[str, Any]) -> bool:
        """False if anything about the call is out of the ordinary."""
        tool = self._tools[UNLISTED_NAMES.get(params["name"], params["name"])]
        arguments, meta = params.get("arguments", {}), params.get("_meta") or {}
        client, added = self._client, dict[str, Any]() if self._client else None
        if version := meta.get(VERSION_KEY):
            client, added = str(meta[_CLIENT_KEY]["name"]), self._wire.recorded("tools/call", version)
        if added is None or not client or type(key) not in (int, str) or not isinstance(arguments, dict):
            return False
        name, self._calls[key] = client[: limits.NAME], (cancelled := threading.Event())
        memory = self._memory.as_author(name, client=name)
        self._threads.submit(self._answer, key, tool, memory, arguments, added, cancelled)
        return True

    def _answer(
        self,
        key: int | str,
        tool: Tool,
        memory: Memory,
        arguments: dict[str, Any],
        added: dict[str, Any],
        cancelled: threading.Event,
    ) -> None:
        try:
            with cancelling.on(cancelled):
                outcome = {"result": _result(tool, memory, arguments) | added}
            line = to_json({"jsonrpc": "2.0", "id": key} | outcome)
        except Exception:
            logging.getLogger("wellkept").exception("%s failed", tool.name)
            error = {"code": _INTERNAL_ERROR, "message": "Internal server error"}
            line = to_json({"jsonrpc": "2.0", "id": key, "error": error})
        self._calls.pop(key, None)
        if not cancelled.is_set():
            self._wire.send(line + b"\n")

    def _run_the_sdk(self, toolsets: Sequence[str], offers: Sequence[str]) -> None:
        try:
            from wellkept.server.mcp import build_server, serve_lines

            serve_lines(build_server(self._memory, toolsets, offers), self._for_the_sdk.get, self._wire.send)
        finally:
            self._ended.set()


def _result(tool: Tool, memory: Memory, arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        reply = tool.call(memory, arguments)
    except WellkeptError as error:
        return {"content": [{"type": "text", "text": str(error)}], "isError": True}
    return {"content": [{"type": "text", "text": dumps(reply)}], "structuredContent": reply, "isError": False}
