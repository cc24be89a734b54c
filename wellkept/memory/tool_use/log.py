"""Each tool's recent calls, and the guideline record that is kept in step with them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from wellkept.language.arguments import Generaliser, as_text, parsed
from wellkept.language.chunks import shorten
from wellkept.language.credentials import Masker
from wellkept.memory.core.identity import identify
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.tool_use.failures import is_error, setbacks
from wellkept.memory.tool_use.guideline import measure, write_guideline
from wellkept.models import clock
from wellkept.models.enums import MemoryKind, MemoryType
from wellkept.models.records import LogEntry, LogFilter
from wellkept.models.tool_calls import ToolCall

KEPT_CALLS = 200
_KEPT_CHARACTERS = 2000


def as_kept(space: Workspace, call: ToolCall, masker: Masker) -> ToolCall:
    """Masked, cut to size, and with what the caller left out filled in."""
    returned = as_text(masker.json(parsed(call.output)))
    success = not is_error(call.output) if call.success is None else call.success
    if len(returned) > _KEPT_CHARACTERS and not success:  # A traceback ends with its cause.
        returned = f"{returned[: _KEPT_CHARACTERS // 2]}\n…\n{returned[-_KEPT_CHARACTERS // 2 + 3 :]}"
    estimate = (len(as_text(call.input)) + len(as_text(call.output))) // 4
    return call.model_copy(
        update={
            "input": _clip(masker.json(parsed(call.input))),
            "output": shorten(returned, _KEPT_CHARACTERS),
            "success": success,
            "token_cost": estimate if call.token_cost is None else call.token_cost,
            "create_time": clock.in_zone(call.create_time or clock.now(), space.engine.zone),
        }
    )


def as_entry(space: Workspace, call: ToolCall) -> LogEntry:
    data = call.model_dump(mode="json", exclude={"tool_name", "create_time"})
    at = call.create_time or clock.now()
    return LogEntry(workspace=space.name, log="calls", topic=call.tool_name, at=at, data=data)


def log_calls(space: Workspace, calls: Sequence[ToolCall], advice: Mapping[str, str]) -> Counter[str]:
    """Inside a transaction, so that a guideline is never behind its calls."""
    if len({call.tool_name for call in calls}) > 1:  # A tool's own log will not show the others.
        for setback in setbacks(calls, Generaliser(call.input for call in calls[:KEPT_CALLS])):
            if setback.cure:
                setback.cure.after = setback.between
    space.store.append(as_entry(space, call) for call in calls)
    counts = Counter(call.tool_name for call in calls)
    for name in counts:
        refresh(space, name, advice.get(name, ""))
    return counts


def refresh(space: Workspace, name: str, advice: str = "") -> None:
    """Inside a transaction."""
    space.store.trim_log(LogFilter(space.name, "calls", name), keep=KEPT_CALLS)
    calls = read_calls(space, name)
    new = identify(space.new(kind=MemoryKind.TOOL, type=MemoryType.SUMMARY, cue=name, body=""))
    record = next(iter(space.store.find(space.own(fingerprints=[new.fingerprint]))), new)
    record.author = space.author
    if advice:
        record.details["advice"] = advice
    record.body, record.at = write_guideline(name, calls, record.details.get("advice", "")), new.at
    record.details["statistics"] = measure(calls).model_dump()
    space.save(record, index=True)


def read_calls(space: Workspace, name: str) -> list[ToolCall]:
    entries = space.store.read_log(LogFilter(space.name, "calls", name))
    return [ToolCall.model_construct(tool_name=name, create_time=entry.at, **entry.data) for entry in entries]


def _clip(arguments: Any) -> Any:
    """Whole files pass through some tools. Keep the names of the arguments, and the start of each."""
    if len(as_text(arguments)) <= _KEPT_CHARACTERS:
        return arguments
    if not isinstance(arguments, dict):
        return shorten(as_text(arguments), _KEPT_CHARACTERS)
    return {
        shorten(name, 100): value if len(as_text(value)) <= 400 else shorten(as_text(value), 400)
        for name, value in list(arguments.items())[:30]
    }
