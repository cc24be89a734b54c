"""Looking up the stored cures of an error. It takes no model, so that a hook can wait for it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from wellkept.language.errors import telling_line
from wellkept.language.shell import commands_in
from wellkept.language.signatures import names_what_is_missing, signature
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.tool_use.commands import Effect, effect_of
from wellkept.memory.tool_use.cures.causes import cause_of, same_cause
from wellkept.memory.tool_use.cures.remedies import are_safe_to_offer, is_a_bystander
from wellkept.memory.tool_use.cures.retries import sets_only_what_is_asked
from wellkept.models.details import CureTally
from wellkept.models.links import Relation
from wellkept.models.records import ACTIVE, Filter, Record, fingerprint

_TALLY = re.compile(r" It worked (?:once|\d+ times|\d+ of \d+ times)\.$")
_CAUSE = "cause:"  # What the label of a cause begins with. Only a sure cure is linked to one.
_MOST_CAUSES = 8
_ONE_STEP = re.compile(
    r'`(?P<failed>[^`]+)` failed with "(?P<error>.+)"\.\n'
    r"What got past it: run `(?P<step>[^`…]+)`, then the same command again\."
)
_WORTH_TRYING = 0.3  # The least chance of working.


def label_of(signature: str) -> str:
    """A hash, since an error may name a person."""
    return f"error:{fingerprint(signature)}"


def stored_cures(space: Workspace, where: Filter, signatures: Sequence[str]) -> list[Record]:
    """Those of the earlier signatures first, and of one error's cures the likeliest to work."""
    order = {label_of(signature): at for at, signature in enumerate(signatures)}
    found = space.store.find(replace(where, states=ACTIVE, linked_to=(Relation.CURES, list(order))))

    def rank(record: Record) -> tuple[int, float]:
        return min(order.get(label, len(order)) for label in record.targets(Relation.CURES)), -chance(record)

    return sorted((record for record in found if chance(record) >= _WORTH_TRYING), key=rank)


def sure_cures(space: Workspace, where: Filter, output: str) -> list[Record]:
    """Those that may be offered unasked to a call that failed with this output."""
    found = stored_cures(space, where, [signature(telling_line(output))])
    cause = cause_of(output) if found else ""
    return [
        record
        for record in found
        if any(same_cause(cause, known) for known in _causes(record) or _cause_in_its_text(record))
    ]


def is_for_another_cause(record: Record, cause: str) -> bool:
    known = _causes(record)
    return bool(known) and not any(same_cause(cause, one) for one in known)


def vouch(record: Record, cause: str, wording: str) -> None:
    """Note that the cure is sure for that cause. The first sure sighting words it, unless a person has."""
    if not (known := _causes(record)) and _TALLY.search(record.body):
        record.body = wording
    if len(known) < _MOST_CAUSES:
        record.link(Relation.CURES, f"{_CAUSE}{cause}")


def _causes(record: Record) -> list[str]:
    return [
        label.removeprefix(_CAUSE) for label in record.targets(Relation.CURES) if label.startswith(_CAUSE)
    ]


def _cause_in_its_text(record: Record) -> list[str]:
    """Release 0.2 kept only an error's line. That is its cause too, if it names what is missing."""
    told = _ONE_STEP.fullmatch(_TALLY.sub("", record.body))
    if not told or record.lesson.key or not names_what_is_missing(error := told["error"]):
        return []
    failed, steps = commands_in(told["failed"]), commands_in(told["step"])
    supplies = all(
        effect_of(step) is Effect.RUNS
        and not is_a_bystander(step, one)
        and sets_only_what_is_asked(step, error)
        for step in steps
        for one in failed
    )
    return [cause_of(error)] if supplies and are_safe_to_offer(steps) else []


def chance(record: Record) -> float:
    """That it works, by what was seen and what was reported. One success is less sure than five."""
    lesson = record.lesson
    tally = lesson.tally or CureTally(worked=1)
    return (tally.worked + lesson.utility + 1) / (tally.worked + tally.failed + lesson.frequency + 2)


def with_tally(text: str, tally: CureTally) -> str:
    times = f"{tally.worked} of {tally.worked + tally.failed}" if tally.failed else str(tally.worked)
    return f"{_TALLY.sub('', text)} It worked {'once' if times == '1' else f'{times} times'}."


def remedy_of(record: Record) -> str:
    """A cure's first line gives the error, and the rest what to do."""
    return " ".join(record.body.splitlines()[1:]) or record.body
