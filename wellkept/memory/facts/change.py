"""Which stored facts a new one puts out of date. Outside a transaction: this is where the reader runs."""

from collections.abc import Callable
from datetime import timedelta
from enum import IntEnum
from typing import NamedTuple

from wellkept.inference.judge import OUTDATES_SURE, OUTDATES_UNSURE, Judge
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.neighbours import neighbours
from wellkept.memory.facts.records import happened, in_order, last_said
from wellkept.models import cancelling
from wellkept.models.enums import MemoryKind
from wellkept.models.records import Record

_SLIGHT_DOUBT = 0.03
_NOT_FAR_BEHIND = timedelta(days=365)
_ONE_OCCASION = timedelta(hours=1)


class _CutOffs(NamedTuple):
    unsure: float
    sure: float


# The reader errs most on loosely related notes, so below these cosines it must be surer.
_LOOSE = {MemoryKind.PERSONAL: 0.4, MemoryKind.PROJECT: 0.5}
_IF_LOOSE = {MemoryKind.PERSONAL: _CutOffs(0.3, OUTDATES_SURE), MemoryKind.PROJECT: _CutOffs(0.85, 0.98)}
_IF_CLOSE = _CutOffs(OUTDATES_UNSURE, OUTDATES_SURE)


class Effect(IntEnum):
    NONE = 0
    LATER = 1  # Both seem to hold. Where a query fits them about as well, the newer is read first.
    SLIGHT_DOUBT = 2  # Too slight for a mark. The newer is read first wherever the query finds both.
    MAYBE = 3  # Both stay. The older is marked, and the pair is listed for the agent to settle.
    CHANGE = 4  # The older is retired.


class Pair(NamedTuple):
    older: Record
    newer: Record
    effect: Effect


def compare_with_neighbours(space: Workspace, fact: Record, get_reader: Callable[[], Judge]) -> list[Pair]:
    """`get_reader` is called only if the fact has a near neighbour."""
    pairs: list[Pair] = []
    for neighbour in neighbours(space, fact):
        cancelling.check()
        older, newer = _in_sequence(fact, neighbour.fact)
        unsure, sure = _IF_LOOSE[fact.kind] if neighbour.cosine < _LOOSE[fact.kind] else _IF_CLOSE
        probability, effect = _probability(get_reader(), older, newer), Effect.NONE
        if probability >= sure and not _is_doubtful(older, newer):
            effect = Effect.CHANGE
        elif probability >= unsure:
            effect = Effect.MAYBE
        elif not pairs and newer.at - older.at > _ONE_OCCASION:
            effect = Effect.SLIGHT_DOUBT if probability >= _SLIGHT_DOUBT else Effect.LATER
        pairs.append(Pair(older, newer, effect))
    return pairs


def _in_sequence(one: Record, other: Record) -> tuple[Record, Record]:
    """By when each became true. But what was said last comes last if its own date is not far behind."""
    older, newer = sorted((one, other), key=in_order)
    if last_said(older) > last_said(newer) and not newer.fact.happened:
        days = happened(older)
        if days and days[1] >= newer.at.date() - _NOT_FAR_BEHIND:
            return newer, older
    return older, newer


def _probability(reader: Judge, older: Record, newer: Record) -> float:
    texts = [fact.details.in_context(fact.body) for fact in (older, newer)]
    return reader.outdates(*texts) if all(map(reader.reads, texts)) else 0.0


def _is_doubtful(older: Record, newer: Record) -> bool:
    """What the reader cannot see in the two texts."""
    two_subjects = bool(older.fact.about and newer.fact.about)  # The caller has told them apart.
    undated_line = newer.kind is MemoryKind.PROJECT and bool(newer.fact.origin)  # It may be the older.
    yet_to_come = bool((days := happened(newer)) and days[0] > newer.at.date() and not older.fact.happened)
    dated_before = bool(days and days[1] < older.at.date() and not older.fact.happened)
    return two_subjects or undated_line or yet_to_come or dated_before
