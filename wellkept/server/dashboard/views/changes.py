"""Adding a memory, and changing or forgetting several."""

from typing import Literal

from wellkept.language.chunks import shorten
from wellkept.memory.facade import Memory
from wellkept.models import limits
from wellkept.models.arguments import Name, Names, Query, Tags, Text
from wellkept.models.entries import Erasure
from wellkept.models.enums import MemoryScope, MemoryState
from wellkept.models.errors import InvalidInputError, NotFoundError
from wellkept.server.dashboard.views.cards import cards
from wellkept.tools.definition import Reply, tool

_MOST_SHOWN = 500


@tool("adds", takes_project=True)
def add(
    memory: Memory,
    response: Text,
    kind: Literal["project", "personal", "answer"] = "personal",
    query: Query | None = None,
    tags: Tags | None = None,
    pinned: bool | None = None,
) -> Reply:
    if kind == "answer":
        if not query:
            raise InvalidInputError("query: an answer needs its question.")
        scope = MemoryScope.PROJECT if memory.project.name else MemoryScope.USER
        entry = memory.remember(query, response, tags=tags, scope=scope)
        rivals = [old for old in memory.history(entry.id) if old.superseded_by == entry.id]
        retired = [{"id": old.id, "content": shorten(old.response, 300)} for old in rivals[-1:]]
        return {"retired": retired, "warnings": entry.warnings}
    part = memory.project if kind == "project" else memory.in_project("*").personal
    recorded = part.record([response], pinned=pinned)
    for fact in recorded.memories if tags else ():
        _retag(memory, fact.id, tags or [], [])
    retired = [{"id": old.id, "content": shorten(old.content, 300)} for old in recorded.superseded]
    doubt = ["It may conflict with another memory. Review shows the pair."] if recorded.conflicts else []
    return {"retired": retired, "warnings": recorded.warnings + doubt}


@tool("changes")
def change_several(
    memory: Memory,
    memory_ids: Names[Name],
    state: MemoryState | None = None,
    add_tags: Tags | None = None,
    remove_tags: Tags | None = None,
) -> Reply:
    memory.require_writable()
    if missing := next((one for one in memory_ids if not memory.get(one)), None):
        raise NotFoundError(missing)
    retired, warnings = [], []
    for memory_id in memory_ids:
        if add_tags or remove_tags:
            _retag(memory, memory_id, add_tags or [], remove_tags or [])
        if state:
            entry = memory.update(memory_id, state=state)
            retired += [one.model_dump() for one in entry.retired]
            warnings += entry.warnings
    return {"retired": retired, "warnings": list(dict.fromkeys(warnings))}


@tool("reads")
def what_would_go(memory: Memory, memory_ids: Names[Name] | None = None, about: Name | None = None) -> Reply:
    preview = _forget(memory, memory_ids, about, dry_run=True)
    decisions = (
        [] if about else memory.decisions(limits.BATCH, erased_with=preview.memory_ids[: limits.BATCH])
    )
    return preview.model_dump(include={"log_entries", "remains"}) | {
        "count": len(preview.memory_ids),
        "memories": cards(memory, preview.memories[:_MOST_SHOWN], 200),
        "decisions": [shorten(decision.query, 200) for decision in decisions],
    }


@tool("destroys")
def forget(memory: Memory, memory_ids: Names[Name] | None = None, about: Name | None = None) -> Reply:
    memory.require_writable()
    erasure = _forget(memory, memory_ids, about, dry_run=False)
    if erasure.dry_run:
        raise InvalidInputError("Nothing was erased, as the list that you saw is out of date. Try again.")
    return {"count": len(erasure.memory_ids), "remains": erasure.remains}


def _forget(memory: Memory, memory_ids: list[str] | None, about: str | None, *, dry_run: bool) -> Erasure:
    return memory.in_project("*").forget_memories(memory_ids, about=about, dry_run=dry_run)


def _retag(memory: Memory, memory_id: str, added: list[str], removed: list[str]) -> None:
    if entry := memory.get(memory_id):
        tags = [tag for tag in dict.fromkeys([*entry.tags, *added]) if tag not in removed]
        if tags != entry.tags:
            memory.update(memory_id, tags=tags)
