"""Each tool's recent calls, and the guideline record that is kept in step with them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from wellkept.language.arguments import Generaliser, as_text, parsed
from wellkept.language.chunks import shorten
from wellkept.language.credentials import Masker
from wellkept.language.errors import is_error
from wellkept.memory.core.identity import identify
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects.registry import register
from wellkept.memory.tool_use.failures import setbacks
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


def calls_of(space: Workspace, tool: str, project: str | None) -> LogFilter:
    """A call's entry has its tool as the topic, and its project as the cause."""
    return LogFilter(space.name, "calls", tool, causes=[project or ""])


def as_entry(space: Workspace, call: ToolCall, project: str | None = None) -> LogEntry:
    data = call.model_dump(mode="json", exclude={"tool_name", "create_time"})
    at = call.create_time or clock.now()
    return LogEntry(
        workspace=space.name, log="calls", topic=call.tool_name, cause_by=project or "", at=at, data=data
    )


def log_calls(space: Workspace, calls: Sequence[ToolCall], advice: Mapping[str, str]) -> Counter[str]:
    """Inside a transaction, so that a guideline is never behind its calls."""
    if len({call.tool_name for call in calls}) > 1:  # A tool's own log will not show the others.
        for setback in setbacks(calls, Generaliser(call.input for call in calls[:KEPT_CALLS])):
            if setback.cure:
                setback.cure.after = setback.between
    project = register(space, only_if_named=True) if calls else None
    space.store.append(as_entry(space, call, project) for call in calls)
    counts = Counter(call.tool_name for call in calls)
    for name in counts:
        refresh(space, name, project, advice.get(name, ""))
    return counts


def refresh(space: Workspace, name: str, project: str | None, advice: str = "") -> None:
    """Inside a transaction."""
    space.store.trim_log(calls_of(space, name, project), keep=KEPT_CALLS)
    calls = read_calls(space, name, project)
    new = identify(
        space.new(kind=MemoryKind.TOOL, type=MemoryType.SUMMARY, cue=name, body="", project=project)
    )
    record = next(iter(space.twins(new)), new)
    record.author = space.author
    record.guideline.advice = advice or record.guideline.advice
    record.guideline.statistics = measure(calls)
    record.body, record.at = write_guideline(name, calls, record.guideline.advice), new.at
    space.save(record, index=True)


def join_guidelines(space: Workspace, project: str) -> None:
    """Inside a transaction, after two projects were merged: each tool gets one guideline again."""
    guidelines = space.store.find(space.own(kinds=[MemoryKind.TOOL], projects=[project]))
    for name, count in Counter(record.cue for record in guidelines).items():
        if count > 1:
            space.store.delete(space.own(ids=[record.id for record in guidelines if record.cue == name][1:]))
            refresh(space, name, project)


def read_calls(space: Workspace, name: str, project: str | None) -> list[ToolCall]:
    entries = space.store.read_log(calls_of(space, name, project))
    return [ToolCall.model_validate({"tool_name": name, "create_time": x.at} | x.data) for x in entries]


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
