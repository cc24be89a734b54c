"""Looking through a store, for a person."""

from typing import Any

from wellkept.memory.facade.reading import Reading
from wellkept.memory.recall import pipeline
from wellkept.memory.recall.matches import Matches
from wellkept.models.arguments import Count, KindLike, Name, Query, TopK, checked
from wellkept.models.entries import MemoryEntry, Page
from wellkept.models.enums import LISTED_KINDS, MemoryKind, MemoryState


class Browsing(Reading):
    @checked
    def browse(
        self,
        query: Query | None = None,
        *,
        kind: KindLike | None = None,
        state: MemoryState | None = None,
        tag: Name | None = None,
        limit: TopK = 50,
        offset: Count = 0,
    ) -> Page:
        """This workspace's own memories in any state, for a person to browse. Messages only by `kind`."""
        kinds = [MemoryKind(kind)] if kind else LISTED_KINDS
        conditions: dict[str, Any] = {"states": [state] if state else None, "tags": [tag] if tag else ()}
        asked = self._with(also_read=())._query(query or "", min(offset + limit + 1, 1000))
        if query:
            found = pipeline.run(asked, [Matches(kinds, conditions=conditions)])
            records = [candidate.record for candidate in found[offset:]]
        else:
            records = asked.space.store.find(asked.where(kinds, **conditions), limit + 1, offset)
        entries = [MemoryEntry.of(record) for record in records[:limit]]
        return Page(memories=entries, more=len(records) > limit, warnings=asked.warnings)
