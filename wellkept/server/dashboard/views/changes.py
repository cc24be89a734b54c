"""Adding a memory, and changing or forgetting several."""

from functools import partial
from typing import Literal

from wellkept.language.chunks import shorten
from wellkept.memory.facade import Memory
from wellkept.models.arguments import Name, Names, Query, Tags, Text
from wellkept.models.enums import MemoryScope, MemoryState
from wellkept.models.errors import InvalidInputError, NotFoundError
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


def _retag(memory: Memory, memory_id: str, added: list[str], removed: list[str]) -> None:
    if entry := memory.get(memory_id):
        tags = [tag for tag in dict.fromkeys([*entry.tags, *added]) if tag not in removed]
        if tags != entry.tags:
            memory.update(memory_id, tags=tags)
