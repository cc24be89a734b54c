"""What was noted, learnt or answered in a stretch of time, for a question that names nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass

from wellkept.language.chunks import shorten
from wellkept.memory.recall.candidates import LONGEST_WHOLE, Candidate
from wellkept.memory.recall.query import Query
from wellkept.models.enums import MemoryKind, MemoryType

IN_TIME = 0.3  # The relevance of what has only its date to show for it.


@dataclass(frozen=True)
class Recap:
    kinds: Sequence[MemoryKind]
    types: Sequence[MemoryType] | None = None
    relevance: float = IN_TIME

    def rank(self, query: Query) -> list[Candidate]:
        first, last = query.period or (query.since, query.until)
        since = max(filter(None, (first, query.since)), default=None)
        until = min(filter(None, (last, query.until)), default=None)
        where = query.where(self.kinds, since=since, until=until, types=self.types)
        records = query.space.store.find(where, query.top_k)
        return [
            Candidate(
                record,
                shorten(record.body, LONGEST_WHOLE),
                self.relevance,
                is_excerpt=len(record.body) > LONGEST_WHOLE,
            )
            for record in records
        ]
