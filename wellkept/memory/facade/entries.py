"""The operations that apply to memories of every kind."""

import builtins
from collections import Counter
from datetime import datetime
from typing import Any

from wellkept.language.chunks import shorten
from wellkept.memory.checkout import sharing
from wellkept.memory.checkout.following import follow_checkout
from wellkept.memory.core import editing, history
from wellkept.memory.facade.threads import in_thread
from wellkept.memory.facade.views import Views
from wellkept.memory.facts import checks, storing, waiting
from wellkept.memory.facts.comparing import compare
from wellkept.memory.forgetting import erase as erasing
from wellkept.memory.projects.avoided import no_longer_avoided, set_avoid
from wellkept.memory.projects.registry import register
from wellkept.memory.transcripts.spooled import drain
from wellkept.models.arguments import (
    Commands,
    Count,
    KindLike,
    Metadata,
    Name,
    Names,
    Query,
    ScopeLike,
    Scopes,
    Share,
    Tags,
    Text,
    TtlLike,
    TypeLike,
    checked,
)
from wellkept.models.clock import parse_ttl
from wellkept.models.entries import Feedback, Forgotten, MemoryEntry, Retired
from wellkept.models.enums import FACT_KINDS, LISTED_KINDS, MemoryKind, MemoryScope, MemoryState
from wellkept.models.errors import InvalidInputError, NotFoundError
from wellkept.models.personal import Recorded
from wellkept.models.records import ACTIVE, Filter

_LISTED_STATES = (*ACTIVE, MemoryState.ARCHIVED, MemoryState.SUPERSEDED, MemoryState.SUGGESTED)
_RETIRED_TEXT = 300  # Characters.
_BOTH_HOLD = "What had replaced it is still current too: “{}”. Archive that if it is wrong."


