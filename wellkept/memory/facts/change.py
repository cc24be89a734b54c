"""Which stored facts a new one puts out of date. Outside a transaction: this is where the reader runs."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from wellkept.inference.judge import OUTDATES_SURE, OUTDATES_UNSURE, Judge
from wellkept.language.chunks import PASSAGE_CHARACTERS
from wellkept.memory.core import history
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.neighbours import are_long, compared_passages, neighbours
from wellkept.memory.facts.records import happened, in_order, last_said
from wellkept.memory.facts.retired import retired_by
from wellkept.models import cancelling
from wellkept.models.enums import MemoryKind
from wellkept.models.records import Record

_SLIGHT_DOUBT = 0.03
_NOT_FAR_BEHIND = timedelta(days=365)
_ONE_OCCASION = timedelta(hours=1)
# The reader errs most on loosely related facts, so the further apart two are, the surer it must be.
_ENOUGH_FOR_A_MARK = {  # At two cosines.
    MemoryKind.PERSONAL: ((0.2, 0.4), (0.4, 0.1)),
    MemoryKind.PROJECT: ((0.3, 0.7), (0.5, 0.15)),
}
_ENOUGH_IF_LONG = 0.85


class Effect(IntEnum):
    NONE = 0
    LATER = 1  # Both seem to hold. Where a query fits them about as well, the newer is read first.
    SLIGHT_DOUBT = 2  # Too slight for a mark. The newer is read first wherever the query finds both.
    MAYBE = 3  # Both stay. The older is marked, and the pair is listed for the agent to settle.
    CHANGE = 4  # The older is retired, if it `may_retire`.


class Pair(NamedTuple):
    older: Record
    newer: Record
    effect: Effect


def compare_with_neighbours(space: Workspace, fact: Record, get_reader: Callable[[], Judge]) -> list[Pair]:
    """`get_reader` is called only if the fact has a near neighbour."""
    pairs: list[Pair] = []
    for passage in compared_passages(fact):
        for neighbour in neighbours(space, fact, passage):
            older, newer = _in_sequence(fact, neighbour.fact)
            texts = (passage, neighbour.passage) if older is fact else (neighbour.passage, passage)
            probability = _probability(get_reader(), *texts)
            unsure = float(np.interp(neighbour.cosine, *_ENOUGH_FOR_A_MARK[fact.kind]))
            unsure = _ENOUGH_IF_LONG if are_long(older, newer) else unsure
            effect = _effect(older, newer, probability, unsure)
            if not (effect or pairs) and newer.at - older.at > _ONE_OCCASION:
                effect = Effect.SLIGHT_DOUBT if probability >= _SLIGHT_DOUBT else Effect.LATER
            pairs.append(Pair(older, newer, effect))
    return pairs


def compare_with_the_retired(
    space: Workspace, fact: Record, get_reader: Callable[[], Judge]
) -> Iterator[Pair]:
    """Sets a corrected fact against those that its earlier text had retired, which may hold after all."""
    if not (earlier := history.predecessors(space, fact, ["edited", "replaced"], limit=1)):
        return
    for older in (one for version in [fact, *earlier] for one in retired_by(space, version)):
        texts = (compared_passages(one)[0] for one in (older, fact))
        yield Pair(older, fact, _effect(older, fact, _probability(get_reader(), *texts), OUTDATES_UNSURE))


def may_retire(older: Record) -> bool:
    """No model retires a project note, nor a long text, which holds more facts than the one that changed."""
    return older.kind is MemoryKind.PERSONAL and len(older.body) <= PASSAGE_CHARACTERS


def _effect(older: Record, newer: Record, probability: float, unsure: float) -> Effect:
    if probability >= OUTDATES_SURE and not _is_doubtful(older, newer):
        return Effect.CHANGE
    return Effect.MAYBE if probability >= unsure else Effect.NONE


def _in_sequence(one: Record, other: Record) -> tuple[Record, Record]:
    """By when each became true. But what was said last comes last if its own date is not far behind."""
    older, newer = sorted((one, other), key=in_order)
    if last_said(older) > last_said(newer) and not newer.fact.happened:
        days = happened(older)
        if days and days[1] >= newer.at.date() - _NOT_FAR_BEHIND:
            return newer, older
    return older, newer


def _probability(reader: Judge, older: str, newer: str) -> float:
    cancelling.check()
    return reader.outdates(older, newer) if reader.reads(older) and reader.reads(newer) else 0.0


def _is_doubtful(older: Record, newer: Record) -> bool:
    """What the reader cannot see in the two texts."""
    two_subjects = bool(older.fact.about and newer.fact.about)  # The caller has told them apart.
    yet_to_come = bool((days := happened(newer)) and days[0] > newer.at.date() and not older.fact.happened)
    dated_before = bool(days and days[1] < older.at.date() and not older.fact.happened)
    return two_subjects or yet_to_come or dated_before
