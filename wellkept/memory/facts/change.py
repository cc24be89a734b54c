"""Which stored facts a new one puts out of date. Outside a transaction: this is where the reader runs."""

from collections.abc import Callable
from datetime import timedelta
from enum import IntEnum
from typing import NamedTuple

from wellkept.inference.judge import OUTDATES_SURE, OUTDATES_UNSURE, Judge
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.neighbours import neighbours
from wellkept.memory.facts.records import happened, in_order
from wellkept.models import cancelling
from wellkept.models.enums import MemoryKind
from wellkept.models.records import Record

_LOOSE = 0.4  # Cosine. Below it, a mark takes more than a slight doubt.
_DOUBT_OF_THE_LOOSE = {MemoryKind.PERSONAL: 0.3, MemoryKind.PROJECT: 0.5}
_ONE_OCCASION = timedelta(hours=1)


class Effect(IntEnum):
    NONE = 0
    LATER = 1  # Both seem to hold. Where a query fits them about as well, the newer is read first.
    MAYBE = 2  # Both stay. The older is marked, and the pair is listed for the agent to settle.
    CHANGE = 3  # The older is retired.


class Pair(NamedTuple):
    older: Record
    newer: Record
    effect: Effect


def compare_with_neighbours(space: Workspace, fact: Record, get_reader: Callable[[], Judge]) -> list[Pair]:
    """`get_reader` is called only if the fact has a near neighbour."""
    pairs: list[Pair] = []
    for neighbour in neighbours(space, fact):
        cancelling.check()
        older, newer = sorted((fact, neighbour.fact), key=in_order)
        doubt = _DOUBT_OF_THE_LOOSE[fact.kind] if neighbour.cosine < _LOOSE else OUTDATES_UNSURE
        effect = _effect(get_reader(), older, newer, doubt)
        if not effect and not pairs and newer.at - older.at > _ONE_OCCASION:
            effect = Effect.LATER
        pairs.append(Pair(older, newer, effect))
    return pairs


def _effect(reader: Judge, older: Record, newer: Record, doubt: float) -> Effect:
    texts = [fact.details.in_context(fact.body) for fact in (older, newer)]
    if not all(map(reader.reads, texts)) or (probability := reader.outdates(*texts)) < doubt:
        return Effect.NONE
    return Effect.CHANGE if probability >= OUTDATES_SURE and not _is_doubtful(older, newer) else Effect.MAYBE


def _is_doubtful(older: Record, newer: Record) -> bool:
    """What the reader cannot see in the two texts."""
    two_subjects = bool(older.fact.about and newer.fact.about)  # The caller has told them apart.
    undated_line = newer.kind is MemoryKind.PROJECT and bool(newer.fact.origin)  # It may be the older.
    yet_to_come = bool((days := happened(newer)) and days[0] > newer.at.date() and not older.fact.happened)
    return two_subjects or undated_line or yet_to_come
