"""From a run to stored lessons."""

from collections.abc import Sequence

from wellkept.language.arguments import as_text
from wellkept.language.chunks import shorten
from wellkept.language.credentials import Masker
from wellkept.memory.core.assist import Assistant
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.tasks import assisted, calls, cues, drafts, storing
from wellkept.memory.tasks.coding import works_on_code
from wellkept.memory.tasks.contrast import where_they_parted
from wellkept.memory.tasks.drafts import LONGEST, Draft
from wellkept.memory.tasks.outline import outline_of
from wellkept.memory.tool_use import upkeep
from wellkept.memory.tool_use.commands import commands_of
from wellkept.memory.tool_use.identity import key_of
from wellkept.memory.tool_use.intake import as_kept, succeeded
from wellkept.models.outlines import RunOutline
from wellkept.models.records import ACTIVE, Record, fingerprint
from wellkept.models.runs import Run
from wellkept.models.tasks import outcome_of

_CLEARLY_BETTER = 0.3


def learn(
    space: Workspace, run: Run, score: float | None, own: Sequence[Draft], warnings: list[str]
) -> list[Record]:
    """The run's lessons and its tool calls are stored together, or not at all."""
    for call in run.calls:
        call.success = succeeded(call)
    on_code = works_on_code(run)
    cue, opening = cues.when_to_use(run), cues.opening(run)
    drawn = [] if on_code else list(drafts.from_errors(run, score))
    near: list[storing.NearLesson] = []
    earlier: list[tuple[RunOutline, Record]] = []
    assistant = Assistant(space, warnings)
    has_steps = bool(run.calls or run.said_by("assistant")) and (assistant.available or not on_code)
    if cue and score is not None and has_steps:
        near = storing.neighbours(space, opening)
        outline = outline_of(run, score, cue, opening)
        earlier = storing.runs_of_the_task(outline, near)
        contrast = _contrast(outline, earlier)
        lesson = drafts.from_outline(run, outline, storing.a_success_like_it(near))
        if contrast and outcome_of(score) == "failure":
            lesson = None
        elif lesson and outline.steps and not lesson.any_task:
            lesson.repeats = _same_ending(outline, earlier)
        local = [draft for draft in (lesson, contrast) if draft and not on_code]
        drawn += assisted.lessons(assistant, run, outline, local) or local
    batch, logged = _calls_of(space, run, on_code=on_code), calls.Stored()
    weight = 1.0 if score is None else score
    with space.writing():
        stored = [storing.store_lesson(space, draft, weight, opening if run.task else "") for draft in own]
        for draft in drawn:
            draft.content = shorten(draft.content, LONGEST)
            best = max([outline.score for outline in draft.outlines], default=weight)
            stored.append(storing.store_lesson(space, draft, best, opening, near))
            if draft.source == "contrast":
                storing.retire_warnings(space, earlier, stored[-1])
        calls.store(space, batch, logged)
    upkeep.catch_up(space, logged.guidelines)
    stored += space.store.find(space.own(ids=[record.id for record in logged.lessons], states=ACTIVE))[::-1]
    return list({record.id: record for record in stored}.values())


def _calls_of(space: Workspace, run: Run, *, on_code: bool) -> calls.Batch:
    # A run that is given again is the same session, so its calls and cures are counted once.
    session = fingerprint(
        run.task, as_text([run.turns, [(c.tool_name, c.input, c.output) for c in run.calls]])
    )
    named = (
        c.model_copy(update={"session_id": session, "call_id": str(at)}) for at, c in enumerate(run.calls)
    )
    kept = [as_kept(space, call, Masker(False)) for call in named]  # The run is masked already.
    keyed = {key_of(call): call for call in kept}
    batch = calls.prepare(space, session, keyed, keyed)
    if not on_code:  # The errors of its other tools have given lessons of their own.
        batch.findings = {key: one for key, one in batch.findings.items() if commands_of(keyed[one.calls[0]])}
    return batch


def _contrast(outline: RunOutline, earlier: Sequence[tuple[RunOutline, Record]]) -> Draft | None:
    """Against the most alike run that did clearly better or worse."""
    for other, _ in earlier:
        worse, better = sorted((outline, other), key=lambda one: one.score)
        if better.score - worse.score >= _CLEARLY_BETTER - 1e-9 and (
            draft := where_they_parted(better, worse)
        ):
            return draft
    return None


def _same_ending(outline: RunOutline, earlier: Sequence[tuple[RunOutline, Record]]) -> str:
    """The lesson from a run of this task that ended as this one did, by whichever way it got there."""

    def ending(one: RunOutline) -> tuple[object, ...]:
        outcome = outcome_of(one.score)
        return outcome, one.main_act if outcome == "failure" else one.effects

    same = (r.id for other, r in earlier if r.lesson.source == "steps" and ending(other) == ending(outline))
    return next(same, "")
