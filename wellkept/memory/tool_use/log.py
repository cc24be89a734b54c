"""The log of recent calls.

An entry has its tool as the topic, its project as the cause and its session as the role. A shell's call is
entered once more for each program that it ran.
"""

import uuid
from collections import defaultdict
from collections.abc import Iterable

from wellkept.language.errors import telling_line
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.tool_use.commands import commands_of, programs_of, suspects
from wellkept.models import clock
from wellkept.models.records import LogEntry, LogFilter
from wellkept.models.tool_calls import ToolCall

KEPT_CALLS = 200
_PROGRAM = "<program>"


def calls_of(space: Workspace, tool: str, project: str | None) -> LogFilter:
    return LogFilter(space.name, "calls", tool, causes=[project or ""])


def as_entry(space: Workspace, call: ToolCall, project: str | None = None, key: str = "") -> LogEntry:
    return LogEntry(
        workspace=space.name,
        log="calls",
        topic=call.tool_name,
        id=key or uuid.uuid4().hex,
        role=call.session_id or "",
        cause_by=project or "",
        at=call.create_time or clock.now(),
        data=call.model_dump(mode="json", exclude={"tool_name", "create_time"}, exclude_none=True),
    )


def entries_for(space: Workspace, call: ToolCall, key: str) -> list[LogEntry]:
    """Outside a transaction. A script's failure is held only against the program that it came from."""
    entry, commands = as_entry(space, call, key=key), commands_of(call)
    if commands and not call.success:
        commands = suspects(commands, telling_line(call.output))
    programs = [program for program in programs_of(commands) if program != call.tool_name]
    return [entry, *(entry.model_copy(update={"topic": name, "role": _PROGRAM}) for name in programs)]


def append(space: Workspace, entries: Iterable[LogEntry], project: str | None) -> dict[str, list[LogEntry]]:
    """Inside a transaction. Returns the entries of each tool and program."""
    entries, by_tool = list(entries), defaultdict(list)
    for entry in entries:
        entry.cause_by = project or ""
        by_tool[entry.topic].append(entry)
    kept = {id(entry) for own in by_tool.values() for entry in own[-KEPT_CALLS:]}
    space.store.append(entry for entry in entries if id(entry) in kept)
    for name in by_tool:
        space.store.trim_log(calls_of(space, name, project), keep=KEPT_CALLS)
    return by_tool


def read_calls(space: Workspace, name: str, project: str | None) -> list[ToolCall]:
    return [as_call(entry) for entry in space.store.read_log(calls_of(space, name, project))]


def latest_of_session(space: Workspace, session_id: str | None, count: int | None) -> dict[str, ToolCall]:
    """By their keys, oldest first."""
    where = LogFilter(space.name, "calls", role=session_id or "", causes=[space.named_project or ""])
    return {entry.id: as_call(entry) for entry in space.store.read_log(where, count)}


def as_call(entry: LogEntry) -> ToolCall:
    fields = {"tool_name": entry.topic, "create_time": entry.at} | entry.data
    if entry.role == _PROGRAM:
        fields["tool_name"] = "shell"
    return ToolCall.model_validate(fields)
