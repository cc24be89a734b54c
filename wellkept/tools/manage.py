"""The tools that find, show, change and erase memories of any kind."""

from typing import Annotated, Any

from pydantic import WithJsonSchema

from wellkept.language.chunks import shorten
from wellkept.memory.facade import Memory
from wellkept.models.arguments import (
    Commands,
    Count,
    Kinds,
    Metadata,
    Name,
    Names,
    Query,
    Scopes,
    Share,
    Tags,
    Text,
    TopK,
    TtlLike,
    When,
    as_string,
)
from wellkept.models.enums import MemoryKind, MemoryScope, MemoryState, MemoryType
from wellkept.models.errors import NotFoundError
from wellkept.tools import replies
from wellkept.tools.definition import Reply, described, tool

_MOST_LISTED, _MOST_IDS = 200, 400
_SETTABLE_STATES = WithJsonSchema({"type": "string", "enum": ["active", "archived"]})


@tool("reads", takes_project=True)
def search_memories(
    memory: Memory,
    query: Query,
    kinds: Kinds | None = None,
    tags: Annotated[Tags | None, described("A result has all of them")] = None,
    since: When | None = None,
    until: When | None = None,
    top_k: TopK = 10,
) -> Reply:
    """Search memories of every kind by meaning and keywords, as when you need an id to edit or forget."""
    return replies.results(
        memory.search(query, kinds=kinds, tags=tags, since=since, until=until, top_k=top_k)
    )


@tool("reads", takes_project=True)
def list_memories(
    memory: Memory,
    limit: Count = 20,
    offset: Count = 0,
    scope: Scopes | None = None,
    include_archived: bool = False,
    kind: MemoryKind | None = None,
) -> Reply:
    """When asked what is stored, list memories, the latest first."""
    filters: dict[str, Any] = {"scope": scope, "include_archived": include_archived, "kind": kind}
    reply = replies.fit(
        replies.entry(entry, 500) | {"response_preview": entry.response[:200]}
        for entry in memory.list(min(limit, _MOST_LISTED), offset, **filters)
    )
    reply |= {"total_in_page": len(reply["memories"]), "total": memory.count(**filters)}
    if offset + reply["total_in_page"] < reply["total"]:
        reply["next_offset"] = offset + reply["total_in_page"]
    return reply


@tool("changes")
def update_memory(
    memory: Memory,
    memory_id: Name,
    query: Annotated[Query | None, described("The question, or when to use a lesson")] = None,
    response: Annotated[Text | None, described("The answer, or the text of a fact or lesson")] = None,
    title: Name | None = None,
    memory_type: MemoryType | None = None,
    scope: MemoryScope | None = None,
    tags: Tags | None = None,
    confidence: Share | None = None,
    requires_verification: bool | None = None,
    ttl: TtlLike | None = None,
    metadata_json: Annotated[Metadata | None, as_string] = None,
    state: Annotated[MemoryState | None, _SETTABLE_STATES] = None,
    replaces: Annotated[Name | None, described("Id of a memory that this one outdates")] = None,
    coexists_with: Annotated[Name | None, described("Id of a memory that is true as well")] = None,
    pinned: bool | None = None,
    avoid: Commands | None = None,
) -> Reply:
    """When a memory is wrong or two conflict, correct it. Earlier text stays as history.
    State active confirms a note, or undoes an archive, a merge or a supersession."""
    return replies.entry(
        memory.update(
            memory_id,
            query=query,
            response=response,
            title=title,
            type=memory_type,
            scope=scope,
            tags=tags,
            confidence=confidence,
            requires_verification=requires_verification,
            ttl=ttl,
            metadata=metadata_json,
            state=state,
            replaces=replaces,
            coexists_with=coexists_with,
            pinned=pinned,
            avoid=avoid,
        )
    )


@tool("changes")
def archive_memory(memory: Memory, memory_id: Name) -> Reply:
    """When a memory no longer applies, hide it from recall."""
    if not (entry := memory.archive(memory_id)):
        return {"error": str(NotFoundError(memory_id))}
    return {"archived": True, "memory": replies.entry(entry)}


@tool("destroys")
def forget_memory(memory: Memory, memory_id: Name) -> Reply:
    """When the user asks, erase a memory and its history for good."""
    try:
        return {"deleted": True, "memory_id": memory_id} | replies.plain(memory.erase(memory_id))
    except NotFoundError as error:
        return {"deleted": False, "memory_id": memory_id, "reason": str(error)}


@tool("destroys", takes_project=True)
def forget_memories(
    memory: Memory,
    memory_ids: Names[Name] | None = None,
    about: Annotated[Name | None, described("A subject, or any words")] = None,
    tags: Tags | None = None,
    kinds: Kinds | None = None,
    dry_run: bool | None = None,
    spare: Names[Name] | None = None,
) -> Reply:
    """When the user asks, erase all on a subject. Without ids it only shows what would go: ask the user, then
    repeat with dry_run false, and any ids to spare."""
    result = memory.forget_memories(
        memory_ids, about=about, tags=tags, kinds=kinds, dry_run=dry_run, spare=spare
    )
    shown = (
        replies.plain(one) | {"words": [shorten(word, 100) for word in one.words]}
        for one in (result.changes if result.dry_run else ())
    )
    reply = result.model_dump(include={"dry_run", "log_entries", "remains"})
    reply |= {"count": len(result.memory_ids), "memory_ids": result.memory_ids[:_MOST_IDS]}
    return reply | replies.fit(shown, "changes", replies.BUDGET // 2)


@tool("adds")
def report_outcome(
    memory: Memory,
    memory_ids: Names[Name],
    helpful: bool,
    query: Annotated[Query | None, described("The question as it was asked")] = None,
) -> Reply:
    """After using memories, say whether they helped.
    A helpful answer then replays for `query`; a wrong one never."""
    return replies.fit(map(replies.plain, memory.report_outcome(memory_ids, helpful, query=query)))


@tool("reads")
def memory_status(memory: Memory) -> Reply:
    """When results seem to be missing, see whether the store and the models are ready."""
    return replies.plain(memory.status())
