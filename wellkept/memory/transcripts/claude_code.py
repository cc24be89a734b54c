"""Claude Code's transcripts."""

import re
from typing import Any

from wellkept.memory.transcripts.events import (
    Called,
    Event,
    Returned,
    Rewound,
    Said,
    Session,
    Titled,
    blocks_of,
    elements,
    texts_of,
    time_of,
)

_OF_NO_USE = {
    "agent-name", "attachment", "file-history-snapshot", "last-prompt", "permission-mode", "pr-link",
    "progress", "queue-operation", "summary", "system", "tag",
}  # fmt: skip
_TITLES = {"ai-title": "aiTitle", "custom-title": "customTitle"}  # A `summary` is often another's.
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
    r"The user doesn't want to proceed with this tool use\..{0,400}?the user said:\s*+(?!The user )(.+)",
    re.DOTALL,
)
# Any other tool could return an error that is worded as that refusal.
_OWN_TOOLS = {"AskUserQuestion", "Bash", "Edit", "ExitPlanMode", "MultiEdit", "NotebookEdit", "Read", "Write"}
_REMEMBERED = 50  # Prompts, and calls.


def fits(line: dict[str, Any]) -> bool:
    return "sessionId" in line and ("uuid" in line or "message" in line) and "type" in line


def read(line: dict[str, Any], session: Session) -> list[Event] | None:
    kind, message = line.get("type"), line.get("message")
    if kind in _TITLES:
        return [Titled(title)] if isinstance(title := line.get(_TITLES[kind]), str) else []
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
            if block["name"] in _OWN_TOOLS:
                session.own_calls = [*session.own_calls[-_REMEMBERED:], str(block["id"])]
        elif block.get("type") == "tool_result":
            output = "\n".join(texts_of(block.get("content")))
            events.append(
                Returned(str(block["tool_use_id"]), _INJECTED.sub("", output), bool(block.get("is_error")))
            )
            may_refuse = block.get("is_error") and str(block["tool_use_id"]) in session.own_calls
            if may_refuse and (refusal := _REFUSAL.match(output)):  # With what to do in its place.
                texts.append(refusal[1])
    synthetic = any(line.get(mark) for mark in ("isMeta", "isCompactSummary", "isApiErrorMessage"))
    if not synthetic and message.get("model") != "<synthetic>":
        text = "\n".join(map(_typed, texts) if kind == "user" else texts).strip()
        if text:
            said = Said(str(line.get("uuid") or session.next_id(text)), kind == "user", text, at)
            events += [*(_prompted(line, said, session) if said.by_user and not events else ()), said]
            session.replied |= not said.by_user
    return events


def _prompted(line: dict[str, Any], prompt: Said, session: Session) -> list[Event]:
    """Notes who wrote the prompt. If another prompt has followed the same line, that one was rewound."""
    started_by = str(line.get("entrypoint") or "")
    # Editors hold people's conversations through the TypeScript SDK, and scripts seldom answer a reply.
    is_a_dialogue = started_by == "sdk-ts" and session.replied
    session.scripted = (started_by.startswith("sdk") or "action" in started_by) and not is_a_dialogue
    if not (parent := str(line.get("parentUuid") or "")):
        return []
    earlier = session.prompts.get(parent, prompt.id)
    session.prompts = dict([*session.prompts.items()][-_REMEMBERED:]) | {parent: prompt.id}
    return [Rewound(earlier, prompt.id)] if earlier != prompt.id else []


def _typed(text: str) -> str:
    if text.startswith(_INTERRUPTED):
        return ""
    if text.startswith("<command-") and (command := _COMMAND.search(text)):
        return f"{command[1]} {command[2]}" if command[2].strip() else ""
    return _INJECTED.sub("", text) if "<" in text else text
