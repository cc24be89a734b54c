"""Lessons from one run, by its own evidence alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from wellkept.language.arguments import leaves
from wellkept.language.errors import telling_line
from wellkept.language.signatures import signature
from wellkept.memory.tasks import chat
from wellkept.memory.tasks.dialogue import says_as_much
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


def from_outline(
    run: Run, outline: RunOutline, example: RunOutline | None, others: Sequence[RunOutline]
) -> Draft | None:
    """`example` is a run that succeeded at a task like this one, and `others` are any runs nearby."""
    outcome = outcome_of(outline.score)
    if outcome == "failure" and outline.stuck_on and not any(step.acts for step in outline.steps):
        return _stalled(outline, others)
    if not outline.steps:
        content = _from_dialogue(run, outline, outcome)
    else:
        content = _warning(outline, example) if outcome == "failure" else _recipe(outline, outcome)
    if not content:
        return None
    shape = outline.shape if outline.steps else [content]
    source: Source = "steps" if outline.steps else "chat"
    rank = bool(outline.acted_after_rule if outcome == "failure" else outline.rule)  # It gives a reason.
    return Draft(outline.cue, content, outcome, source, fingerprint(outcome, *shape), rank, [outline])


def _stalled(outline: RunOutline, others: Sequence[RunOutline]) -> Draft:
    argument = outline.stuck_on.replace(" ", "_")
    source = next(
        (step.sources[argument] for one in others for step in one.steps if argument in step.sources), ""
    )
    return Draft(
        f"When the user cannot give the {outline.stuck_on}",
        f"Do not keep asking for it: a run stalled that way, and scored {outline.score:g}. "
        + (f"Other runs got it from {source}." if source else "Go on with what the user can give."),
        "failure",
        "steps" if outline.steps else "chat",
        fingerprint("stalled", outline.stuck_on),
        rank=bool(source),
        outlines=[outline],
        any_task=True,
    )


def _recipe(outline: RunOutline, outcome: Outcome) -> str:
    heading = "Steps that worked:" if outcome == "success" else "Steps that went part of the way:"
    acts = [step for step in outline.steps if step.acts]
    told = "On the way, the user was told" if outline.acted_after_rule else "The user was told"
    ending = [f'{told}: "{outline.rule}"'] if outline.rule else []
    if outline.conclusion:
        ending = [outline.conclusion]
    elif acts and not says_as_much(outline.rule and f"{outline.cue} {outline.rule}", acts[-1].occasion):
        ending.insert(0, f'What led to {acts[-1].tool}: "{acts[-1].occasion}"')
    elif not acts and outline.decision and not outline.rule:
        ending = [f'It did not go on to act, but only because that user said: "{outline.decision}"']
    elif not acts:
        ending.insert(0, "Looking things up was all it took: nothing was changed.")
    for shown in (outline.steps, acts[-12:], acts[-6:], outline.steps[-2:]):  # As many as fit.
        steps = [f"{number}. {step}" for number, step in enumerate(shown, 1)]
        cut = ["Lesser and earlier steps are left out."] if len(shown) < len(outline.steps) else []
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


def _warning(outline: RunOutline, example: RunOutline | None) -> str:
    path = [step.text if step.text.startswith("`") else step.tool for step in outline.steps]
    lines = [f"A run that went {' → '.join(list(dict.fromkeys(path))[-8:])} scored {outline.score:g}."]
    if outline.stuck_on:
        lines.append(f"It stalled, asking again and again for the {outline.stuck_on}. Look for another way.")
    elif outline.acted_after_rule:
        lines.append(f'It went ahead with {outline.acted_after_rule[0]} after saying: "{outline.rule}"')
    elif outline.rule and not outline.rules_for(outline.main_act):
        lines.append(f'On the way it told the user: "{outline.rule}"')
    if outline.never_worked:
        lines.append(f"It never got {outline.never_worked} to go through.")
    elif not any(step.acts for step in outline.steps):
        lines.append("It only looked things up, and stopped without acting on the request.")
    if example and {step.tool for step in example.steps if step.acts} - set(outline.tools):
        lines.append(f"A task like it succeeded with {' → '.join(example.tools[-8:])}.")
    doubted = outline.never_worked or next(iter(outline.acted_after_rule), outline.main_act)
    return as_much_as_fits(lines, outline.rules_for(doubted), outline.wishes)


def _from_dialogue(run: Run, outline: RunOutline, outcome: Outcome) -> str:
    solved, futile = chat.solution(run, succeeded=outcome != "failure")
    lines = (
        [f"What {'solved it' if outcome == 'success' else 'helped'}: {solved}"]
        if solved and outcome != "failure"
        else []
    )
    lines += [f"Did not help: {advice}" for advice in futile]
    if outline.rule and not lines and outcome == "failure":
        lines.append(
            f'A run scored {outline.score:g} that called no tool and gave up, saying: "{outline.rule}"'
        )
    elif outline.rule and not lines:
        lines.append(f'No tool was needed. The user was told: "{outline.rule}"')
    return "\n".join(lines)
