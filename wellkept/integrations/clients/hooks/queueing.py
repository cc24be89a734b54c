"""What an event leaves in the spool. No credential, private span or file's contents is written there."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from wellkept.integrations.clients.hooks.event import FAILURE, Event
from wellkept.language.arguments import as_text, parsed
from wellkept.language.contents import error_of, without_contents
from wellkept.language.credentials import Masker
from wellkept.language.errors import has_failed, is_error
from wellkept.language.outputs import of_gemini

# Cursor leaves the server's name out of a tool's.
OWN_TOOLS = frozenset(
    """add_messages archive_memory consolidate_memories forget_memories forget_memory get_memory get_messages
    list_memories memory_status prune_task_memory recall_memory record_personal_memory record_project_memory
    record_task_trajectory record_tool_calls remember_memory report_outcome resolve_memory
    retrieve_personal_memory retrieve_task_memory search_memories tool_guidelines update_memory""".split()  # noqa: SIM905
)
_END_OF_A_ROLLOUT = 4_000_000  # Bytes.
_LONGEST_ERROR, _LONGEST_REPLY = 20_000, 4000


def call_of(event: Event, masker: Masker) -> dict[str, Any] | None:
    """None for one of our own tools, for a call that the user stopped, and where the outcome is unknown."""
    fields, tool = event.fields, event.text("tool_name", "toolName").strip()
    if not tool or "wellkept" in tool or tool.removeprefix("MCP:") in OWN_TOOLS:
        return None
    if fields.get("is_interrupt") or fields.get("failure_type") == "permission_denied":
        return None
    arguments = parsed(fields.get("tool_input") or {})
    output = _output_of(event, is_a_command=_runs_a_command(arguments) and tool != "apply_patch")
    if event.kind == FAILURE:
        failed: bool | None = True
    elif event.client in (
        "claude-code",
        "cursor",
    ):  # {"status": "failed"} may describe what it was asked about.
        may_tell = isinstance(output, dict) and (_runs_a_command(arguments) or output.get("isError") is True)
        failed = may_tell and is_error(output)
    else:
        failed = (
            has_failed(output, arguments) if isinstance(output, dict) or _runs_a_command(arguments) else False
        )
    if failed is None:
        return None
    text, milliseconds = as_text(output), fields.get("duration_ms", fields.get("duration"))
    call = {
        "tool_name": tool[:200],
        "input": masker.json(without_contents(arguments)),
        "output": masker.text(error_of(tool, text)[-5 * _LONGEST_ERROR :])[-_LONGEST_ERROR:]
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


def _output_of(event: Event, *, is_a_command: bool) -> Any:
    """With a command's exit code, wherever the client has put that."""
    names = ("error", "error_message", "tool_response", "tool_output", "tool_result")
    output = parsed(next(filter(None, map(event.fields.get, names)), ""))
    if isinstance(output, dict) and "text_result_for_llm" in output:
        text = output["text_result_for_llm"]
        return text if output.get("result_type", "success") == "success" else {"error": text}
    if isinstance(output, dict) and isinstance(content := output.get("llmContent"), str):
        error = output.get("error")
        return (
            {"error": as_text(error.get("message", error) if isinstance(error, dict) else error)}
            if error
            else of_gemini(content, is_a_command=is_a_command)
        )
    if event.client == "codex" and is_a_command and (code := _code_in_the_rollout(event)) is not None:
        return f"Exit code {code}\n{as_text(output)}"
    return output


def _code_in_the_rollout(event: Event) -> int | None:
    """Codex gives a hook only the output, but has written the call down by then."""
    call_id = event.text("tool_use_id")
    with suppress(OSError), Path(event.text("transcript_path")).open("rb") as file:
        file.seek(max(0, file.seek(0, 2) - _END_OF_A_ROLLOUT))
        for line in reversed(file.read().split(b"\n")):
            with suppress(ValueError, LookupError, TypeError):
                if (
                    call_id.encode() in line
                    and (item := json.loads(line)["payload"]["item"])["id"] == call_id
                ):
                    return int(item["exit_code"])
    return None


def last_reply_of(event: Event, masker: Masker) -> str:
    """The transcript can trail the conversation."""
    reply = masker.text(event.text("last_assistant_message", "prompt_response"))
    half = _LONGEST_REPLY // 2
    return reply if len(reply) <= _LONGEST_REPLY else f"{reply[:half]}\n{reply[-half:]}"


def _runs_a_command(arguments: Any) -> bool:
    return isinstance(arguments, dict) and bool(arguments.keys() & {"command", "cmd"})
