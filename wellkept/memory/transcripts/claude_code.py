"""Claude Code's transcripts."""

import re
from typing import Any

from wellkept.memory.transcripts.events import (
    REMEMBERED,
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
from wellkept.models.records import fingerprint

_TITLES = {"ai-title": "aiTitle", "custom-title": "customTitle"}  # A `summary` is often another's.
_INJECTED = elements(
    [
        r"system[-_]\w+",
        r"local-command-\w+",
        r"command-(?:name|message|args|contents|stdout|stderr)",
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


def fits(line: dict[str, Any]) -> bool:
    return "sessionId" in line and ("uuid" in line or "message" in line) and "type" in line


def read(line: dict[str, Any], session: Session) -> list[Event] | None:
    kind, message = line.get("type"), line.get("message")
    if kind in _TITLES:
        return [Titled(title)] if isinstance(title := line.get(_TITLES[kind]), str) else []
    if line.get("isSidechain"):  # A subagent's prompts are not the user's.
        return []
    if kind in ("attachment", "queue-operation"):
        return _queued(line, session)
    if kind not in ("user", "assistant") or not isinstance(message, dict):
        # The client writes many lines of its own, and new ones with each release.
        return None if not kind or kind in ("user", "assistant") or (message and "parentUuid" in line) else []
    session.id = str(line.get("sessionId") or session.id)
    session.folder = session.folder or str(line.get("cwd") or "")  # The agent may change folder later.
    session.branch = str(line.get("gitBranch") or session.branch)
    at, texts = time_of(line.get("timestamp")), texts_of(message.get("content"))
    events: list[Event] = []
    for block in blocks_of(message.get("content")):
        if block.get("type") == "tool_use":
            events.append(Called(str(block["id"]), str(block["name"]), block.get("input"), at))
            if block["name"] in _OWN_TOOLS:
                session.note_own_call(str(block["id"]))
        elif block.get("type") == "tool_result":
            output = "\n".join(texts_of(block.get("content")))
            events.append(
                Returned(str(block["tool_use_id"]), _INJECTED.sub("", output), bool(block.get("is_error")))
            )
            if str(block["tool_use_id"]) not in session.own_calls:
                continue
            if block.get("is_error") and (refusal := _REFUSAL.match(output)):  # With what to do in its place.
                texts.append(refusal[1])
            elif isinstance(result := line.get("toolUseResult"), dict) and (answers := result.get("answers")):
                events.append(Said(f"{block['tool_use_id']}/{session.id}", False, "\n".join(answers), at))
                texts += map(str, answers.values())
    synthetic = any(line.get(mark) for mark in ("isMeta", "isCompactSummary", "isApiErrorMessage"))
    if not synthetic and message.get("model") != "<synthetic>":
        text = "\n".join(map(_typed, texts) if kind == "user" else texts).strip()
        if text:
            said = Said(str(line.get("uuid") or session.next_id(text)), kind == "user", text, at)
            events += [*(_prompted(line, said, session) if said.by_user and not events else ()), said]
            session.replied |= not said.by_user
    return events


def _queued(line: dict[str, Any], session: Session) -> list[Event]:
    """A prompt that was typed during a turn. It is written in either of two ways, or in both."""
    attached = line.get("attachment") or {}
    if attached.get("type") == "queued_command" and attached.get("commandMode", "prompt") == "prompt":
        given = None if attached.get("isMeta") else attached.get("prompt")
    else:
        given = line.get("content") if line.get("reason") == "absorbed_mid_turn" else None
    text = "\n".join(map(_typed, texts_of(given))).strip()
    if not text or (key := fingerprint(ascii(text))) == session.queued:
        return []
    session.queued = key
    return [
        Said(
            str(line.get("uuid") or f"{line.get('timestamp')}/{key}"),
            True,
            text,
            time_of(line.get("timestamp")),
        )
    ]


def _prompted(line: dict[str, Any], prompt: Said, session: Session) -> list[Event]:
    """Notes who wrote the prompt. If another prompt has followed the same line, that one was rewound."""
    started_by = str(line.get("entrypoint") or "")
    # Editors hold people's conversations through the TypeScript SDK, and scripts seldom answer a reply.
    is_a_dialogue = started_by == "sdk-ts" and session.replied
    session.scripted = (started_by.startswith("sdk") or "action" in started_by) and not is_a_dialogue
    if not (parent := str(line.get("parentUuid") or "")):
        return []
    earlier = session.prompts.get(parent, prompt.id)
    session.prompts = dict([*session.prompts.items()][-REMEMBERED:]) | {parent: prompt.id}
    return [Rewound(earlier, prompt.id)] if earlier != prompt.id else []


def _typed(text: str) -> str:
    if text.startswith(_INTERRUPTED):
        return ""
    if text.startswith("<command-") and (command := _COMMAND.search(text)):
        return f"{command[1]} {command[2]}" if command[2].strip() else ""
    return _INJECTED.sub("", text) if "<" in text else text
