"""Gemini CLI's transcripts. A message is written again, under the same id, each time that it grows."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from wellkept.language.outputs import of_gemini
from wellkept.memory.transcripts.events import (
    Called,
    Event,
    Returned,
    Rewound,
    Said,
    Session,
    Titled,
    elements,
    time_of,
)

_INJECTED = elements(["session_context", "hook_context", "state_snapshot"])
_ATTACHED = "--- Content from referenced files ---"  # The files that a prompt names with @ follow it.


def fits(line: dict[str, Any]) -> bool:
    return "sessionId" in line and "projectHash" in line


def read(line: dict[str, Any], session: Session) -> list[Event] | None:
    if fits(line):
        session.id, session.is_a_subagent = str(line["sessionId"]), line.get("kind") == "subagent"
        return []
    if session.is_a_subagent:
        return []
    if "$rewindTo" in line:
        session.rewound = f"{session.id}/{line['$rewindTo']}"
        return []
    if "$set" in line:  # Its `messages` are the history as the model now has it, which says nothing new.
        return [Titled(title)] if isinstance(title := line["$set"].get("summary"), str) else []
    if line.get("type") not in ("user", "gemini"):
        return [] if "type" in line else None
    by_user, at, events = line["type"] == "user", time_of(line.get("timestamp")), list[Event]()
    if text := _text(line.get("displayContent") or line.get("content"), by_user):
        key = f"{session.id}/{line['id']}"
        if by_user and session.rewound:
            events, session.rewound = [Rewound(session.rewound, key)], ""
        events.append(Said(key, by_user, text, at))
    for call in line.get("toolCalls") or ():
        if call.get("status") in ("success", "error"):
            output = of_gemini(_response(call), is_a_command=call["name"] == "run_shell_command")
            events.append(Called(str(call["id"]), str(call["name"]), call.get("args"), at))
            events.append(Returned(str(call["id"]), output, call["status"] == "error"))
    return events


def folder_of(transcript: Path) -> str:
    with suppress(OSError):
        return (transcript.parent.parent / ".project_root").read_text("utf-8", "replace").strip()
    return ""


def _text(content: Any, by_user: bool) -> str:
    parts = [{"text": content}] if isinstance(content, str) else content or ()
    text = "\n".join(
        part["text"] for part in parts if isinstance(part.get("text"), str) and not part.get("thought")
    )
    return (_INJECTED.sub("", text.partition(_ATTACHED)[0]) if by_user else text).strip()


def _response(call: dict[str, Any]) -> str:
    responses = [
        (part.get("functionResponse") or {}).get("response") or {} for part in call.get("result") or ()
    ]
    return "\n".join(str(one.get("error") or one.get("output") or "") for one in responses)
