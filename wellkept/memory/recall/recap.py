"""What was said, noted or learnt in a stretch of time, for a question that names nothing else."""

from collections.abc import Sequence

from wellkept.language.chunks import shorten
from wellkept.memory.recall.candidates import LONGEST_WHOLE, Candidate
from wellkept.memory.recall.query import Query
from wellkept.models.enums import MemoryKind, MemoryType


def digests(query: Query) -> list[Candidate]:
    return dated(query, [MemoryKind.MESSAGE], [MemoryType.SUMMARY])


def dated(
    query: Query, kinds: Sequence[MemoryKind], types: Sequence[MemoryType] | None = None
) -> list[Candidate]:
    first, last = query.period or (query.since, query.until)
    since = max(filter(None, (first, query.since)), default=None)
    until = min(filter(None, (last, query.until)), default=None)
    where = query.where(kinds, since=since, until=until, types=types)
    return [
        Candidate(record, shorten(record.body, LONGEST_WHOLE), is_excerpt=len(record.body) > LONGEST_WHOLE)
        for record in query.space.store.find(where, query.top_k)
    ]
