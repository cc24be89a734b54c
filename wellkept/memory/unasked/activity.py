"""The record of what agents were told, and of what they opened. It holds ids and sizes, and no words.

Each telling is one entry whose role is the occasion, followed by one for each memory, whose role is its form.
"""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Final, Literal, get_args

from wellkept import ready
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects.registry import locate
from wellkept.memory.recall.budget import BYTES_A_TOKEN
from wellkept.memory.unasked.page import Form, title_of
from wellkept.memory.unasked.suggestions import note_offered
from wellkept.models.activity import Activity, ConversationActivity, Occasion, Opened, Told
from wellkept.models.errors import StoreError
from wellkept.models.records import LogEntry, LogFilter, Record, digest_id, thread_of_session

_KEPT, _SLACK = 50_000, 5000  # Entries.
_LATEST_OPENINGS = 2000
_OPENED: Final = "opened"
Shown = Sequence[tuple[str, Form]]  # Each memory's id, and how much of it.


def note_told(space: Workspace, session_id: str | None, occasion: Occasion, text: str, shown: Shown) -> None:
    _append(space, _telling(space, session_id, occasion, len(text.encode()), shown))


def note_told_ahead(space: Workspace) -> None:
    """The briefings that hooks have found ready, and so have given without opening the store."""
    for told in ready.told(space.engine.spool) if space.engine.spool and not space.read_only else ():
        there = Workspace(space.engine, told["setup"][0], client=told["client"])
        there = replace(
            there, project=locate(there, told["project"], named=True) if told["project"] else None
        )
        entries = _telling(there, told["session_id"].strip() or None, "briefing", told["size"], told["shown"])
        for entry in entries:
            entry.at = datetime.fromtimestamp(told["at"], UTC)
        _append(there, entries)


def _telling(
    space: Workspace, session_id: str | None, occasion: Occasion, size: int, shown: Shown
) -> list[LogEntry]:
    about = {"tokens": math.ceil(size / BYTES_A_TOKEN), "session_id": session_id, "client": space.client}
    entries = [_entry(space, session_id, occasion, "", **about)]
    return entries + [_entry(space, session_id, form, memory_id) for memory_id, form in shown]


def note_compacted(space: Workspace, session_id: str) -> None:
    _append(space, [_entry(space, session_id, "compacted", "")])


def note_opened(space: Workspace, records: Sequence[Record]) -> None:
    """A tool's call does not say which conversation it is in."""
    _append(space, [_entry(space, None, _OPENED, one.id, project=one.project) for one in records])


def openings(space: Workspace) -> list[LogEntry]:
    return space.store.read_log(LogFilter(space.name, "activity", "", role=_OPENED), _LATEST_OPENINGS)


class Heard:
    """What one conversation has before it: all since its briefing, or since it was compacted."""

    def __init__(self, space: Workspace, session_id: str | None) -> None:
        where = LogFilter(space.name, "activity", thread_of_session(session_id or ""))
        entries = space.store.read_log(where) if session_id else []
        starts = [at for at, entry in enumerate(entries) if entry.role in ("briefing", "compacted")]
        entries = entries[max(starts, default=0) :]
        self.lost_its_briefing = bool(entries) and entries[0].role == "compacted"
        self.was_briefed = bool(entries) and entries[0].role == "briefing"
        self.named = {entry.cause_by for entry in entries if entry.cause_by}
        self.whole = {entry.cause_by for entry in entries if entry.role == "whole"}
        if entries:
            self.whole |= {entry.cause_by for entry in openings(space) if entry.at >= entries[0].at}
            self.named |= self.whole


def report(space: Workspace, since: datetime) -> Activity:
    entries = [
        entry
        for entry in space.store.read_log(LogFilter(space.name, "activity"))
        if entry.at >= since and (not space.project or entry.data.get("project") == space.project.name)
    ]
    sessions = {entry.data["session_id"] for entry in entries if entry.data.get("session_id")}
    ids = {entry.cause_by for entry in entries} | set(map(digest_id, sessions))
    titles = {record.id: title_of(record) for record in space.store.find(space.readable(ids=list(ids)))}
    conversations: dict[str, ConversationActivity] = {}
    telling: dict[str, tuple[ConversationActivity, Occasion]] = {}  # The latest, by its thread.
    days = Counter[date]()
    for entry in entries:
        if entry.role in get_args(Occasion):
            occasion: Occasion = entry.role  # type: ignore[assignment]
            held = conversations.setdefault(entry.topic or entry.id, _conversation(entry, titles))
            held.tokens += entry.data.get("tokens", 0)
            days[entry.at.astimezone(space.engine.zone).date()] += entry.data.get("tokens", 0)
            telling[entry.topic] = held, occasion
        elif entry.role in get_args(Form) and entry.cause_by in titles and entry.topic in telling:
            held, occasion = telling[entry.topic]
            told = {"id": entry.cause_by, "title": titles[entry.cause_by], "form": entry.role}
            held.told.append(Told.model_validate(told | {"occasion": occasion, "at": entry.at}))
    opened = Counter(
        entry.cause_by for entry in entries if entry.role == _OPENED and entry.cause_by in titles
    )
    return Activity(
        since=since,
        tokens=sum(one.tokens for one in conversations.values()),
        days=dict(days),
        conversations=list(conversations.values())[::-1],
        opened=[Opened(id=key, title=titles[key], times=times) for key, times in opened.most_common()],
    )


def _conversation(entry: LogEntry, titles: dict[str, str]) -> ConversationActivity:
    key = digest_id(entry.data.get("session_id") or "")
    return ConversationActivity(
        id=key if key in titles else None,
        title=titles.get(key),
        at=entry.at,
        **{name: entry.data.get(name) for name in ("session_id", "project", "client")},
    )


def _entry(
    space: Workspace,
    session_id: str | None,
    role: Occasion | Form | Literal["compacted", "opened"],
    memory_id: str,
    /,
    **data: object,
) -> LogEntry:
    data["project"] = data.get("project") or (space.project and space.project.name)
    return LogEntry(
        workspace=space.name,
        log="activity",
        topic=thread_of_session(session_id) if session_id else "",
        role=role,
        cause_by=memory_id,
        data={name: value for name, value in data.items() if value is not None},
    )


def _append(space: Workspace, entries: Sequence[LogEntry]) -> None:
    """A busy or a full store must not cost the agent its notes."""
    if space.read_only or not entries:
        return
    everything = LogFilter(space.name, "activity")
    with suppress(StoreError), space.writing(index=False, wait_briefly=True):
        space.store.append(entries)
        note_offered(space, [entry.cause_by for entry in entries if entry.role == "suggestion"])
        if entries[0].role == "briefing" and space.store.count_log(everything) > _KEPT + _SLACK:
            space.store.trim_log(everything, _KEPT)
