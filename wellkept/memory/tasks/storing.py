"""Storing lessons once each, and finding the earlier runs of a task."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from wellkept.language.terms import terms
from wellkept.memory.core import history
from wellkept.memory.core.identity import identify
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects.registry import register
from wellkept.memory.tasks.drafts import Draft
from wellkept.memory.tool_use.cures.lookup import label_of
from wellkept.models import clock
from wellkept.models.enums import MemoryKind, MemoryState, MemoryType
from wellkept.models.links import Relation
from wellkept.models.outlines import RunOutline
from wellkept.models.records import ACTIVE, Record
from wellkept.models.tasks import outcome_of

_NEAREST = 20
_MOST_OPENINGS, _MOST_OUTLINES = 12, 4
_ALIKE, _VERY_ALIKE = 0.7, 0.8  # Cosines between two tasks' openings.
_SAME, _SAME_WITH_IDS = 0.92, 0.6
_SAME_TOPICS = 0.45  # The share of the user's words that two runs of one task have in common.


class NearLesson(NamedTuple):
    record: Record
    likeness: float
    outlines: list[RunOutline]


def neighbours(space: Workspace, opening: str) -> list[NearLesson]:
    """The lessons of the tasks most like this one. Outside a transaction."""
    where = space.own(kinds=[MemoryKind.TASK], states=ACTIVE, projects=[space.named_project])
    hits = space.search(opening, where, _NEAREST, [], for_write=True)
    return [
        NearLesson(
            record,
            _overlap(opening, hit.passage) if hit.similarity is None else hit.similarity,
            record.lesson.outlines,
        )
        for hit, record in space.load(hits)
    ]


def runs_of_the_task(outline: RunOutline, near: Sequence[NearLesson]) -> list[tuple[RunOutline, Record]]:
    """Earlier runs, the most alike first, each with the lesson that holds it.

    A name that the caller gave the task settles it. A shared id does not: one customer has many requests.
    """

    def same(other: RunOutline, likeness: float) -> bool:
        if outline.task and other.task:
            return outline.task == other.task
        if _shared(outline.topics, other.topics) < _SAME_TOPICS:
            return False
        if outline.marks and other.marks:
            return bool(set(outline.marks) & set(other.marks)) and likeness >= _SAME_WITH_IDS
        return likeness >= _SAME and _overlap(outline.opening, other.opening) >= 0.5

    found = [
        (other, record) for record, likeness, outlines in near for other in outlines if same(other, likeness)
    ]
    return sorted(found, key=lambda pair: -_shared(outline.topics, pair[0].topics))


def a_success_like_it(near: Sequence[NearLesson]) -> RunOutline | None:
    alike = (outline for one in near if one.likeness >= _VERY_ALIKE for outline in one.outlines)
    return next((outline for outline in alike if outcome_of(outline.score) == "success"), None)


def store_lesson(
    space: Workspace, draft: Draft, score: float, opening: str, near: Sequence[NearLesson] = ()
) -> Record:
    """Inside a transaction. Returns the record that holds the lesson, which may be an earlier one."""
    new = identify(
        space.new(kind=MemoryKind.TASK, type=MemoryType.WORKFLOW, cue=draft.when_to_use, body=draft.content)
    )
    new.project = register(space, only_if_named=True)
    if draft.any_task:
        new.fingerprint = draft.key
    # A lesson that was archived stays so, however often it is seen again.
    states = [*ACTIVE, MemoryState.ARCHIVED] if draft.source != "agent" else ACTIVE
    alike = [r.id for r, likeness, _ in near if likeness >= _ALIKE and r.lesson.key == draft.key != ""]
    alike = [draft.repeats] if draft.repeats else alike
    known = space.twins(new, states) or space.store.find(space.own(ids=alike[:1], states=ACTIVE))
    record = known[0] if known else new
    lesson, indexed = record.lesson, (record.body, record.lesson.openings)
    support = lesson.support if known else 0
    if not known or draft.rank > lesson.rank:
        record.cue, record.body = draft.when_to_use, draft.content
        lesson.source, lesson.key, lesson.rank = draft.source, draft.key, draft.rank
    if draft.cures:
        record.link(Relation.CURES, label_of(draft.cures))
    mean = score if lesson.score is None else lesson.score
    lesson.score = round((mean * support + score) / (support + 1), 4)
    lesson.support, lesson.outcome, record.at = support + 1, draft.outcome, clock.now()
    if opening:
        lesson.openings = list(dict.fromkeys([opening, *lesson.openings]))[:_MOST_OPENINGS]
    kept = [outline for outline in lesson.outlines if outline not in draft.outlines]
    lesson.outlines = [*draft.outlines, *kept][:_MOST_OUTLINES]
    return space.save(record, index=not known or indexed != (record.body, lesson.openings))


def retire_warnings(
    space: Workspace, same_task: Sequence[tuple[RunOutline, Record]], contrast: Record
) -> None:
    """Inside a transaction. Knowing where a run went wrong replaces knowing only that it did."""
    explained = Counter(record.id for _, record in same_task)
    for record in space.store.find(space.own(ids=list(explained), states=ACTIVE)):
        if _is_bare_warning(record) and explained[record.id] >= record.lesson.support:
            history.supersede(space, record, contrast, "merged")


def _is_bare_warning(record: Record) -> bool:
    return record.lesson.source in ("steps", "chat") and record.lesson.outcome == "failure"


def _overlap(one: str, other: str) -> float:
    return _shared(terms(one), terms(other))


def _shared(one: Sequence[str], other: Sequence[str]) -> float:
    ours, theirs = set(one), set(other)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)
