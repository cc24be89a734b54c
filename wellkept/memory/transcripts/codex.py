"""Codex's transcripts, which it calls rollouts."""

from datetime import datetime
from typing import Any

from wellkept.language.arguments import parsed
from wellkept.memory.transcripts.events import (
    Called,
    Event,
    Returned,
    Said,
    Session,
    Titled,
    elements,
    texts_of,
    time_of,
)

_OF_NO_USE = {
    "event_msg",
    "compacted",
    "turn_context",
    "reasoning",
    "web_search_call",
    "ghost_snapshot",
    "compaction",
}
_INJECTED = elements(
    [
        "environment_context",
        "user_instructions",
        "INSTRUCTIONS",
        "turn_aborted",
        "user_shell_command",
        "skill",
        r"subagent_\w+",
        "user_action",
    ]
)
_RULE_FILE = "# AGENTS.md instructions for "
_REQUEST = "## My request for Codex:"  # What comes before it is the editor's.


def fits(line: dict[str, Any]) -> bool:
    enveloped = isinstance(line.get("payload"), dict) and line.get("type") in (
        "session_meta",
        "response_item",
    )
    return enveloped or line.get("record_type") == "state"


def read(line: dict[str, Any], session: Session) -> list[Event] | None:
    item, at = line.get("payload", line), time_of(line.get("timestamp"))  # Early versions had no envelope.
    if line.get("type") == "session_meta" or ("id" in line and "type" not in line):
        if not session.chain:  # A fork repeats its parent's lines, after its own header.
            session.id = str(item.get("id") or session.id)
            session.chain = str(item.get("forked_from_id") or session.id)
            session.scripted = item.get("source") == "exec"
            session.folder = str(item.get("cwd") or "")
            session.branch = str((item.get("git") or {}).get("branch") or "")
        elif session.chain == item.get("id"):  # The parent's header. It may be a fork too.
            session.chain = str(item.get("forked_from_id") or session.chain)
        return []
    if item.get("type") == "thread_name_updated":
        return [Titled(title)] if isinstance(title := item.get("thread_name"), str) else []
    kind = item.get("type") if line.get("type") == "response_item" else line.get("type")
    if kind == "message":
        return _message(item, session, at)
    if kind in ("function_call", "custom_tool_call", "local_shell_call"):
        arguments = parsed(item.get("arguments") or item.get("action") or {"input": item.get("input")})
        return [Called(str(item["call_id"]), str(item.get("name") or "shell"), arguments, at)]
    if kind in ("function_call_output", "custom_tool_call_output"):
        output = item.get("output")
        return [Returned(str(item["call_id"]), "\n".join(texts_of(output)) or output, None)]
    return [] if kind in _OF_NO_USE or "record_type" in line else None


def _message(item: dict[str, Any], session: Session, at: datetime | None) -> list[Event]:
    role, texts = item.get("role"), texts_of(item.get("content"))
    if role == "user":
        typed = (text.rpartition(_REQUEST)[2] for text in texts if not text.startswith(_RULE_FILE))
        texts = [_INJECTED.sub("", text) for text in typed]
    if role not in ("user", "assistant") or not (text := "\n".join(texts).strip()):
        return []
    return [Said(session.next_id(text), role == "user", text, at)]
