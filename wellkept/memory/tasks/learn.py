"""From a run to stored lessons."""

from collections.abc import Sequence

from wellkept.memory.assist import Assistant
from wellkept.memory.tasks import assisted, cues, drafts, shelf
from wellkept.memory.tasks.contrast import where_they_parted
from wellkept.memory.tasks.course import Course, course_of
from wellkept.memory.tasks.drafts import LONGEST, Draft
from wellkept.memory.tasks.run import Run
from wellkept.memory.text.chunks import shorten
from wellkept.memory.text.credentials import Masker
from wellkept.memory.tool_use.log import as_kept, log_calls
from wellkept.memory.workspace import Workspace
from wellkept.models.records import Record
from wellkept.models.tasks import outcome_of

_CLEARLY_BETTER = 0.3


def learn(
    space: Workspace, run: Run, score: float | None, own: Sequence[Draft], warnings: list[str]
) -> list[Record]:
    """The run's lessons and its tool calls are stored together, or not at all."""
    cue, opening = cues.when_to_use(run), cues.opening(run)
    drawn = list(drafts.from_errors(run, score))
    near: list[shelf.Neighbour] = []
    earlier: list[tuple[Course, Record]] = []
    if cue and score is not None and (run.calls or run.said_by("assistant")):
        near = shelf.neighbours(space, opening)
        course = course_of(run, score, cue, opening, space.engine.embedder.get())
        earlier = shelf.runs_of_the_task(course, near)
        contrast = _contrast(course, earlier)
        lesson = drafts.from_course(run, course, shelf.a_success_like_it(near), shelf.runs_in(near))
        if contrast and outcome_of(score) == "failure":
            lesson = None
        elif lesson and course.steps and not lesson.any_task:
            lesson.repeats = _same_ending(course, earlier)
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
            if draft.source == "contrast":
                shelf.retire_warnings(space, earlier, stored[-1])
        log_calls(space, calls, {})
    return list({record.id: record for record in stored}.values())


def _contrast(course: Course, earlier: Sequence[tuple[Course, Record]]) -> Draft | None:
    """Against the most alike run that did clearly better or worse."""
    for other, _ in earlier:
        worse, better = sorted((course, other), key=lambda one: one.score)
        if better.score - worse.score >= _CLEARLY_BETTER - 1e-9 and (
            draft := where_they_parted(better, worse)
        ):
            return draft
    return None


def _same_ending(course: Course, earlier: Sequence[tuple[Course, Record]]) -> str:
    """The lesson from a run of this task that ended as this one did, by whichever way it got there."""

    def ending(one: Course) -> tuple[object, ...]:
        outcome = outcome_of(one.score)
        return outcome, one.stuck_on, one.main_act if outcome == "failure" else one.effects

    same = (
        r.id for other, r in earlier if r.details.get("source") == "steps" and ending(other) == ending(course)
    )
    return next(same, "")
