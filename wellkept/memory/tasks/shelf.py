"""Storing lessons once each, and finding the earlier runs of a task."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from wellkept.memory import history
from wellkept.memory.identity import identify
from wellkept.memory.tasks.course import Course
from wellkept.memory.tasks.drafts import Draft
from wellkept.memory.text.terms import terms
from wellkept.memory.workspace import Workspace
from wellkept.models import clock
from wellkept.models.enums import MemoryKind, MemoryState, MemoryType
from wellkept.models.records import ACTIVE, Record
from wellkept.models.tasks import outcome_of

_NEAREST = 20
_MOST_OPENINGS, _MOST_COURSES = 12, 4
_ALIKE, _VERY_ALIKE = 0.7, 0.8  # Cosines between two tasks' openings.
_SAME, _SAME_WITH_IDS = 0.92, 0.6
_SAME_TOPICS = 0.45  # The share of the user's words that two runs of one task have in common.


class Neighbour(NamedTuple):
    record: Record
    likeness: float
    courses: list[Course]


def neighbours(space: Workspace, opening: str) -> list[Neighbour]:
    """The lessons of the tasks most like this one. Outside a transaction."""
    where = space.own(kinds=[MemoryKind.TASK], states=ACTIVE)
    hits = space.search(opening, where, _NEAREST, [], for_write=True)
    return [
        Neighbour(
            record,
            _overlap(opening, hit.passage) if hit.similarity is None else hit.similarity,
            [*map(Course.model_validate, record.details.get("courses", ()))],
        )
        for hit, record in space.load(hits)
    ]


def runs_of_the_task(course: Course, near: Sequence[Neighbour]) -> list[tuple[Course, Record]]:
    """Earlier runs, the most alike first, each with the lesson that holds it.

    A name that the caller gave the task settles it. A shared id does not: one customer has many requests.
    """

    def same(other: Course, likeness: float) -> bool:
        if course.task and other.task:
            return course.task == other.task
        if _shared(course.topics, other.topics) < _SAME_TOPICS:
            return False
        if course.marks and other.marks:
            return bool(set(course.marks) & set(other.marks)) and likeness >= _SAME_WITH_IDS
        return likeness >= _SAME and _overlap(course.opening, other.opening) >= 0.5

    found = [
        (other, record) for record, likeness, courses in near for other in courses if same(other, likeness)
    ]
    return sorted(found, key=lambda pair: -_shared(course.topics, pair[0].topics))


def runs_in(near: Sequence[Neighbour]) -> list[Course]:
    return [course for one in near for course in one.courses]


def a_success_like_it(near: Sequence[Neighbour]) -> Course | None:
    alike = runs_in([one for one in near if one.likeness >= _VERY_ALIKE])
    return next((course for course in alike if outcome_of(course.score) == "success"), None)


def shelve(
    space: Workspace, draft: Draft, score: float, opening: str, near: Sequence[Neighbour] = ()
) -> Record:
    """Inside a transaction. Returns the record that holds the lesson, which may be an earlier one."""
    new = identify(
        space.new(kind=MemoryKind.TASK, type=MemoryType.WORKFLOW, cue=draft.when_to_use, body=draft.content)
    )
    if draft.any_task:
        new.fingerprint = draft.key
    # A lesson that was archived stays so, however often it is seen again.
    states = [*ACTIVE, MemoryState.ARCHIVED] if draft.source != "agent" else ACTIVE
    alike = [
        r.id for r, likeness, _ in near if likeness >= _ALIKE and r.details.get("key") == draft.key != ""
    ]
    alike = [draft.repeats] if draft.repeats else alike
    known = space.store.find(space.own(fingerprints=[new.fingerprint], states=states)) or space.store.find(
        space.own(ids=alike[:1], states=ACTIVE)
    )
    record = known[0] if known else new
    details, indexed = record.details, (record.body, record.details.get("openings"))
    support = details.get("support", 1) if known else 0
    if not known or draft.rank > details.get("rank", 0):
        record.cue, record.body = draft.when_to_use, draft.content
        details |= {"source": draft.source, "key": draft.key, "rank": draft.rank}
    details["support"], record.at = support + 1, clock.now()
    details["score"] = round((details.get("score", score) * support + score) / (support + 1), 4)
    details["outcome"] = draft.outcome
    if opening:
        details["openings"] = list(dict.fromkeys([opening, *details.get("openings", ())]))[:_MOST_OPENINGS]
    if draft.courses:
        courses = [course.model_dump(mode="json") for course in draft.courses]
        kept = [course for course in details.get("courses", ()) if course not in courses]
        details["courses"] = (courses + kept)[:_MOST_COURSES]
    return space.save(record, index=not known or indexed != (record.body, details.get("openings")))


def retire_warnings(space: Workspace, same_task: Sequence[tuple[Course, Record]], contrast: Record) -> None:
    """Inside a transaction. Knowing where a run went wrong replaces knowing only that it did."""
    explained = Counter(record.id for _, record in same_task)
    for record in space.store.find(space.own(ids=list(explained), states=ACTIVE)):
        if _is_bare_warning(record) and explained[record.id] >= record.details["support"]:
            history.supersede(space, record, contrast, "merged")


def _is_bare_warning(record: Record) -> bool:
    return record.details.get("source") in ("steps", "chat") and record.details.get("outcome") == "failure"


def _overlap(one: str, other: str) -> float:
    return _shared(terms(one), terms(other))


def _shared(one: Sequence[str], other: Sequence[str]) -> float:
    ours, theirs = set(one), set(other)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)
