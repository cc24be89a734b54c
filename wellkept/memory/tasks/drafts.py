"""Lessons from one run, by its own evidence alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from wellkept.memory.tasks import chat
from wellkept.memory.tasks.course import Course
from wellkept.memory.tasks.run import Run
from wellkept.memory.tasks.talk import says_as_much
from wellkept.memory.tool_use.arguments import leaves
from wellkept.memory.tool_use.commands import action_of, command_of
from wellkept.memory.tool_use.failures import changed, describe_cure, setbacks
from wellkept.models.records import fingerprint
from wellkept.models.tasks import Outcome, Source, outcome_of
from wellkept.models.tool_calls import ToolCall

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
    any_task: bool = False  # Then the key alone says whether it is known.
    repeats: str = ""  # The id of a stored lesson that it adds nothing to.


def from_errors(run: Run, score: float | None) -> Iterator[Draft]:
    """These hold for the tool, whatever the task and however it ended."""
    found = {}
    went_badly = score is not None and outcome_of(score) == "failure"
    for setback in setbacks(run.calls, run.particulars):
        failed = setback.attempts[-1]
        tool = action_of(failed)
        lines = [f'{tool} failed with "{setback.kind}".']
        doubtful = went_badly and setback.cure is not None and _overrides(failed, setback.cure)
        tried = [changed(*pair) for pair in pairwise(setback.attempts)]
        if setback.cure:
            lines.append(
                f"It went through on {describe_cure(failed, setback.cure, setback.between, run.particulars)}."
            )
            lines += (
                [f"That run scored {score:g}, so make sure that the change is wanted."] if doubtful else []
            )
        else:
            lines.append("Rule that out before the call: the run never got past it.")
        if [] in tried:
            lines.append("Sending the same call again did not help.")
        key = fingerprint("error", tool, re.sub(r"\S*<\w+>\S*", "", setback.kind))
        if key not in found or setback.cure:
            rank = (2 if doubtful else 4) * bool(setback.cure) + ([] in tried)
            found[key] = Draft(
                f"Before calling {tool}", " ".join(lines), "failure", "error", key, rank, any_task=True
            )
    yield from list(found.values())[:_MOST_ERRORS]


def _overrides(failed: ToolCall, cure: ToolCall) -> bool:
    """Whether it only added something, such as --force, which may have silenced a guard."""
    before, after = (set(command_of(call).split() or leaves(call.input)) for call in (failed, cure))
    return before < after


def from_course(run: Run, course: Course, example: Course | None, others: Sequence[Course]) -> Draft | None:
    """`example` is a run that succeeded at a task like this one, and `others` are any runs nearby."""
    outcome = outcome_of(course.score)
    if outcome == "failure" and course.stuck_on and not any(step.acts for step in course.steps):
        return _stalled(course, others)
    if not course.steps:
        content = _from_talk(run, course, outcome)
    else:
        content = _warning(course, example) if outcome == "failure" else _recipe(course, outcome)
    if not content:
        return None
    shape = course.shape if course.steps else [content]
    source: Source = "steps" if course.steps else "chat"
    rank = bool(course.acted_after_rule if outcome == "failure" else course.rule)  # It gives a reason.
    return Draft(course.cue, content, outcome, source, fingerprint(outcome, *shape), rank, [course])


def _stalled(course: Course, others: Sequence[Course]) -> Draft:
    argument = course.stuck_on.replace(" ", "_")
    source = next(
        (step.sources[argument] for one in others for step in one.steps if argument in step.sources), ""
    )
    return Draft(
        f"When the user cannot give the {course.stuck_on}",
        f"Do not keep asking for it: a run stalled that way, and scored {course.score:g}. "
        + (f"Other runs got it from {source}." if source else "Go on with what the user can give."),
        "failure",
        "steps" if course.steps else "chat",
        fingerprint("stalled", course.stuck_on),
        rank=bool(source),
        courses=[course],
        any_task=True,
    )


def _recipe(course: Course, outcome: Outcome) -> str:
    heading = "Steps that worked:" if outcome == "success" else "Steps that went part of the way:"
    acts = [step for step in course.steps if step.acts]
    told = "On the way, the user was told" if course.acted_after_rule else "The user was told"
    ending = [f'{told}: "{course.rule}"'] * bool(course.rule)
    if course.conclusion:
        ending = [course.conclusion]
    elif acts and not says_as_much(course.rule and f"{course.cue} {course.rule}", acts[-1].occasion):
        ending.insert(0, f'What led to {acts[-1].tool}: "{acts[-1].occasion}"')
    elif not acts and course.decision and not course.rule:
        ending = [f'It did not go on to act, but only because that user said: "{course.decision}"']
    elif not acts:
        ending.insert(0, "Looking things up was all it took: nothing was changed.")
    for shown in (course.steps, acts[-12:], acts[-6:], course.steps[-2:]):  # As many as fit.
        steps = [f"{number}. {step}" for number, step in enumerate(shown, 1)]
        cut = ["Lesser and earlier steps are left out."] * (len(shown) < len(course.steps))
        if len(text := "\n".join([heading, *steps, *cut, *ending])) <= LONGEST and shown:
            break
    return text


def as_much_as_fits(needed: list[str], *extras: list[str]) -> str:
    """Lines as one text. Each further group is taken whole or not at all, as half a rule misleads."""
    text = "\n".join(needed)
    for lines in extras:
        if len(longer := "\n".join([text, *lines])) <= LONGEST:
            text = longer
    return text


def _warning(course: Course, example: Course | None) -> str:
    path = [step.text if step.text.startswith("`") else step.tool for step in course.steps]
    lines = [f"A run that went {' → '.join(list(dict.fromkeys(path))[-8:])} scored {course.score:g}."]
    if course.stuck_on:
        lines.append(f"It stalled, asking again and again for the {course.stuck_on}. Look for another way.")
    elif course.acted_after_rule:
        lines.append(f'It went ahead with {course.acted_after_rule[0]} after saying: "{course.rule}"')
    elif course.rule and not course.rules_for(course.main_act):
        lines.append(f'On the way it told the user: "{course.rule}"')
    if course.never_worked:
        lines.append(f"It never got {course.never_worked} to go through.")
    elif not any(step.acts for step in course.steps):
        lines.append("It only looked things up, and stopped without acting on the request.")
    if example and {step.tool for step in example.steps if step.acts} - set(course.tools):
        lines.append(f"A task like it succeeded with {' → '.join(example.tools[-8:])}.")
    doubted = course.never_worked or next(iter(course.acted_after_rule), course.main_act)
    return as_much_as_fits(lines, course.rules_for(doubted), course.wishes)


def _from_talk(run: Run, course: Course, outcome: Outcome) -> str:
    solved, futile = chat.solution(run, succeeded=outcome != "failure")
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