class Entries(Views):
    @checked
    def get(self, memory_id: Name) -> MemoryEntry | None:
        """The memory in any state, or None."""
        follow_checkout(space := self._space)
        record = space.get(memory_id)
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
        """The most recently changed first. `include_archived` adds superseded ones and suggestions."""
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
        pinned: bool | None = None,
        title: Name | None = None,
        avoid: Commands | None = None,
        unchanged_since: datetime | None = None,
    ) -> MemoryEntry:
        """Change the fields that are given, all or none of them. Earlier text is kept as history.

        `state="active"` undoes an archive, an expiry, a merge or a supersession. `replaces` and
        `coexists_with` name another memory and settle a conflict with it. A new text, or `state="active"`,
        confirms a note against the files that it is tied to. A fact's new text is compared with the other
        facts, as a new fact is. The result's `retired` lists what the change has superseded. A note's
        title is dropped if the text is rewritten, or loses a word of the title, unless `title` comes too.

        `unchanged_since` is the `updated_at` that the caller saw. If this memory, or one that is named, has
        changed after that, the call is refused.
        """
        follow_checkout(space := self._space)
        masker, before = space.masker(), space.get_own(memory_id)
        response = response and masker.answer(query or before.cue, response)
        query = query and masker.text(query.strip())
        tags, metadata = masker.json(tags), masker.json(metadata)
        is_a_note = before.kind is MemoryKind.PROJECT
        if avoid is not None and not is_a_note:
            raise InvalidInputError("avoid: only a project note forbids commands.")
        confirms = is_a_note and (
            response or (state is MemoryState.ACTIVE and before.state is MemoryState.ACTIVE)
        )
        watched = checks.watched_now(space, before, response or before.body) if confirms else None
        lifetime = None if ttl is None else parse_ttl(ttl)
        with space.writing():
            if unchanged_since:
                editing.require_unchanged(space, [memory_id, replaces, coexists_with], unchanged_since)
            record = space.get_own(memory_id)
            was_suggested, earlier_text = record.is_suggestion, record.body
            was_active = record.state is MemoryState.ACTIVE
            successors = history.successors(space, record)[-1:]
            editing.edit_text(space, record, query, response)
            if title:
                editing.set_title(record, masker.text(title))
            if state or (replaces and record.current_state is not MemoryState.ACTIVE):
                editing.set_state(record, state or MemoryState.ACTIVE)
            fields = {"type": type, "scope": scope, "tags": tags, "confidence": confidence}
            editing.set_fields(record, lifetime, requires_verification, metadata=metadata, **fields)
            if pinned is not None:
                if record.kind not in FACT_KINDS:
                    raise InvalidInputError("pinned: only a project note or a personal fact can be pinned.")
                record.pinned = pinned
            if record.kind in FACT_KINDS and (response or state is MemoryState.ACTIVE):
                checks.confirm_files(space, record)
            if watched is not None:
                record.fact.watched = watched
            if avoid is not None:
                set_avoid(record, masker.json(list(avoid)))
            if record.kind is MemoryKind.ANSWER and scope is MemoryScope.PROJECT:
                record.project = record.project or register(space)
            if coexists_with:
                editing.coexist(space, record, coexists_with)
            space.save(record, index=bool(query or response or title) or tags is not None)
            replaced = history.replace(space, replaces, record) if replaces else None
            rivals = history.retire_rivals(space, record)
            holds = record.kind in FACT_KINDS and record.state is MemoryState.ACTIVE
            if holds and (not was_active or record.body != earlier_text):
                rivals += storing.merge_twins(space, record)
            if is_news := holds and (was_suggested or record.body != earlier_text):
                waiting.add(space, waiting.FACTS, [record], claim=True)
        read = Recorded(warnings=masker.warnings)
        if record.state is MemoryState.ACTIVE and not coexists_with:
            both = space.store.find(space.own(ids=[one.id for one in successors], states=ACTIVE))
            read.warnings += [_BOTH_HOLD.format(shorten(one.body, _RETIRED_TEXT)) for one in both]
        if is_a_note:
            read.warnings += no_longer_avoided(record, [replaced] if replaced else [])
            read.warnings += sharing.write_back(space, record.project)
            read.warnings += sharing.not_here(space.get(record.id))
        if is_news:
            compare(space, [record], read, waiting.Shift.after_a_write(space))
            record = space.get(record.id) or record  # A later fact may have superseded it.
        retired = [(one.id, one.body) for one in (replaced, *rivals) if one]
        retired += [(one.id, one.content) for one in read.superseded]
        entry = MemoryEntry.of(record, read.warnings)
        entry.retired = [Retired(id=key, content=shorten(text, _RETIRED_TEXT)) for key, text in retired]
        return entry

    def archive(self, memory_id: str) -> MemoryEntry | None:
        """Keep the memory but leave it out of every search. None if there is no such memory."""
        return self._set_state(memory_id, MemoryState.ARCHIVED)

    def unarchive(self, memory_id: str) -> MemoryEntry | None:
        return self._set_state(memory_id, MemoryState.ACTIVE)

    @checked
    def erase(self, memory_id: Name) -> Forgotten:
        """Remove the memory and its earlier versions from the file, its indexes and its log, for good."""
        drain(self._base.engine)
        return erasing.forget(self._space, [memory_id])

    def forget(self, memory_id: str) -> bool:
        """As `erase`, but says only whether there was such a memory."""
        try:
            return bool(self.erase(memory_id).erased)
        except NotFoundError:
            return False

    @checked
    def report_outcome(
        self,
        memory_ids: Names[Name],
        helpful: bool,
        *,
        query: Query | None = None,
        unchanged_since: datetime | None = None,
    ) -> builtins.list[Feedback]:
        """Move confidence up or down. With `query`, an unhelpful answer never replays for it again."""
        return editing.rate(self._space, memory_ids, helpful, query, unchanged_since)

    @checked
    def cleanup(self, *, delete: bool = False) -> dict[str, int]:
        """Count the expired memories, or erase them. Expiry itself needs no clean-up."""
        space = self._space
        expired = space.own(states=[MemoryState.EXPIRED])
        if not delete:
            return {"expired": sum(group.records for group in space.store.tally(expired)), "deleted": 0}
        with space.writing():
            ids = [record.id for record in space.store.find(expired)]
            erasing.delete(space, ids, ["edited"])  # What they replaced has not expired.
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
    aupdate = in_thread(update)
    aarchive = in_thread(archive)
    aunarchive = in_thread(unarchive)
    aforget = in_thread(forget)
    areport_outcome = in_thread(report_outcome)
    acleanup = in_thread(cleanup)
    astats = in_thread(stats)

    def _listing(self, scopes: Scopes | None, inactive: bool, type: str | None, kind: str | None) -> Filter:
        follow_checkout(space := self._space)
        return space.visible(
            kinds=[kind] if kind else LISTED_KINDS,
            states=_LISTED_STATES if inactive else ACTIVE,
            scopes=scopes or None,
            types=[type] if type else None,
        )

    def _set_state(self, memory_id: str, state: MemoryState) -> MemoryEntry | None:
        try:
            return self.update(memory_id, state=state)
        except NotFoundError:
            return None
