"""Claude Code's transcripts."""

import re
from typing import Any

from wellkept.memory.transcripts.events import (
    Called,
    Event,
    Returned,
    Said,
    Session,
    blocks_of,
    elements,
    texts_of,
    time_of,
)

_OF_NO_USE = {
    "agent-name", "ai-title", "attachment", "custom-title", "file-history-snapshot", "last-prompt",
    "permission-mode", "pr-link", "progress", "queue-operation", "summary", "system", "tag",
}  # fmt: skip
_INJECTED = elements(
    [
        r"system[-_]\w+",
        r"(?:local-)?command-\w+",
        r"bash-\w+",
        r"ide_\w+",
        r"(?:task|teammate|(?:sub)?agent)-(?:notification|message)",
        r"[\w-]+-hook",
    ]
)
_COMMAND = re.compile(
    r"<command-name>(.{1,200}?)</command-name>.*?<command-args>(.*?)</command-args>", re.DOTALL
)
_INTERRUPTED = "[Request interrupted by user"
# The client also writes sentences of its own there, which speak of "the user".
_REFUSAL = re.compile(
    r"The user doesn't want to proceed.{0,400}?the user said:\s*+(?!The user )(.+)", re.DOTALL
)


def fits(line: dict[str, Any]) -> bool:
    return "sessionId" in line and ("uuid" in line or "message" in line) and "type" in line


def read(line: dict[str, Any], session: Session) -> list[Event] | None:
    kind, message = line.get("type"), line.get("message")
    if kind not in ("user", "assistant") or not isinstance(message, dict):
        return [] if kind in _OF_NO_USE else None
    if line.get("isSidechain"):  # A subagent's prompts are not the user's.
        return []
    session.id = str(line.get("sessionId") or session.id)
    session.folder = session.folder or str(line.get("cwd") or "")  # The agent may change folder later.
    session.branch = str(line.get("gitBranch") or session.branch)
    at, texts = time_of(line.get("timestamp")), texts_of(message.get("content"))
    events: list[Event] = []
    for block in blocks_of(message.get("content")):
        if block.get("type") == "tool_use":
            events.append(Called(str(block["id"]), str(block["name"]), block.get("input"), at))
        elif block.get("type") == "tool_result":
            output = "\n".join(texts_of(block.get("content")))
            events.append(
                Returned(str(block["tool_use_id"]), _INJECTED.sub("", output), bool(block.get("is_error")))
            )
            if block.get("is_error") and (refusal := _REFUSAL.match(output)):  # With what to do in its place.
                texts.append(refusal[1])
    synthetic = any(line.get(mark) for mark in ("isMeta", "isCompactSummary", "isApiErrorMessage"))
    if not synthetic and message.get("model") != "<synthetic>":
        text = "\n".join(map(_typed, texts) if kind == "user" else texts).strip()
        if text:
            events.append(Said(str(line.get("uuid") or session.next_id(text)), kind == "user", text, at))
    return events


def _typed(text: str) -> str:
    if text.startswith(_INTERRUPTED):
        return ""
    if text.startswith("<command-") and (command := _COMMAND.search(text)):
        return f"{command[1]} {command[2]}" if command[2].strip() else ""
    return _INJECTED.sub("", text) if "<" in text else text
