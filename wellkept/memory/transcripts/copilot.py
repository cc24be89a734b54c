"""The transcripts of Copilot CLI, and those of VS Code, which have the same lines but no tool's output."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from wellkept.memory.transcripts.events import Called, Event, Returned, Said, Session, Titled, time_of


def fits(line: dict[str, Any]) -> bool:
    return line.get("type") in ("session.start", "user.message") and isinstance(line.get("data"), dict)


def read(line: dict[str, Any], session: Session) -> list[Event] | None:
    kind, data, at = line["type"], line.get("data") or {}, time_of(line.get("timestamp"))
    if line.get("agentId") or data.get("parentToolCallId"):  # It is a subagent's.
        return []
    if kind == "session.start":
        context = data.get("context") or {}
        session.id = str(data.get("sessionId") or session.id)
        session.folder, session.branch = (
            str(context.get("cwd") or session.folder),
            str(context.get("branch") or ""),
        )
    elif kind == "session.title_changed":
        return [Titled(str(data["title"]))]
    elif kind in ("user.message", "assistant.message"):
        is_typed = data.get("source") in (None, "user")  # Else a skill or the client has the user's turn.
        if is_typed and (text := str(data.get("content") or "").strip()):
            return [Said(f"{session.id}/{line['id']}", kind == "user.message", text, at)]
    elif kind == "tool.execution_start":
        return [Called(str(data["toolCallId"]), str(data["toolName"]), data.get("arguments"), at)]
    elif kind == "tool.execution_complete":
        output = (data.get("result") or {}).get("content") or (data.get("error") or {}).get("message") or ""
        code = (data.get("shellExecution") or {}).get("exitCode")
        # A command is a success here if it ran, whatever its exit code.
        failed = True if data.get("success") is False else None if code is None else code != 0
        return [Returned(str(data["toolCallId"]), output, failed)]
    return []


def folder_of(transcript: Path) -> str:
    """VS Code keeps it two folders up, as an address."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        address = urlsplit(json.loads((transcript.parents[2] / "workspace.json").read_bytes())["folder"])
        return re.sub(r"^/(?=[A-Za-z]:)", "", unquote(address.path))
    return ""
