"""The pipeline. Each scorer gathers and ranks its own kinds; their lists are then merged and cut."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice

from wellkept.memory.recall.candidates import Candidate, Scorer
from wellkept.memory.recall.query import Query
from wellkept.models.enums import MemoryKind

_SHARE_OF_THE_BEST = 0.5  # Another kind's result must come this close to earn its tokens.


def run(query: Query, scorers: Sequence[Scorer]) -> list[Candidate]:
    rankings = [ranking for scorer in scorers if (ranking := scorer.rank(query))]
    merged = _without_repeats(_merge(rankings)) if len(scorers) > 1 else rankings[0] if rankings else []
    query.warnings[:] = dict.fromkeys(query.warnings)
    return list(islice(merged, query.top_k))


def _merge(rankings: Sequence[list[Candidate]]) -> Iterator[Candidate]:
    """By relevance, but each kind keeps its order: a later fact stays ahead of the one that it outdates."""
    scored = [list(zip(_best_to_come(ranking), ranking, strict=True)) for ranking in rankings]
    scored.sort(key=lambda ranking: -ranking[0][0])
    floor = _SHARE_OF_THE_BEST * min(1.0, scored[0][0][0]) if scored else 0
    scored[1:] = [[pair for pair in ranking if pair[0] >= floor] for ranking in scored[1:]]
    return (candidate for _, candidate in heapq.merge(*scored, key=lambda pair: -pair[0]))


def _best_to_come(ranking: list[Candidate]) -> list[float]:
    return list(accumulate((candidate.relevance for candidate in reversed(ranking)), max))[::-1]


def _without_repeats(candidates: Iterable[Candidate]) -> Iterator[Candidate]:
    seen: set[object] = set()
    sources: set[object] = set()  # The turns that the facts so far were drawn from.
    for candidate in candidates:
        record = candidate.record
        # "Yes." answers many questions, but a sentence says the same under any of them.
        text = " ".join(record.details.in_context(candidate.text).casefold().rstrip(". ").split())
        key = (text, record.project, record.speaker, record.cue if len(text) < 20 else "")
        turn = (record.workspace, record.thread, record.position)
        if key in seen or (record.kind is MemoryKind.MESSAGE and turn in sources):
            continue
        seen.add(key)
        if record.thread:
            sources.add(turn)
        yield candidate
