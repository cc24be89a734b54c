"""What an LLM adds to task memory: lessons that explain, a second look at them, and advice for one task."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BaseModel, Field

from wellkept.language.arguments import as_text
from wellkept.language.chunks import shorten
from wellkept.memory.core.assist import Assistant, require_grounded
from wellkept.memory.tasks.drafts import LONGEST, Draft
from wellkept.models.outlines import RunOutline
from wellkept.models.records import fingerprint
from wellkept.models.runs import Run
from wellkept.models.tasks import Lesson, outcome_of

_EXTRACT = """You study a run of an AI agent, scored from 0 (failed) to 1 (perfect). Write up to three
lessons that would help an agent with a similar task: what to do again, or what to avoid and what to do
instead. `findings` were drawn from this run and earlier ones by rule, and are true. `when_to_use` describes
the task in one sentence. `content` has at most 100 words. Say only what the run shows, and leave out names,
ids, dates and amounts. If the run teaches nothing, give no lessons."""
_VALIDATE = """You check lessons that were drawn from a run of an AI agent. List in `sound` the numbers of
those that the run supports, that can be acted on, and that would hold for another user."""
_ADVISE = """An AI agent is about to start on `task`. List in `order` the numbers of the lessons that bear
on it, the most useful first. In `advice`, merge those into at most 150 words for this task. Keep failures
as warnings, and add nothing of your own."""
_MOST_EVENTS = 60


class Written(BaseModel):
    when_to_use: Annotated[str, Field(min_length=10, max_length=300)]
    content: Annotated[str, Field(min_length=20, max_length=LONGEST)]


class Extracted(BaseModel):
    lessons: Annotated[list[Written], Field(max_length=3)]


class Validated(BaseModel):
    sound: list[int]


class Advised(BaseModel):
    order: list[int]
    advice: Annotated[str, Field(max_length=1500)]


def lessons(assistant: Assistant, run: Run, outline: RunOutline, local: Sequence[Draft]) -> list[Draft]:
    """Empty if the local lessons should stand."""
    if not assistant.available:
        return []
    data = {
        "task": run.task,
        "score": outline.score,
        "run": _events(run),
        "findings": [d.content for d in local],
    }

    def check(reply: Extracted) -> None:
        for lesson in reply.lessons:
            require_grounded(f"{lesson.when_to_use} {lesson.content}", as_text(data))

    if not (reply := assistant.ask("draw lessons", _EXTRACT, data, Extracted, check)) or not reply.lessons:
        return []
    numbered = [{"number": number, **lesson.model_dump()} for number, lesson in enumerate(reply.lessons)]
    verdict = assistant.ask("check its lessons", _VALIDATE, data | {"lessons": numbered}, Validated)
    general, outcome = run.generaliser.text, outcome_of(outline.score)
    keys = [fingerprint("llm", outcome, *outline.shape, str(number)) for number in range(len(reply.lessons))]
    return [
        Draft(
            general(lesson.when_to_use), general(lesson.content), outcome, "llm", keys[number], 0, [outline]
        )
        for number, lesson in enumerate(reply.lessons)
        if verdict and number in verdict.sound
    ]


def advise(assistant: Assistant, task: str, found: Sequence[Lesson]) -> tuple[list[Lesson], str]:
    """The lessons that bear on the task, reordered, and their gist. As they were, if the LLM fails."""
    listed = [
        {"number": n, "when": one.when_to_use[:500], "lesson": one.content[:1500], "outcome": one.outcome}
        for n, one in enumerate(found)
    ]
    data = {"task": shorten(task, 4000), "lessons": listed}

    def check(reply: Advised) -> None:
        if not set(reply.order) <= set(range(len(found))):
            raise ValueError("it named a lesson that does not exist")
        if not reply.order:
            raise ValueError("it chose no lesson")
        require_grounded(reply.advice, as_text(data))

    reply = assistant.ask("rerank lessons", _ADVISE, data, Advised, check) if found else None
    if not reply:
        return list(found), ""
    return [found[number] for number in dict.fromkeys(reply.order)], reply.advice.strip()


def _events(run: Run) -> list[dict[str, Any]]:
    turns = [((turn.calls_before, 0), {turn.role: shorten(turn.text, 600)}) for turn in run.turns]
    calls = [
        ((at, 1), {"tool": c.tool_name, "input": as_text(c.input)[:400], "output": as_text(c.output)[:400]})
        for at, c in enumerate(run.calls)
    ]
    events = [event for _, event in sorted(turns + calls, key=lambda pair: pair[0])]
    half = _MOST_EVENTS // 2
    return events if len(events) <= _MOST_EVENTS else [*events[:half], {"omitted": "…"}, *events[-half:]]
