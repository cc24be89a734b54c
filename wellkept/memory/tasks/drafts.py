"""Lessons from one run, by its own evidence alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from wellkept.language.arguments import leaves
from wellkept.language.errors import telling_line
from wellkept.language.signatures import signature
from wellkept.memory.tasks import chat
from wellkept.memory.tool_use.commands import action_of
from wellkept.memory.tool_use.failures import changed, describe_cure, setbacks
from wellkept.models.details import Outcome, Source
from wellkept.models.outlines import RunOutline
from wellkept.models.records import fingerprint
from wellkept.models.runs import Run
from wellkept.models.tasks import outcome_of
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
    outlines: list[RunOutline] = field(default_factory=list)
    any_task: bool = False  # Then the key alone says whether it is known.
    repeats: str = ""  # The id of a stored lesson that it adds nothing to.
    cures: str = ""  # The signature of the error that it gets past.


def from_errors(run: Run, score: float | None) -> Iterator[Draft]:
    """These hold for the tool, whatever the task and however it ended."""
    found = {}
    went_badly = score is not None and outcome_of(score) == "failure"
    for setback in setbacks(run.calls, run.generaliser):
        failed = setback.attempts[-1]
        tool = action_of(failed)
        lines = [f'{tool} failed with "{setback.kind}".']
        doubtful = went_badly and setback.cure is not None and _overrides(failed, setback.cure)
        tried = [changed(*pair) for pair in pairwise(setback.attempts)]
        if setback.cure:
            lines.append(
                f"It went through on {describe_cure(failed, setback.cure, setback.between, run.generaliser)}."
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
            rank = 0 if not setback.cure else 2 if doubtful else 4
            if [] in tried:
                rank += 1
            found[key] = Draft(
                f"Before calling {tool}", " ".join(lines), "failure", "error", key, rank, any_task=True
            )
            found[key].cures = signature(telling_line(failed.output)) if setback.cure else ""
    yield from list(found.values())[:_MOST_ERRORS]


def _overrides(failed: ToolCall, cure: ToolCall) -> bool:
    """Whether it only added an argument, such as force, which may have silenced a guard."""
    before, after = (set(leaves(call.input)) for call in (failed, cure))
    return before < after


def from_outline(run: Run, outline: RunOutline, example: RunOutline | None) -> Draft | None:
    """`example` is a run that succeeded at a task like this one."""
    outcome = outcome_of(outline.score)
    if outline.steps:
        content = _warning(outline, example) if outcome == "failure" else _recipe(outline, outcome)
        return Draft(
            outline.cue, content, outcome, "steps", fingerprint(outcome, *outline.shape), 0, [outline]
        )
    if not (said := chat.exchanges(run)):
        return None
    content = "\n".join([f"A run that scored {outline.score:g} ended with these replies:", *said])
    return Draft(outline.cue, content, outcome, "chat", fingerprint(outcome, *said), 0, [outline])


def _recipe(outline: RunOutline, outcome: Outcome) -> str:
    heading = "Steps that worked:" if outcome == "success" else "Steps that went part of the way:"
    acts = [step for step in outline.steps if step.acts]
    ending = [] if acts else ["It only looked things up: nothing was changed."]
    for shown in (outline.steps, acts[-12:], acts[-6:], outline.steps[-2:]):  # As many as fit.
        steps = [f"{number}. {step}" for number, step in enumerate(shown, 1)]
        cut = ["Lesser and earlier steps are left out."] if len(shown) < len(outline.steps) else []
        if len(text := "\n".join([heading, *steps, *cut, *ending])) <= LONGEST and shown:
            break
    return text


def _warning(outline: RunOutline, example: RunOutline | None) -> str:
    path = [step.text if step.text.startswith("`") else step.tool for step in outline.steps]
    lines = [f"A run that went {' → '.join(list(dict.fromkeys(path))[-8:])} scored {outline.score:g}."]
    if outline.never_worked:
        lines.append(f"It never got {outline.never_worked} to go through.")
    elif not any(step.acts for step in outline.steps):
        lines.append("It only looked things up, and changed nothing.")
    if example and {step.tool for step in example.steps if step.acts} - set(outline.tools):
        lines.append(f"A task like it succeeded with {' → '.join(example.tools[-8:])}.")
    return "\n".join(lines)
