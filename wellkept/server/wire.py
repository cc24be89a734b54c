"""Standard input and output as the wire of a stdio server, from the first moment of the process.

Importing the server takes a second, and a client that has no tool list by then starts without our tools. So
the handshake and the lists are answered from greeting.json, which
scripts/record_greeting.py makes from the server's own replies. This uses only the standard library.
"""

import json
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

GREETING = Path(__file__).with_name("greeting.json")
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
REPLAYED = "wellkept-greeting"  # Under this id the server is told of a handshake that has been answered.
_OPENINGS = ("initialize", "server/discover")
Take = Callable[[bytes], object]  # It is given each line, and then an empty one at the end.


class Wire:
    def __init__(self, toolset: str | None = None) -> None:
        """With the name of a recorded toolset, it greets."""
        self._replies: dict[str, Any] | None = (
            json.loads(GREETING.read_bytes()).get(toolset) if toolset else None
        )
        self._backlog: list[bytes] = []
        self._take: Take = self._backlog.append
        self._taking, self._sending = threading.Lock(), threading.Lock()
        self._replays = 0
        # Whatever else reads or prints, such as a library or a child process, must miss the wire.
        self._in, self._out = os.dup(0), os.dup(1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        threading.Thread(target=self._read, name="wellkept-wire", daemon=True).start()

    def hand_over(self, take: Take) -> None:
        with self._taking:
            for line in self._backlog:
                take(line)
            self._take, self._backlog = take, []

    def recorded(self, method: str, version: str) -> dict[str, Any] | None:
        """What the server adds to such a result in a stateless revision. None if that is not on record."""
        added: dict[str, Any] | None = (self._replies or {}).get("stateless", {}).get(version, {}).get(method)
        return added

    def send(self, line: bytes) -> None:
        with self._sending, suppress(BrokenPipeError):
            if self._replays and f'"id":"{REPLAYED}'.encode() in line[:60]:
                self._replays -= 1
                return
            while line:
                line = line[os.write(self._out, line) :]

    def _read(self) -> None:
        # A file of its own: the lock of sys.stdin would be held when Python exits, and abort the process.
        with suppress(OSError):
            for line in os.fdopen(self._in, "rb", closefd=False):
                with self._taking:
                    if unanswered := self._greet(line):
                        self._take(unanswered)
        with self._taking, suppress(OSError):
            self._take(b"")

    def _greet(self, line: bytes) -> bytes:
        """Returns what the server must still be told, which is nothing if a list was asked for."""
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            request = json.loads(line)
            result = self._result(request["method"], request.get("params") or {})
            self.send(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}).encode() + b"\n")
            if request["method"] not in _OPENINGS:
                return b""
            self._replays += 1
            line = json.dumps(request | {"id": f"{REPLAYED}-{self._replays}"}).encode() + b"\n"
        return line

    def _result(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        """Raises a LookupError for whatever only the server can answer."""
        replies = {} if method == "tools/call" else self._replies or {}
        if version := (params.get("_meta") or {}).get(VERSION_KEY):
            return dict(replies["lists"].get(method) or {}, **replies["stateless"][version][method])
        if method == "initialize" and params["clientInfo"]["name"] and "capabilities" in params:
            return dict(replies["initialize"], protocolVersion=replies["versions"][params["protocolVersion"]])
        return dict(replies["lists"][method])


def toolset_to_greet_with(arguments: list[str]) -> str | None:
    """For the arguments of `serve`. None where the server's instructions may have more to say."""
    options = dict(zip(arguments[::2], arguments[1::2], strict=False))
    if len(arguments) % 2 or options.keys() - {"--toolsets", "--workspace", "--data-dir"}:
        return None
    given = options.get("--data-dir") or os.environ.get("WELLKEPT_DIR") or os.devnull
    folder = Path(os.path.expanduser(given))  # noqa: PTH111
    has_another_store = any(file.name != "wellkept.db" for file in folder.glob("*.db"))
    return (
        None if has_another_store or os.environ.get("AGENT_MEMORY_DIR") else options.get("--toolsets", "all")
    )


early: Wire | None = None  # The one that the command opened before its imports.
