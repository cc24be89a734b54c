"""Answering one hook event of Cursor or Claude Code."""

import re
from collections.abc import Collection
from typing import Any

from wellkept.integrations.clients.folders import in_the_working_project
from wellkept.language.arguments import as_text, parsed
from wellkept.language.chunks import shorten
from wellkept.language.credentials import Masker
from wellkept.language.errors import is_error
from wellkept.memory.facade import Memory
from wellkept.models import limits

_CONTENTS = re.compile(r"(?i)content|string|text|body|message|prompt|source|patch|diff|edit")
_KEPT_OF_A_RESULT = 200  # A file's contents teach nothing about the tool that read it.


def answer(memory: Memory, event: dict[str, Any], tokens: int, own_tools: Collection[str]) -> dict[str, Any]:
    name, tool = str(event.get("hook_event_name")), str(event.get("tool_name"))
    folder = event.get("cwd") or next(iter(event.get("workspace_roots") or ()), None)
    client = "cursor" if name[:1].islower() else "claude-code"
    memory = in_the_working_project(memory, folder, named=True).as_author("hook", client=client)
    ours = (
        "wellkept" in tool or tool.removeprefix("MCP:") in own_tools
    )  # Cursor leaves the server's name out.
    if name.lower() in ("posttooluse", "posttoolusefailure") and not ours:
        _record(memory, event, failed=name.endswith("Failure"))
    if name.lower() not in ("sessionstart", "userpromptsubmit"):
        return {}
    prompt = str(event.get("prompt") or "")[: limits.QUERY]
    if not (
        notes := memory.context(
            prompt.strip() or None, tokens=tokens, with_briefing=name != "UserPromptSubmit"
        )
    ):
        return {}
    if name == "sessionStart":  # Cursor's names begin in lower case.
        return {"additional_context": notes}
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": notes}}


def _record(memory: Memory, event: dict[str, Any], *, failed: bool) -> None:
    if event.get("is_interrupt") or event.get("failure_type") == "permission_denied":
        return
    outputs = (event.get(key) for key in ("error", "error_message", "tool_response", "tool_output"))
    output = parsed(next(filter(None, outputs), ""))
    failed = failed or (isinstance(output, dict) and is_error(output))
    text = as_text(output)
    brief = (
        as_text(_without_contents(output)) if isinstance(output, dict | list) else text
    )  # It may echo them.
    milliseconds = event.get("duration_ms", event.get("duration"))
    call = {
        "tool_name": event.get("tool_name"),
        "input": _without_contents(parsed(event.get("tool_input"))),
        "output": text[-100_000:]
        if failed
        else shorten(Masker(memory.settings.mask_credentials).text(brief[:2000]), _KEPT_OF_A_RESULT),
        "success": not failed,
        "time_cost": milliseconds / 1000 if isinstance(milliseconds, int | float) else None,
        "token_cost": (len(as_text(event.get("tool_input"))) + len(text)) // 4,
    }
    memory.tools.record([call])


def _without_contents(arguments: Any, name: str = "") -> Any:
    """What was written or sent is the user's own, and teaches nothing about the tool."""
    if isinstance(arguments, dict):
        return {key: _without_contents(value, key) for key, value in arguments.items()}
    if isinstance(arguments, list):
        return [_without_contents(value, name) for value in arguments]
    if isinstance(arguments, str) and name == "command":
        return arguments.partition("\n")[0]
    private = isinstance(arguments, str) and (
        _CONTENTS.search(name) or "\n" in arguments or len(arguments) > 200
    )
    return "<text>" if private else arguments
