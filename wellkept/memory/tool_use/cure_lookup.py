"""Looking up the stored cures of an error. It takes no model, so that a hook can wait for it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from wellkept.memory.core.workspace import Workspace
from wellkept.models.details import CureTally
from wellkept.models.links import Relation
from wellkept.models.records import ACTIVE, Filter, Record, fingerprint

_TALLY = re.compile(r" It worked (?:once|\d+ times|\d+ of \d+ times)\.$")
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
