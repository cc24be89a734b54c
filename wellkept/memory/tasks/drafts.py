"""Lessons from one run, by its own evidence alone."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from wellkept.memory.tasks import chat
from wellkept.memory.tasks.course import Course
from wellkept.memory.tasks.run import Run
from wellkept.memory.tool_use.failures import changed, describe_cure, kind_of, setbacks
from wellkept.models.records import fingerprint
from wellkept.models.tasks import Outcome, Source, outcome_of

LONGEST = 900  # Characters of a lesson that is drawn from a run.
_MOST_ERRORS = 5


@dataclass
class Draft:
    when_to_use: str
    content: str
    outcome: Outcome
    source: Source
    key: str = ""  # Equal for drafts that teach the same, if their tasks are alike.
    rank: int = 0  # A draft of higher rank rewords the stored lesson with the same key.
    courses: list[Course] = field(default_factory=list)


def from_errors(run: Run) -> Iterator[Draft]:
    """These hold for the tool, whatever the task and however it ended."""
    found = {}
    for setback in setbacks(run.calls, run.particulars):
        tool, failed = setback.attempts[0].tool_name, setback.attempts[-1]
        lines = [f'{tool} failed with "{setback.kind}".']
        tried = [changed(*pair) for pair in pairwise(setback.attempts)]
        if setback.cure:
            after = f", after calling {' and '.join(setback.between[-2:])}" if setback.between else ""
            lines.append(f"It went through on {describe_cure(failed, setback.cure, run.particulars)}{after}.")
        else:
            lines.append("Rule that out before the call: the run never got past it.")
        if [] in tried:
            lines.append("Sending the same call again did not help.")
        key = fingerprint("error", tool, kind_of(setback.kind))
        if key not in found or setback.cure:
            rank = 2 * bool(setback.cure) + ([] in tried)
            found[key] = Draft(f"Before calling {tool}", " ".join(lines), "failure", "error", key, rank)
    yield from list(found.values())[:_MOST_ERRORS]


def from_course(run: Run, course: Course, cue: str) -> Draft | None:
    outcome = outcome_of(course.score)
    if not course.steps:
        content = _from_talk(run, course, outcome)
    else:
        content = _warning(course) if outcome == "failure" else _recipe(course, outcome)
    if not content:
        return None
    shape = [*course.tools, str(bool(course.rule))] if course.steps else [content]
    source: Source = "steps" if course.steps else "chat"
    return Draft(cue, content, outcome, source, fingerprint(outcome, *shape), courses=[course])


def _recipe(course: Course, outcome: Outcome) -> str:
    heading = "Steps that worked:" if outcome == "success" else "Steps that went part of the way:"
    ending = [f'The user was told: "{course.rule}"'] * bool(course.rule)
    if not any(step.acts for step in course.steps):
        ending.insert(0, "Looking things up was all it took: nothing was changed.")
    for wording in (str, lambda step: step.tool):  # With their arguments, if those fit.
        steps = [f"{number}. {wording(step)}" for number, step in enumerate(course.steps, 1)]
        if len(text := "\n".join([heading, *steps, *ending])) <= LONGEST:
            return text
    return "\n".join([f"{heading} {' → '.join(course.tools[:8])}, some of them repeated.", *ending])


def _warning(course: Course) -> str:
    lines = [f"A run that went {' → '.join(course.tools[:8])} scored {course.score:g}."]
    acts = [step for step in course.steps if step.acts]
    if course.stuck_on:
        lines.append(f"It stalled, asking again and again for the {course.stuck_on}. Look for another way.")
    elif course.acted_after_rule:
        lines.append(f'It went ahead with {course.acted_after_rule[0]} after saying: "{course.rule}"')
    elif course.rule:
        lines.append(f'Be sure of this before you say it, as that run did: "{course.rule}"')
    if not acts:
        lines.append("It only looked things up, and stopped without acting on the request.")
    elif chosen := [step.text for step in acts if step.text != step.tool]:
        lines.append(f"Check before you repeat {chosen[-1]}: being accepted did not make it right.")
    return "\n".join(lines + course.checklist)


def _from_talk(run: Run, course: Course, outcome: Outcome) -> str:
    if outcome == "failure" and course.stuck_on:
        return (
            f"A run stalled and scored {course.score:g}: it asked again and again for the {course.stuck_on}, "
            "and called no tool. Look for another way to get it."
        )
    solved, futile = chat.solution(run, succeeded=outcome != "failure" and not course.rule)
    lines = [f"What {'solved it' if outcome == 'success' else 'helped'}: {solved}"] * bool(
        solved and outcome != "failure"
    )
    lines += [f"Did not help: {advice}" for advice in futile]
    if course.rule and not lines and outcome == "failure":
        lines.append(
            f'A run scored {course.score:g} that called no tool and gave up, saying: "{course.rule}"'
        )
    elif course.rule and not lines:
        lines.append(f'No tool was needed. The user was told: "{course.rule}"')
    return "\n".join(lines)
