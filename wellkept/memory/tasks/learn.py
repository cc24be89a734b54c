"""From a run to stored lessons."""

from collections.abc import Sequence

from wellkept.memory.assist import Assistant
from wellkept.memory.tasks import assisted, drafts, shelf, talk
from wellkept.memory.tasks.contrast import where_they_parted
from wellkept.memory.tasks.course import Course, course_of
from wellkept.memory.tasks.drafts import LONGEST, Draft
from wellkept.memory.tasks.run import Run
from wellkept.memory.text.chunks import shorten
from wellkept.memory.text.credentials import Masker
from wellkept.memory.tool_use.log import as_kept, log_calls
from wellkept.memory.workspace import Workspace
from wellkept.models.records import Record, fingerprint
from wellkept.models.tasks import outcome_of

_CLEARLY_BETTER = 0.3


def learn(
    space: Workspace, run: Run, score: float | None, own: Sequence[Draft], warnings: list[str]
) -> list[Record]:
    """The run's lessons and its tool calls are stored together, or not at all."""
    cue, opening = talk.when_to_use(run), talk.opening(run)
    drawn = list(drafts.from_errors(run))
    near: list[shelf.Neighbour] = []
    explained: Record | None = None
    if cue and score is not None and (run.calls or run.said_by("assistant")):
        course = course_of(run, score)
        near = shelf.neighbours(space, opening)
        contrast, explained = _contrast(course, cue, shelf.runs_of_the_task(course, near))
        lesson = drafts.from_course(run, course, cue, shelf.a_success_like_it(near))
        lesson = None if contrast and outcome_of(score) == "failure" else lesson
        local = [draft for draft in (lesson, contrast) if draft]
        drawn += assisted.lessons(Assistant(space, warnings), run, course, local) or local
    calls = [as_kept(space, call, Masker(False)) for call in run.calls]  # The run is masked already.
    weight = 1.0 if score is None else score
    with space.writing():
        stored = [shelf.shelve(space, draft, weight, opening if run.task else "") for draft in own]
        for draft in drawn:
            draft.content = shorten(draft.content, LONGEST)
            best = max([course.score for course in draft.courses], default=weight)
            stored.append(shelf.shelve(space, draft, best, opening, near))
            if explained and draft.source == "contrast":
                shelf.retire_warning(space, explained, stored[-1])
        log_calls(space, calls, {})
    return list({record.id: record for record in stored}.values())


def _contrast(
    course: Course, cue: str, earlier: Sequence[tuple[Course, Record]]
) -> tuple[Draft | None, Record | None]:
    """Against the run whose score is furthest from this one's. With it, the worse run's own lesson."""
    for other, record in sorted(earlier, key=lambda pair: -abs(pair[0].score - course.score)):
        worse, better = sorted((course, other), key=lambda one: one.score)
        if better.score - worse.score >= _CLEARLY_BETTER - 1e-9 and (
            text := where_they_parted(better, worse)
        ):
            parted = sorted(
                {s.tool for s in better.steps if s.acts} ^ {s.tool for s in worse.steps if s.acts}
            )
            key = fingerprint("contrast", *better.shape, *(parted or [text]))
            draft = Draft(cue, text, "failure", "contrast", key, courses=[better, worse])
            return draft, record if worse is other else None
    return None, None
