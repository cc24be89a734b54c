"""Answering one hook event of Cursor or Claude Code."""

import re
from typing import Any

from wellkept.memory.context import context
from wellkept.memory.facade import Memory
from wellkept.memory.text.chunks import shorten
from wellkept.memory.tool_use.arguments import as_text, parsed
from wellkept.memory.tool_use.failures import is_error
from wellkept.models import limits

_OURS = re.compile(
    r"wellkept|_memor(?:y|ies)$|memory_status$|record_task_trajectory$|record_tool_calls$|tool_guidelines$"
    r"|report_outcome$"
)
_KEPT_OF_A_RESULT = 200  # A file's contents teach nothing about the tool that read it.


def answer(memory: Memory, event: dict[str, Any], tokens: int) -> dict[str, Any]:
    name = str(event.get("hook_event_name"))
    if name.lower() in ("posttooluse", "posttoolusefailure"):
        _record(memory, event, failed=name.endswith("Failure"))
    if name.lower() not in ("sessionstart", "userpromptsubmit"):
        return {}
    prompt = str(event.get("prompt") or "")[: limits.QUERY]
    if not (notes := context(memory._space, prompt, tokens, with_profile=name != "UserPromptSubmit")):
        return {}
    if name == "sessionStart":  # Cursor's names begin in lower case.
        return {"additional_context": notes}
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": notes}}


def _record(memory: Memory, event: dict[str, Any], *, failed: bool) -> None:
    tool = str(event.get("tool_name") or "")
    if _OURS.search(tool) or event.get("is_interrupt") or event.get("failure_type") == "permission_denied":
        return
    outputs = (event.get(key) for key in ("error", "error_message", "tool_response", "tool_output"))
    output = parsed(next(filter(None, outputs), ""))
    failed = failed or (isinstance(output, dict) and is_error(output))
    text = as_text(output)
    milliseconds = event.get("duration_ms", event.get("duration"))
    call = {
        "tool_name": tool,
        "input": event.get("tool_input"),
        "output": text[-100_000:]
        if failed
        else shorten(memory._space.masker().text(text[:2000]), _KEPT_OF_A_RESULT),
        "success": not failed,
        "time_cost": milliseconds / 1000 if isinstance(milliseconds, int | float) else None,
        "token_cost": (len(as_text(event.get("tool_input"))) + len(text)) // 4,
    }
    memory.tools.record([call])
