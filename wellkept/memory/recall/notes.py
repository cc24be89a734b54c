"""Project notes. A task seldom names the note that it needs, so a trained map moves it towards them."""

from collections.abc import Callable
from dataclasses import dataclass

from wellkept.inference.task_map import note_score, task_map
from wellkept.memory.core.workspace import is_relevant
from wellkept.memory.recall.candidates import Candidate
from wellkept.memory.recall.linked import follow_links
from wellkept.memory.recall.query import Query
from wellkept.memory.recall.timeline import STATES, Timeline, latest_figures_first
from wellkept.models.enums import MemoryKind
from wellkept.models.records import Filter, Hit
from wellkept.store.protocol import Vector

_SPARE = 10
_PLAINLY_CLOSE = 0.45  # A score that needs no second thought, however many notes there are.
_FLOOR = 0.27  # Cosine, for another embedder than the default, which has no trained gate.
_SHARE_OF_THE_BEST = 0.35
_STATED = 0.1  # Somebody wrote it down on purpose, so it goes before a message that fits as well.


@dataclass(frozen=True)
class Notes:
    def rank(self, query: Query) -> list[Candidate]:
        where = query.where([MemoryKind.PROJECT], states=STATES)
        move = _towards_notes if query.space.engine.has_default_embedder else None
        hits = query.gather(where, query.top_k + _SPARE, move=move)
        for hit in hits:
            hit.score = (
                hit.keyword if hit.similarity is None else note_score(hit.similarity, hit.keyword, hit.exact)
            )
        hits.sort(key=lambda hit: (hit.score, hit.at), reverse=True)
        if not hits or not _any_matters(query, where, hits, move):
            return []
        hits = [hit for hit in hits if hit.score >= _SHARE_OF_THE_BEST * min(hits[0].score, 1)]
        timeline, strengths = Timeline(query), {hit.id: hit.strength for hit in hits}
        found: dict[str, Candidate] = {}
        for hit, record in query.load(hits[: query.top_k + _SPARE]):
            for candidate in timeline.candidates(hit, record, strengths):
                candidate.relevance += _STATED
                found.setdefault(candidate.record.id, candidate)
        ranked = latest_figures_first(list(found.values()), query)
        return follow_links(query, ranked, MemoryKind.PROJECT, move)[: query.top_k]


def _towards_notes(vector: Vector) -> Vector:
    return task_map().towards_notes(vector)


def _any_matters(
    query: Query, where: Filter, hits: list[Hit], move: Callable[[Vector], Vector] | None
) -> bool:
    if hits[0].score >= _PLAINLY_CLOSE:
        return True
    embedder = move and hits[0].similarity is not None and query.space.engine.embedder.get()
    if not embedder:
        return any(is_relevant(hit, _FLOOR) for hit in hits)
    notes = sum(group.records for group in query.space.store.tally(where))
    return task_map().any_note_matters(embedder.embed(query.text), [hit.score for hit in hits], notes)
