"""Tool memory: each tool's recent calls, and the guideline drawn from them."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from wellkept.memory.identity import identify
from wellkept.memory.text.chunks import shorten
from wellkept.memory.text.credentials import Masker
from wellkept.memory.threads import in_thread
from wellkept.memory.tool_use.guideline import measure, write_guideline
from wellkept.memory.workspace import Workspace
from wellkept.models import clock
from wellkept.models.arguments import Name, Names, checked, from_json
from wellkept.models.enums import MemoryKind, MemoryType
from wellkept.models.records import ACTIVE, LogEntry, LogFilter, Record, fingerprint
from wellkept.models.tool_calls import CallsRecorded, Guideline, Statistics, ToolCall, ToolCalls

KEPT_CALLS = 200
_KEPT_CHARACTERS = 2000


class ToolMemory:
    def __init__(self, space: Workspace) -> None:
        self._space = space

    @checked
    def record(self, calls: ToolCalls) -> CallsRecorded:
        """Log the calls and bring their tools' guidelines up to date. Identical repeats count."""
        masker = self._space.masker()
        entries = [log_entry(self._space, ToolCall.model_validate(call), masker) for call in calls]
        with self._space.writing():
            counts = log_calls(self._space, entries)
        return CallsRecorded(recorded=counts.total(), tools=dict(counts), warnings=masker.warnings)

    @checked
    def guidelines(self, tool_names: Names[Name] | None = None) -> list[Guideline]:
        """One for each tool that is named, or for every known tool, the last used first."""
        space = self._space
        keys = [fingerprint(MemoryKind.TOOL, name) for name in tool_names] if tool_names else None
        known: dict[str, Guideline] = {}
        for record in space.store.find(
            space.readable(kinds=[MemoryKind.TOOL], fingerprints=keys, states=ACTIVE)
        ):
            if record.cue not in known or record.workspace == space.name:
                known[record.cue] = _guideline(record)
        return [
            known.get(name) or Guideline(tool_name=name, text=f"There is no history for {name}.")
            for name in dict.fromkeys(tool_names or known)
        ]

    @checked
    def calls(self, tool_name: Name) -> list[ToolCall]:
        """The calls that are kept for a tool, oldest first."""
        return read_calls(self._space, tool_name)

    arecord = in_thread(record)
    aguidelines = in_thread(guidelines)


def log_entry(space: Workspace, call: ToolCall, masker: Masker) -> LogEntry:
    given, returned = _as_text(call.input), _as_text(masker.json(call.output))
    data = call.model_dump(mode="json", exclude={"tool_name", "create_time"}) | {
        "input": _clip(masker.json(_parsed(call.input))),
        "output": shorten(returned, _KEPT_CHARACTERS),
        "token_cost": (len(given) + len(returned)) // 4 if call.token_cost is None else call.token_cost,
    }
    at = clock.in_zone(call.create_time or clock.now(), space.engine.zone)
    return LogEntry(workspace=space.name, log="calls", topic=call.tool_name, at=at, data=data)


def log_calls(space: Workspace, entries: Sequence[LogEntry]) -> Counter[str]:
    """Inside a transaction, so that a guideline is never behind its calls."""
    counts = Counter(entry.topic for entry in space.store.append(entries))
    for name in counts:
        space.store.trim_log(LogFilter(space.name, "calls", name), keep=KEPT_CALLS)
        calls = read_calls(space, name)
        new = identify(space.new(kind=MemoryKind.TOOL, type=MemoryType.SUMMARY, cue=name, body=""))
        record = next(iter(space.store.find(space.own(fingerprints=[new.fingerprint]))), new)
        record.body, record.at = write_guideline(name, calls), new.at
        record.details["statistics"] = measure(calls).model_dump()
        space.save(record, index=True)
    return counts


def read_calls(space: Workspace, name: str) -> list[ToolCall]:
    entries = space.store.read_log(LogFilter(space.name, "calls", name))
    return [ToolCall.model_construct(tool_name=name, create_time=entry.at, **entry.data) for entry in entries]


def _guideline(record: Record) -> Guideline:
    statistics = Statistics.model_validate(record.details.get("statistics", {}))
    return Guideline(id=record.id, tool_name=record.cue, text=record.body, statistics=statistics)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _parsed(arguments: Any) -> Any:
    """OpenAI's clients pass arguments as a JSON string."""
    try:
        return from_json(arguments) if str(arguments)[:1] == "{" else arguments
    except ValueError:
        return arguments


def _clip(arguments: Any) -> Any:
    """Whole files pass through some tools. Keep the names of the arguments, and the start of each."""
    if len(_as_text(arguments)) <= _KEPT_CHARACTERS:
        return arguments
    if not isinstance(arguments, dict):
        return shorten(_as_text(arguments), _KEPT_CHARACTERS)
    return {
        shorten(name, 100): value if len(_as_text(value)) <= 400 else shorten(_as_text(value), 400)
        for name, value in list(arguments.items())[:30]
    }
