"""Codex's transcripts, which it calls rollouts."""

import re
from datetime import datetime
from itertools import zip_longest
from typing import Any

from wellkept.language.arguments import parsed
from wellkept.language.own_text import REFUSAL
from wellkept.memory.transcripts.events import (
    Called,
    Event,
    Returned,
    Said,
    Session,
    Titled,
    blocks_of,
    elements,
    texts_of,
    time_of,
)
from wellkept.models.records import fingerprint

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
        "hook_prompt",
    ]
)
# In an older file, nothing says who wrote a part. The client's own are one element each, or a rule file.
_CLIENTS_PART = re.compile(r"\s*(?:# AGENTS\.md instructions\b.*|<([a-z]+_\w+)[ >].*</\1>\s*)", re.DOTALL)
_REQUEST = "## My request for Codex:"  # What comes before it is the editor's.
_SCRIPT, _QUESTION = "exec", "request_user_input"


def fits(line: dict[str, Any]) -> bool:
    enveloped = isinstance(line.get("payload"), dict) and line.get("type") in (
        "session_meta",
        "response_item",
    )
    return enveloped or line.get("record_type") == "state"


def read(line: dict[str, Any], session: Session) -> list[Event] | None:
    item, at = line.get("payload", line), time_of(line.get("timestamp"))  # Early versions had no envelope.
    if line.get("type") == "session_meta" or ("id" in line and "type" not in line):
        _header(item, session)
        return []
    kind = item.get("type") if line.get("type") in ("response_item", "event_msg") else line.get("type")
    if session.is_a_subagent:  # Its prompts are not the user's.
        return []
    if kind == "thread_name_updated":
        return [Titled(title)] if isinstance(title := item.get("thread_name"), str) else []
    if kind == "item_completed":
        return _completed(item["item"], session, at)
    if kind == "message":
        return _message(item, session, at)
    if kind in ("function_call", "custom_tool_call", "local_shell_call"):
        return _call(item, session, at)
    if kind in ("function_call_output", "custom_tool_call_output"):
        return _output(item, session, at)
    return [] if kind or "record_type" in line else None


def _header(item: dict[str, Any], session: Session) -> None:
    if not session.chain:  # A fork repeats its parent's lines, after its own header.
        source = item.get("source")
        session.id = str(item.get("id") or session.id)
        session.chain = str(item.get("forked_from_id") or session.id)
        session.scripted = source == "exec"
        session.is_a_subagent = item.get("thread_source") == "subagent" or (
            isinstance(source, dict) and "subagent" in source
        )
        session.folder = str(item.get("cwd") or "")
        session.branch = str((item.get("git") or {}).get("branch") or "")
    elif session.chain == item.get("id"):  # The parent's header. It may be a fork too.
        session.chain = str(item.get("forked_from_id") or session.chain)


def _message(item: dict[str, Any], session: Session, at: datetime | None) -> list[Event]:
    role, parts = item.get("role"), blocks_of(item.get("content"))
    texts = texts_of(parts)
    if role == "user":
        about = (item.get("internal_chat_message_metadata_passthrough") or {}).get("content_item_metadata")
        writers = [((one or {}).get("provenance") or {}).get("type") for one in about or ()]
        texts = [
            text
            for part, by in zip_longest(parts, writers if len(writers) == len(parts) else ())
            for text in texts_of([part])
            if by == "user" or not (by or _CLIENTS_PART.fullmatch(text))
        ]
        texts = [_INJECTED.sub("", text.rpartition(_REQUEST)[2]) for text in texts]
    if role not in ("user", "assistant") or not (text := "\n".join(texts).strip()):
        return []
    return [Said(session.next_id(text), role == "user", text, at)]


def _call(item: dict[str, Any], session: Session, at: datetime | None) -> list[Event]:
    key, name = str(item["call_id"]), str(item.get("name") or "shell")
    arguments = parsed(item.get("arguments") or item.get("action") or {"input": item.get("input")})
    if name not in (_SCRIPT, _QUESTION):
        return [Called(key, name, arguments, at)]
    session.note_own_call(f"{name} {key}")
    asked = [str(one["question"]) for one in arguments["questions"]] if name == _QUESTION else []
    return [Said(f"{session.id}/{key}/asked", False, "\n".join(asked), at)] if asked else []


def _output(item: dict[str, Any], session: Session, at: datetime | None) -> list[Event]:
    key, output = str(item["call_id"]), item.get("output")
    output = "\n".join(texts_of(output)) or output
    if f"{_QUESTION} {key}" in session.own_calls:
        given = answers.get("answers", {}) if isinstance(answers := parsed(output), dict) else {}
        typed = [str(text).removeprefix("user_note: ") for one in given.values() for text in one["answers"]]
        return [Said(f"{session.id}/{key}/answered", True, "\n".join(typed), at)] if typed else []
    if f"{_SCRIPT} {key}" not in session.own_calls:
        return [Returned(key, output, None)]
    # What a script ran has items of its own. The rest of it, and what it printed, may be a file's contents.
    if not str(output).startswith("Script failed") or REFUSAL in str(output):
        return []
    error = str(output).rpartition("Script error:")[2].strip().partition("\n")[0]
    return [Called(key, _SCRIPT, {}, at), Returned(key, error, True)]


def _completed(item: dict[str, Any], session: Session, at: datetime | None) -> list[Event]:
    """Under the names that the hooks have for these tools."""
    key = str(item.get("id") or fingerprint(session.id, str(at), ascii(item)))
    failed = item.get("status") == "failed"
    if item.get("status") in ("declined", "in_progress"):
        return []
    if item["type"] == "CommandExecution" and isinstance(code := item.get("exit_code"), int):
        words = item["command"]
        script = words[-1] if words[-2:-1] in (["-c"], ["-lc"], ["-Command"]) else " ".join(words)
        output = f"Exit code {code}\n{item.get('aggregated_output') or ''}"
        return [Called(key, "Bash", {"command": script}, at), Returned(key, output, code != 0)]
    if item["type"] == "FileChange":
        patch = "\n".join(f"*** Update File: {path}" for path in item["changes"])
        return [Called(key, "apply_patch", {"input": patch}, at), Returned(key, item.get("stderr"), failed)]
    if item["type"] == "McpToolCall":
        called = Called(key, f"mcp__{item['server']}__{item['tool']}", item.get("arguments"), at)
        return [called, Returned(key, (item.get("error") or {}).get("message"), failed)]
    return []
