"""What an event leaves in the spool. No credential, private span or file's contents is written there."""

from typing import Any

from wellkept.integrations.clients.hooks.event import FAILURE, Event
from wellkept.language.arguments import as_text, parsed
from wellkept.language.contents import without_contents, without_private
from wellkept.language.credentials import Masker
from wellkept.language.errors import is_error

# Cursor leaves the server's name out of a tool's.
OWN_TOOLS = frozenset(
    """add_messages archive_memory consolidate_memories forget_memories forget_memory get_memory get_messages
    list_memories memory_status prune_task_memory recall_memory record_personal_memory record_project_memory
    record_task_trajectory record_tool_calls remember_memory report_outcome resolve_memory
    retrieve_personal_memory retrieve_task_memory search_memories tool_guidelines update_memory""".split()  # noqa: SIM905
)
_LONGEST_ERROR, _LONGEST_REPLY = 20_000, 4000


def call_of(event: Event, masker: Masker) -> dict[str, Any] | None:
    """None for one of our own tools, and for a call that the user stopped."""
    fields, tool = event.fields, event.text("tool_name", "toolName").strip()
    if not tool or "wellkept" in tool or tool.removeprefix("MCP:") in OWN_TOOLS:
        return None
    if fields.get("is_interrupt") or fields.get("failure_type") == "permission_denied":
        return None
    arguments = parsed(fields.get("tool_input") or {})
    output = parsed(
        next(filter(None, map(fields.get, ("error", "error_message", "tool_response", "tool_output"))), "")
    )
    # Clients that have no event for a failure give a command's exit code in its text.
    if event.client not in ("claude-code", "cursor"):
        may_tell = isinstance(output, dict) or _runs_a_command(arguments)
    else:  # {"status": "failed"} may only describe what the tool was asked about.
        may_tell = isinstance(output, dict) and (_runs_a_command(arguments) or output.get("isError") is True)
    failed = event.kind == FAILURE or (may_tell and is_error(output))
    text, milliseconds = as_text(output), fields.get("duration_ms", fields.get("duration"))
    call = {
        "tool_name": tool[:200],
        "input": masker.json(without_contents(arguments)),
        "output": masker.text(without_private(text)[-5 * _LONGEST_ERROR :])[-_LONGEST_ERROR:]
        if failed
        else "",
        "success": not failed,
        "time_cost": milliseconds / 1000
        if isinstance(milliseconds, int | float) and 0 <= milliseconds < 1e12
        else None,
        "token_cost": (len(as_text(arguments)) + len(text)) // 4,
        "call_id": event.text("tool_use_id")[:200],
        "session_id": event.session_id,
    }
    return {name: value for name, value in call.items() if value is not None and value != ""}


def last_reply_of(event: Event, masker: Masker) -> str:
    """The transcript can trail the conversation."""
    reply = masker.text(event.text("last_assistant_message", "prompt_response"))
    half = _LONGEST_REPLY // 2
    return reply if len(reply) <= _LONGEST_REPLY else f"{reply[:half]}\n{reply[-half:]}"


def _runs_a_command(arguments: Any) -> bool:
    return isinstance(arguments, dict) and bool(arguments.keys() & {"command", "cmd"})
