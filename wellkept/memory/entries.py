"""The operations that apply to memories of every kind."""

import builtins
from collections import Counter
from typing import Any

from wellkept.language.chunks import PASSAGE_CHARACTERS, around
from wellkept.memory.core import editing, evidence, history
from wellkept.memory.core.threads import in_thread
from wellkept.memory.core.workspace import Workspace, is_relevant
from wellkept.models.arguments import (
    Count,
    KindLike,
    Kinds,
    Metadata,
    Name,
    Names,
    Query,
    ScopeLike,
    Scopes,
    Share,
    Tags,
    Text,
    TimeLike,
    TopK,
    TtlLike,
    TypeLike,
    checked,
)
from wellkept.models.clock import in_zone, parse_ttl
from wellkept.models.entries import Feedback, Forgotten, Found, MemoryEntry, SearchResults
from wellkept.models.enums import MemoryKind, MemoryState
from wellkept.models.errors import NotFoundError
from wellkept.models.records import ACTIVE, Filter, Hit

_SEARCH_FLOOR = 0.25


class Entries:
    _space: Workspace

    @checked
    def get(self, memory_id: Name) -> MemoryEntry | None:
        """The memory in any state, or None."""
        record = self._space.get(memory_id)
        return MemoryEntry.of(record) if record else None

    @checked
    def history(self, memory_id: Name) -> builtins.list[MemoryEntry]:
        """The memory's other versions: what it replaced and what replaced it, oldest first."""
        if not (record := self._space.get(memory_id)):
            raise NotFoundError(memory_id)
        earlier, later = history.predecessors(self._space, record), history.successors(self._space, record)
        return [MemoryEntry.of(version) for version in [*reversed(earlier), *later]]

    @checked
    def list(
        self,
        limit: Count = 100,
        offset: Count = 0,
        *,
        scope: Scopes | None = None,
        include_archived: bool = False,
        type: TypeLike | None = None,
        kind: KindLike | None = None,
    ) -> builtins.list[MemoryEntry]:
        """The most recently changed first. `include_archived` adds superseded memories too."""
        where = self._listing(scope, include_archived, type, kind)
        return [MemoryEntry.of(record) for record in self._space.store.find(where, limit, offset)]

    def list_memories(self, limit: int = 100, offset: int = 0) -> builtins.list[MemoryEntry]:
        return self.list(limit, offset)

    @checked
    def count(
        self,
        *,
        scope: Scopes | None = None,
        include_archived: bool = False,
        type: TypeLike | None = None,
        kind: KindLike | None = None,
    ) -> int:
        """How many memories `list` would go through."""
        where = self._listing(scope, include_archived, type, kind)
        return sum(group.records for group in self._space.store.tally(where))

    @checked
    def search(
        self,
        query: Query,
        *,
        kinds: Kinds | None = None,
        tags: Tags | None = None,
        since: TimeLike | None = None,
        until: TimeLike | None = None,
        top_k: TopK = 10,
    ) -> SearchResults:
        """Active memories by meaning and keywords. A result has all of `tags`. Strangers are left out."""
        space, zone = self._space, self._space.engine.zone
        last = in_zone(until, zone) if until else None
        if last and last == last.replace(hour=0, minute=0, second=0, microsecond=0):  # A date means all day.
            last = last.replace(hour=23, minute=59, second=59, microsecond=999_999)
        first = in_zone(since, zone) if since else None
        where = space.readable(kinds=kinds or None, states=ACTIVE, tags=tags or (), since=first, until=last)
        results = SearchResults(memories=[])
        hits = space.search(query, where, max(30, top_k), results.warnings)
        places: dict[object, Hit] = {}  # A fact and its message take one place.
        for hit in hits:
            if is_relevant(hit, _SEARCH_FLOOR):
                places.setdefault((hit.thread, hit.position) if hit.position is not None else hit.id, hit)
        for hit, record in space.load([*places.values()][:top_k]):
            stale = [fact for fact in evidence.stated_in(space, record) if fact.current_state not in ACTIVE]
            record.body = evidence.text_without(record, stale)
            if not record.body:
                continue
            long = len(record.body) > 3 * PASSAGE_CHARACTERS
            results.memories.append(
                Found(
                    id=record.id,
                    kind=record.kind,
                    workspace=record.workspace,
                    query=record.cue,
                    content=around(hit.passage, record.details.get("content", ""), record.body)
                    if long
                    else record.body,
                    is_excerpt=long,
                    tags=record.tags,
                    at=record.at,
                    score=round(hit.score, 4),
                )
            )
        return results

    @checked
    def update(
        self,
        memory_id: Name,
        *,
        query: Query | None = None,
        response: Text | None = None,
        type: TypeLike | None = None,
        scope: ScopeLike | None = None,
        tags: Tags | None = None,
        confidence: Share | None = None,
        requires_verification: bool | None = None,
        ttl: TtlLike | None = None,
        metadata: Metadata | None = None,
        state: MemoryState | None = None,
        replaces: Name | None = None,
        coexists_with: Name | None = None,
    ) -> MemoryEntry:
        """Change the fields that are given, all or none of them. Earlier text is kept as history.

        `state="active"` undoes an archive, an expiry, a merge or a supersession. `replaces` and
        `coexists_with` name another memory and settle a conflict with it.
        """
        space, masker = self._space, self._space.masker()
        query, response = (text and masker.text(text) for text in (query and query.strip(), response))
        tags, metadata = masker.json(tags), masker.json(metadata)
        lifetime = None if ttl is None else parse_ttl(ttl)
        with space.writing():
            record = space.get_own(memory_id)
            editing.edit_text(space, record, query, response)
            if state or replaces:
                editing.set_state(space, record, state or MemoryState.ACTIVE)
            fields = {"type": type, "scope": scope, "tags": tags, "confidence": confidence}
            editing.set_fields(record, lifetime, requires_verification, metadata=metadata, **fields)
            if coexists_with:
                editing.coexist(space, record, coexists_with)
            space.save(record, index=bool(query or response) or tags is not None)
            if replaces:
                history.replace(space, replaces, record)
            history.retire_rivals(space, record)
        return MemoryEntry.of(record, masker.warnings)

    def archive(self, memory_id: str) -> MemoryEntry | None:
        """Keep the memory but leave it out of every search. None if there is no such memory."""
        return self._set_state(memory_id, MemoryState.ARCHIVED)

    def unarchive(self, memory_id: str) -> MemoryEntry | None:
        return self._set_state(memory_id, MemoryState.ACTIVE)

    @checked
    def erase(self, memory_id: Name) -> Forgotten:
        """Remove the memory and its earlier versions from the file, its indexes and its log, for good."""
        return editing.forget(self._space, [memory_id])

    def forget(self, memory_id: str) -> bool:
        """As `erase`, but says only whether there was such a memory."""
        try:
            return bool(self.erase(memory_id).erased)
        except NotFoundError:
            return False

    @checked
    def report_outcome(
        self, memory_ids: Names[Name], helpful: bool, *, query: Query | None = None
    ) -> builtins.list[Feedback]:
        """Move confidence up or down. With `query`, an unhelpful answer never replays for it again."""
        return editing.rate(self._space, memory_ids, helpful, query)

    @checked
    def cleanup(self, *, delete: bool = False) -> dict[str, int]:
        """Count the expired memories, or erase them. Expiry itself needs no clean-up."""
        space = self._space
        expired = space.own(states=[MemoryState.EXPIRED])
        if not delete:
            return {"expired": sum(group.records for group in space.store.tally(expired)), "deleted": 0}
        with space.writing():
            ids = [record.id for record in space.store.find(expired)]
            editing.delete(space, ids, ["edited"])  # What they replaced has not expired.
        space.store.scrub()
        return {"expired": 0, "deleted": len(ids)}

    def stats(self) -> dict[str, Any]:
        """Counts for this workspace: `total`, `by_state`, `by_type`, `by_kind`, `total_access_count`."""
        groups = self._space.store.tally(self._space.own())
        counts: dict[str, Counter[str]] = {"state": Counter(), "type": Counter(), "kind": Counter()}
        for group in groups:
            for field, counter in counts.items():
                counter[getattr(group, field).value] += group.records
        return {
            "total": sum(group.records for group in groups),
            **{f"by_{field}": dict(counter) for field, counter in counts.items()},
            "total_access_count": sum(group.accesses for group in groups),
        }

    aget = in_thread(get)
    alist = in_thread(list)
    asearch = in_thread(search)
    aupdate = in_thread(update)
    aarchive = in_thread(archive)
    aunarchive = in_thread(unarchive)
    aforget = in_thread(forget)
    areport_outcome = in_thread(report_outcome)
    acleanup = in_thread(cleanup)
    astats = in_thread(stats)

    def _listing(self, scopes: Scopes | None, inactive: bool, type: str | None, kind: str | None) -> Filter:
        return self._space.readable(
            kinds=[kind] if kind else [kind for kind in MemoryKind if kind is not MemoryKind.MESSAGE],
            states=[*ACTIVE, MemoryState.ARCHIVED, MemoryState.SUPERSEDED] if inactive else ACTIVE,
            scopes=scopes or None,
            types=[type] if type else None,
        )

    def _set_state(self, memory_id: str, state: MemoryState) -> MemoryEntry | None:
        try:
            return self.update(memory_id, state=state)
        except NotFoundError:
            return None
