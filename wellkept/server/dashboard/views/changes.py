"""Adding a memory, and changing or forgetting several."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Literal

from wellkept.memory.facade import Memory
from wellkept.models import clock
from wellkept.models.arguments import Commands, Name, Names, Query, Tags, Text, Time
from wellkept.models.entries import MemoryEntry
from wellkept.models.enums import MemoryKind, MemoryScope, MemoryState
from wellkept.models.errors import ChangedError, InvalidInputError, NotFoundError
from wellkept.server.dashboard.views.cards import cards
from wellkept.tools.definition import Reply, tool


@tool("adds", takes_project=True)
def add(
    memory: Memory,
    response: Text,
    kind: Literal["project", "personal", "answer"] = "personal",
    query: Query | None = None,
    tags: Tags | None = None,
    pinned: bool | None = None,
) -> Reply:
    began = clock.now()
    if kind == "answer":
        if not query:
            raise InvalidInputError("query: an answer needs its question.")
        scope = MemoryScope.PROJECT if memory.project.name else MemoryScope.USER
        entry = memory.remember(query, response, tags=tags, scope=scope)
        added, warnings = [entry.id], entry.warnings
        rivals = (old for old in memory.history(entry.id) if old.superseded_by == entry.id)
        retired = [old.id for old in rivals if old.updated_at >= began and not old.is_expired]
    else:
        part = memory.project if kind == "project" else memory.in_project("*").personal
        recorded = part.record([response], pinned=pinned)
        added, retired = ([fact.id for fact in facts] for facts in (recorded.memories, recorded.superseded))
        for memory_id in added if tags else ():
            _retag(memory, memory_id, tags or [], [])
        doubt = ["It may conflict with another memory. Review shows the pair."] if recorded.conflicts else []
        warnings = recorded.warnings + doubt
    is_new = any(entry.created_at >= began for entry in filter(None, map(memory.get, added)))
    return _changed(memory, added, retired, warnings) | {"is_new": is_new}


@tool("changes")
def update(
    memory: Memory,
    memory_id: Name,
    seen: Time,
    query: Query | None = None,
    response: Text | None = None,
    title: Name | None = None,
    tags: Tags | None = None,
    avoid: Commands | None = None,
    pinned: bool | None = None,
    requires_verification: bool | None = None,
    state: MemoryState | None = None,
    replaces: Name | None = None,
    coexists_with: Name | None = None,
) -> Reply:
    """A page may have been open for long, so each change comes with the `updated_at` that was `seen`."""
    entry = memory.update(
        memory_id,
        query=query,
        response=response,
        title=title,
        tags=tags,
        avoid=avoid,
        pinned=pinned,
        requires_verification=requires_verification,
        state=state,
        replaces=replaces,
        coexists_with=coexists_with,
        unchanged_since=seen,
    )
    return _changed(memory, [entry.id], [one.id for one in entry.retired], entry.warnings)


@tool("changes")
def report_wrong(memory: Memory, memory_id: Name, query: Query, seen: Time) -> Reply:
    memory.report_outcome([memory_id], False, query=query, unchanged_since=seen)
    return {}


@tool("changes")
def merge(memory: Memory, memory_ids: Names[Name], seen: Time) -> Reply:
    """Into the first."""
    kept, *others = _as_seen(memory, memory_ids, seen)
    if kept.kind is MemoryKind.ANSWER:
        memory.browsing.merge(memory_ids)
    for other in others if kept.kind is not MemoryKind.ANSWER else ():
        memory.update(kept.id, replaces=other.id, pinned=other.pinned or None, avoid=other.avoid or None)
    return _changed(memory, memory_ids, [], [])


@tool("changes")
def change_several(
    memory: Memory,
    memory_ids: Names[Name],
    seen: Time,
    state: MemoryState | None = None,
    add_tags: Tags | None = None,
    remove_tags: Tags | None = None,
) -> Reply:
    retired, warnings = [], []
    for shown in _as_seen(memory, memory_ids, seen):
        if add_tags or remove_tags:
            _retag(memory, shown.id, add_tags or [], remove_tags or [])
        if state:
            entry = memory.update(shown.id, state=state)
            retired += [one.id for one in entry.retired]
            warnings += entry.warnings
    return _changed(memory, memory_ids, retired, warnings)


@tool("reads")
def what_would_go(memory: Memory, memory_ids: Names[Name] | None = None, about: Name | None = None) -> Reply:
    preview = memory.in_project("*").forget_memories(memory_ids, about=about, dry_run=True)
    return preview.model_dump(include={"changes", "code", "remains"}) | {"count": len(preview.memory_ids)}


@tool("destroys")
def forget(
    memory: Memory,
    code: Name,
    memory_ids: Names[Name] | None = None,
    about: Name | None = None,
    spare: Names[Name] | None = None,
) -> Reply:
    memory.require_writable()
    forget = partial(memory.in_project("*").forget_memories, memory_ids, about=about)
    # The server's latest preview may be another tab's.
    if forget(dry_run=True).code != code or (erasure := forget(dry_run=False, spare=spare)).dry_run:
        raise InvalidInputError("Nothing was erased, as the list that you saw is out of date. Try again.")
    return {"count": len(erasure.memory_ids), "remains": erasure.remains}


def _as_seen(memory: Memory, memory_ids: Sequence[str], seen: datetime) -> list[MemoryEntry]:
    memory.require_writable()
    entries = []
    for memory_id in memory_ids:
        if not (entry := memory.get(memory_id)):
            raise NotFoundError(memory_id)
        if entry.updated_at.timestamp() > seen.timestamp():
            raise ChangedError
        entries.append(entry)
    return entries


def _changed(memory: Memory, changed: Sequence[str], retired: Sequence[str], warnings: list[str]) -> Reply:
    """With the memories as they are now, which an Undo has to name."""
    now, gone = (cards(memory, filter(None, map(memory.get, ids)), 300) for ids in (changed, retired))
    return {"changed": now, "retired": gone, "warnings": list(dict.fromkeys(warnings))}


def _retag(memory: Memory, memory_id: str, added: list[str], removed: list[str]) -> None:
    if entry := memory.get(memory_id):
        tags = [tag for tag in dict.fromkeys([*entry.tags, *added]) if tag not in removed]
        if tags != entry.tags:
            memory.update(memory_id, tags=tags)
