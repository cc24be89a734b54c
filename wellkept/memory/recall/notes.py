"""Project notes. A task seldom names the note that it needs, so one close note opens the way for the next."""

from dataclasses import dataclass

from wellkept.memory.core.workspace import is_relevant
from wellkept.memory.recall.candidates import Candidate
from wellkept.memory.recall.query import Query
from wellkept.memory.recall.timeline import STATES, Timeline, latest_figures_first
from wellkept.models.enums import MemoryKind
from wellkept.models.records import Hit

_SPARE = 10
_ANY_MATTERS = 0.33  # What the best note's relevance must reach.
_FLOOR = 0.12  # Cosine, for the rest.
_SHARE_OF_THE_BEST = 0.4
_STATED = 0.1  # Somebody wrote it down on purpose, so it goes before a message that fits as well.


@dataclass(frozen=True)
class Notes:
    def rank(self, query: Query) -> list[Candidate]:
        hits = query.gather(query.where([MemoryKind.PROJECT], states=STATES), query.top_k + _SPARE)
        hits = _worth_showing(hits)[: query.top_k + _SPARE]
        timeline, strengths = Timeline(query), {hit.id: hit.strength for hit in hits}
        found: dict[str, Candidate] = {}
        for hit, record in query.load(hits):
            for candidate in timeline.candidates(hit, record, strengths):
                candidate.relevance += _STATED
                found.setdefault(candidate.record.id, candidate)
        return latest_figures_first(list(found.values()), query)[: query.top_k]


def _worth_showing(hits: list[Hit]) -> list[Hit]:
    best = max((hit.relevance for hit in hits), default=0)
    if best < _ANY_MATTERS and any(hit.similarity is not None for hit in hits):
        return []
    return [
        hit for hit in hits if is_relevant(hit, _FLOOR) and hit.relevance >= _SHARE_OF_THE_BEST * min(best, 1)
    ]
