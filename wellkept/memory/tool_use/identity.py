"""Counting a call once, though a hook, a transcript and that transcript's fork may each report it.

Only hashes are kept, and they outlive the calls.
"""

import re
import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta

from wellkept.language.arguments import as_text
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.tool_use.commands import script_of
from wellkept.memory.tool_use.log import latest_of_session
from wellkept.models import clock
from wellkept.models.records import LogEntry, LogFilter, fingerprint
from wellkept.models.tool_calls import ToolCall

_RANDOM_ID = re.compile(r"[A-Za-z\d]{12}")
_SPOOL_FILE = re.compile(r"\d{20}-\d+")  # Its name stands in for the id that some clients' hooks lack.
_LONGEST_CALL = timedelta(minutes=30)  # A transcript dates a call by its start, and a hook by its end.
_SAMPLED = 20  # Calls.
_AT_ONCE = 400


def key_of(call: ToolCall) -> str:
    """The same each time that a call with an id is reported.

    A random id follows its call into a resumed session. One such as "call_1" holds only within a session.
    """
    if not call.call_id:
        return uuid.uuid4().hex
    return fingerprint(call.call_id, "" if _RANDOM_ID.search(call.call_id) else call.session_id or "")


def by_session(space: Workspace, calls: Sequence[ToolCall]) -> dict[str | None, dict[str, ToolCall]]:
    """Outside a transaction. Each call under the key by which it was first reported."""
    keyed = [(key_of(call), _key_in_a_fork(call), call) for call in calls]
    marks = _marks(space, [key for own, forked, _ in keyed for key in (own, forked) if key])
    sessions: dict[str | None, dict[str, ToolCall]] = defaultdict(dict)
    aliases: dict[str, str] = {}
    for own, forked, call in keyed:
        key = marks.get(own) or marks.get(forked) or own
        sessions[call.session_id].setdefault(key, call)
        if forked and forked not in marks:
            aliases[forked] = key
    known = {*marks, *marks.values()}
    for session_id, given in sessions.items():
        new = {key: call for key, call in given.items() if key not in known}
        if session_id and new and (twins := _twins(space, session_id, new)):
            sessions[session_id] = {twins.get(key, key): call for key, call in given.items()}
            aliases = {alias: twins.get(key, key) for alias, key in aliases.items()} | twins
            aliases |= {mark: "" for twin in twins.values() for mark in (twin, _paired(twin))}
    if aliases:
        with space.writing(index=False):
            _mark(space, aliases)
    return sessions


def counted(space: Workspace, keys: Sequence[str]) -> set[str]:
    """Those of the keys that were counted before."""
    return set(_marks(space, keys))


def count_once(space: Workspace, keys: Iterable[str]) -> set[str]:
    """Inside a transaction. Notes the keys, and returns those that are new."""
    return _mark(space, dict.fromkeys(keys, ""))


def _key_in_a_fork(call: ToolCall) -> str:
    """A fork repeats a call under another session's id, but with its own short id and its time."""
    if not (call.call_id and call.create_time) or _RANDOM_ID.search(call.call_id):
        return ""
    return fingerprint(call.call_id, str(call.create_time.timestamp()), _what(call))


def _twins(space: Workspace, session_id: str, new: Mapping[str, ToolCall]) -> dict[str, str]:
    """For each new call, the key of a logged one that is the same but for the id which one of them lacks."""
    lately = latest_of_session(space, session_id, _SAMPLED).values()
    if not lately or len({_has_an_id(call) for call in (*lately, *new.values())}) == 1:
        return {}
    logged = latest_of_session(space, session_id, None)
    taken = counted(space, [_paired(key) for key in logged])
    waiting = defaultdict(list)
    for key, call in logged.items():
        if _paired(key) not in taken:
            waiting[_has_an_id(call), _what(call)].append(key)
    twins = {}
    for key, call in new.items():
        alike = waiting[not _has_an_id(call), _what(call)]
        if twin := next((one for one in alike if _at_one_time(call, logged[one])), None):
            alike.remove(twin)
            twins[key] = twin
    return twins


def _has_an_id(call: ToolCall) -> bool:
    return bool(call.call_id and not _SPOOL_FILE.fullmatch(call.call_id))


def _what(call: ToolCall) -> str:
    return script_of(call) or f"{call.tool_name.lower()} {as_text(call.input)}"


def _at_one_time(one: ToolCall, other: ToolCall) -> bool:
    return abs((one.create_time or clock.now()) - (other.create_time or clock.now())) <= _LONGEST_CALL


def _paired(key: str) -> str:
    return fingerprint("paired", key)


def _marks(space: Workspace, keys: Sequence[str]) -> dict[str, str]:
    """Those that are known, each with the key that it is another name for, if it is."""
    parts = (keys[start : start + _AT_ONCE] for start in range(0, len(keys), _AT_ONCE))
    found = (space.store.read_log(LogFilter(space.name, "seen", "calls", part)) for part in parts)
    return {entry.id: entry.text for entries in found for entry in entries}


def _mark(space: Workspace, marks: Mapping[str, str]) -> set[str]:
    now = clock.now()
    entries = (
        LogEntry(workspace=space.name, log="seen", topic="calls", id=key, at=now, text=first)
        for key, first in marks.items()
    )
    return {entry.id for entry in space.store.append(entries)}
