"""Recalling every kind at once: which scorers take part, and how close their results must be."""

from collections.abc import Sequence
from dataclasses import dataclass

from wellkept.memory.recall import pipeline
from wellkept.memory.recall.candidates import Candidate, Scorer
from wellkept.memory.recall.cures import Cures
from wellkept.memory.recall.intent import Intent
from wellkept.memory.recall.lessons import Lessons
from wellkept.memory.recall.matches import AnswersAsContext, Guidelines
from wellkept.memory.recall.notes import Notes
from wellkept.memory.recall.query import Query
from wellkept.memory.recall.recap import Recap
from wellkept.memory.recall.statements import Statements
from wellkept.models.enums import MemoryKind, MemoryType


@dataclass(frozen=True)
class Floors:
    """Cosines. Each kind's texts lie at their own distance from a query that has nothing to do with them."""

    fact: float
    message: float
    document: float
    lesson: float
    answer: float
    guideline: float
    with_replies: bool  # Whether what the assistant said may come back.


ASKED = Floors(
    fact=0.18, message=0.36, document=0.3, lesson=0.33, answer=0.5, guideline=0.45, with_replies=True
)
# For notes that are put before every prompt, whether or not anybody wanted them.
UNASKED = Floors(
    fact=0.18, message=0.45, document=0.55, lesson=0.38, answer=0.55, guideline=0.55, with_replies=False
)
_IN_A_PROJECT = 0.07  # Added to the floor of facts: a request about code seldom touches the user's life.
_SAID = (MemoryKind.PERSONAL, MemoryKind.MESSAGE)


def everything(query: Query, kinds: Sequence[MemoryKind], floors: Floors) -> list[Candidate]:
    cures = Cures().rank(query) if MemoryKind.TASK in kinds else []
    cured = {candidate.record.id for candidate in cures}
    others = [one for one in _by_relevance(query, kinds, floors) if one.record.id not in cured]
    return [*cures, *others][: query.top_k]


def _by_relevance(query: Query, kinds: Sequence[MemoryKind], floors: Floors) -> list[Candidate]:
    if query.intent is Intent.NOTHING:
        return []
    said = [kind for kind in _SAID if kind in kinds]
    fact_floor = floors.fact + _IN_A_PROJECT if query.space.project else floors.fact
    scorers: list[Scorer] = []
    if said:
        scorers.append(
            Statements(
                said, fact_floor, floors.message, floors.document, floors.with_replies, with_links=True
            )
        )
    if query.intent is Intent.RECAP:
        others = [kind for kind in kinds if kind not in (*_SAID, MemoryKind.TOOL)]
        if MemoryKind.MESSAGE in kinds and (
            digests := Recap([MemoryKind.MESSAGE], [MemoryType.SUMMARY], 0.6)
        ).rank(query):
            scorers = [
                digests,
                Recap([kind for kind in said if kind is MemoryKind.PERSONAL]),
            ]  # They sum it up.
        return pipeline.run(query, [*scorers, Recap(others)])
    by_kind: dict[MemoryKind, Scorer] = {
        MemoryKind.PROJECT: Notes(),
        MemoryKind.ANSWER: AnswersAsContext(floors.answer),
        MemoryKind.TASK: Lessons(floors.lesson),
        MemoryKind.TOOL: Guidelines(floors.guideline),
    }
    return pipeline.run(query, scorers + [scorer for kind, scorer in by_kind.items() if kind in kinds])
