"""Looking through a store, for a person."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Annotated, Any, TextIO

from wellkept.language.chunks import shorten
from wellkept.memory.answers import journal
from wellkept.memory.answers.consolidate import duplicates, merge
from wellkept.memory.commits.records import made_in, maker_of
from wellkept.memory.core import export
from wellkept.memory.facade.views import Part
from wellkept.memory.facts import evidence
from wellkept.memory.facts.conflicts import identical
from wellkept.memory.recall import query as reading
from wellkept.memory.recall.lookup import look_up
from wellkept.memory.transcripts import digest as digests
from wellkept.models import clock
from wellkept.models.arguments import (
    Count,
    KindLike,
    Name,
    Names,
    Query,
    TopK,
    When,
    checked,
    read_as,
)
from wellkept.models.decisions import LoggedDecision
from wellkept.models.entries import Excerpt, MemoryEntry, Page
from wellkept.models.enums import LISTED_KINDS, MemoryKind, MemoryState, MemoryType
from wellkept.models.errors import NotFoundError
from wellkept.models.records import Filter, Record

_MOST_WORDS, _LONGEST_WORD = 12, 100
_EXCERPT = 240  # Characters.
_MOST_RELATED, _LATEST_COMPARED = 30, 500


class Browsing(Part):
    @checked
    def browse(
        self,
        query: Query | None = None,
        *,
        kind: KindLike | None = None,
        state: MemoryState | None = None,
        tag: Name | None = None,
        pinned: bool | None = None,
        limit: TopK = 50,
        offset: Count = 0,
    ) -> Page:
        """This workspace's own memories in any state, the last changed first. Messages only by `kind`.

        With a query, those come first in which each of its words starts a word of the text or a tag. Those
        that are close in meaning follow.
        """
        warnings: list[str] = []
        where = self._filter(kind, state, tag, pinned)
        found, related = self._matching(query, where, warnings, limit + 1, offset)
        page = _page([*found, *related], limit, warnings)
        page.related = [one.id for one in page.memories[len(found) :]]
        if query and not offset:
            page.matching = len(found) if len(found) <= limit else self._count_with_words(query, where)
        return page

    @checked
    def export_matching(
        self,
        file: Annotated[TextIO, read_as(Any)],
        query: Query | None = None,
        *,
        kind: KindLike | None = None,
        state: MemoryState | None = None,
        tag: Name | None = None,
        markdown: bool = False,
    ) -> int:
        """As `export`, but only what `browse` lists for these filters. Returns how many memories."""
        found, related = self._matching(query, self._filter(kind, state, tag), [])
        return export.write_chosen(
            self._space.store, self._space.name, [*found, *related], file, markdown=markdown
        )

    @checked
    def conversations(
        self,
        query: Query | None = None,
        *,
        since: When | None = None,
        until: When | None = None,
        limit: TopK = 50,
        offset: Count = 0,
    ) -> Page:
        """The digest of each conversation, the latest first. A query is looked for in the messages too."""
        warnings: list[str] = []
        present = clock.present(None, self._space.engine.zone)
        messages = self._filter(MemoryKind.MESSAGE, MemoryState.ACTIVE)
        wanted = replace(
            messages,
            types=[MemoryType.SUMMARY],
            since=clock.parse_stretch(since, present)[0] if since else None,
            until=clock.parse_stretch(until, present)[1] if until else None,
        )
        worded = sorted(self._with_words(query, messages), key=lambda one: one.position or 0) if query else []
        said = worded or (self._related(query, messages, warnings) if query else [])
        if query:
            wanted = replace(wanted, threads=list({one.thread for one in said if one.thread}))
        found = sorted(self._space.store.find(wanted), key=lambda digest: digest.at, reverse=True)[offset:]
        page = _page(found, limit, warnings)
        first = {one.thread: one for one in reversed(said) if not one.is_digest}
        for digest in found[:limit]:
            if query and (message := first.get(digest.thread)):
                page.found_by[digest.id] = Excerpt(id=message.id, text=_excerpt(message.body, query))
        page.related = [one.id for one in page.memories if query and not worded]
        return page

    @checked
    def digest(self, memory_id: Name) -> dict[str, list[str]]:
        """The items of a conversation's digest, by their labels. Empty for any other memory."""
        if not (record := self._space.get(memory_id)):
            raise NotFoundError(memory_id)
        if not (record.is_digest and (digest := record.said.digest)):
            return {}
        return (
            digests.parts_of(digest) if digests.as_text(digest) == record.body else {"Edited": [record.body]}
        )

    @checked
    def conversation(self, memory_id: Name, *, limit: TopK = 50, offset: Count = 0) -> Page:
        """The messages, in their order, of the conversation that a digest, a message or a fact comes from."""
        space = self._space
        if not (record := space.get(memory_id)):
            raise NotFoundError(memory_id)
        threads = [record.thread] if record.thread else []
        found = space.store.find(space.beside(record, kinds=[MemoryKind.MESSAGE], threads=threads))
        said = [one for one in found if not one.said.digest and one.state is not MemoryState.SUPERSEDED]
        return _page(sorted(said, key=lambda one: one.position or 0)[offset:], limit, [])

    @checked
    def around(self, memory_id: Name, turns: TopK = 2) -> list[MemoryEntry]:
        """The messages before and after a message, or a fact's message, in their order.

        For a digest, the last.
        """
        if not (record := self._space.get(memory_id)):
            raise NotFoundError(memory_id)
        if not record.thread or record.position is None:
            return []
        digest = record.said.digest if record.kind is MemoryKind.MESSAGE else None
        middle = digest.messages if digest else record.position
        positions = [(record.thread, at) for at in range(max(0, middle - turns), middle + turns + 1)]
        found = self._space.store.find(
            self._space.beside(record, kinds=[MemoryKind.MESSAGE], positions=positions)
        )
        return [
            MemoryEntry.of(one)
            for one in sorted(found, key=lambda one: one.position or 0)
            if one.id != record.id
        ]

    @checked
    def made_with(self, memory_id: Name) -> list[MemoryEntry]:
        """The commits that a conversation made, or the conversation that made a commit."""
        if not (record := self._space.get(memory_id)):
            raise NotFoundError(memory_id)
        if record.kind is MemoryKind.COMMIT:
            return [MemoryEntry.of(maker)] if (maker := maker_of(self._space, record)) else []
        return [MemoryEntry.of(one) for one in made_in(self._space, record)] if record.is_digest else []

    @checked
    def sources(self, memory_id: Name) -> list[str]:
        """The messages that a fact was drawn from, or its own words where those were not kept."""
        if not (record := self._space.get(memory_id)):
            raise NotFoundError(memory_id)
        return evidence.sources(self._space, record)

    @checked
    def duplicates(self, limit: Count = 10) -> list[list[MemoryEntry]]:
        """Identical facts, and what `consolidate` would merge, among the latest.

        A group's newest is first.
        """
        space = self._space
        groups = islice(
            chain(identical(space, _LATEST_COMPARED), duplicates(space, among=_LATEST_COMPARED)), limit
        )
        return [[MemoryEntry.of(record) for record in group] for group in groups]

    @checked
    def merge(self, memory_ids: Names[Name]) -> MemoryEntry:
        """Merge answers into the first. It keeps the others' tags, and every reason not to replay them."""
        return MemoryEntry.of(merge(self._space, memory_ids))

    @checked
    def decisions(
        self, limit: Count = 50, offset: Count = 0, *, erased_with: Names[Name] | None = None
    ) -> list[LoggedDecision]:
        """What `resolve` has lately decided, the newest first.

        `erased_with` takes the ids of memories, and keeps the decisions that forgetting them would erase.
        """
        space = self._space
        if erased_with is None:
            return journal.recent(space, limit, offset)
        return journal.erased_with(space, space.store.find(space.own(ids=erased_with)))[offset:][:limit]

    def _filter(
        self, kind: str | None, state: MemoryState | None, tag: str | None = None, pinned: bool | None = None
    ) -> Filter:
        return replace(self._space, also_read=()).visible(
            kinds=[MemoryKind(kind)] if kind else LISTED_KINDS,
            states=[state] if state else None,
            tags=[tag] if tag else (),
            pinned=pinned,
        )

    def _matching(
        self, query: str | None, where: Filter, warnings: list[str], limit: int | None = None, offset: int = 0
    ) -> tuple[list[Record], list[Record]]:
        """Those that have its words, and those that are only close in meaning."""
        store = self._space.store
        if not query:
            return store.find(where, limit, offset), []
        worded = replace(where, word_starts=_words(query))
        found = store.find(worded, limit, offset)
        if len(found) == limit:
            return found, []
        passed = offset - self._count_with_words(query, where) if offset and not found else 0
        related = self._related(query, where, warnings)
        listed = {one.id for one in store.find(replace(worded, ids=[one.id for one in related]))}
        return found, [one for one in related if one.id not in listed][passed:]

    def _count_with_words(self, query: str, where: Filter) -> int:
        return sum(
            group.records for group in self._space.store.tally(replace(where, word_starts=_words(query)))
        )

    def _with_words(self, query: str, where: Filter) -> list[Record]:
        return self._space.store.find(replace(where, word_starts=_words(query)))

    def _related(self, query: str, where: Filter, warnings: list[str]) -> list[Record]:
        asked = reading.Query(replace(self._space, also_read=()), query, _MOST_RELATED)
        found = look_up(asked, where)
        warnings += asked.warnings
        return [candidate.record for candidate in found]


def _words(query: str) -> list[str]:
    """A tag is shown as #name, and may be typed so."""
    words = query.replace("\0", " ").split()[:_MOST_WORDS]
    return [(word.removeprefix("#") or word)[:_LONGEST_WORD] for word in words]


def _excerpt(text: str, query: str) -> str:
    """From a little before the first of its words."""
    word = re.search("|".join(rf"(?<!\w){re.escape(one)}" for one in _words(query)), text, re.IGNORECASE)
    start = max(0, word.start() - _EXCERPT // 4) if word else 0
    return "…" * (start > 0) + shorten(" ".join(text[start : start + 4 * _EXCERPT].split()), _EXCERPT)


def _page(records: Sequence[Record], limit: int, warnings: list[str]) -> Page:
    entries = [MemoryEntry.of(record) for record in records[:limit]]
    return Page(memories=entries, more=len(records) > limit, warnings=warnings)
