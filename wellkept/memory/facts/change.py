"""Which stored facts a new one puts out of date. Outside a transaction: this is where the reader runs."""

from collections.abc import Iterator
from datetime import timedelta
from enum import IntEnum
from typing import NamedTuple

from wellkept.language.chunks import PASSAGE_CHARACTERS
from wellkept.memory.core import history
from wellkept.memory.core.staleness import Bar, Verdict, verdict
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.neighbours import are_long, compared_passages, neighbours
from wellkept.memory.facts.records import happened, in_order, last_said
from wellkept.memory.facts.retired import retired_by
from wellkept.models.enums import MemoryKind
from wellkept.models.records import Record

_NOT_FAR_BEHIND = timedelta(days=365)
_ONE_OCCASION = timedelta(hours=1)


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


def compare_with_neighbours(space: Workspace, fact: Record, wait: bool) -> list[Pair]:
    """The reader is needed, and perhaps waited for, only if the fact has a near neighbour."""
    pairs: list[Pair] = []
    for passage in compared_passages(fact):
        for neighbour in neighbours(space, fact, passage):
            older, newer = _in_sequence(fact, neighbour.fact)
            if newer.fact.shared and not older.fact.shared:  # The repository marks none of the user's own.
                continue
            texts = (passage, neighbour.passage) if older is fact else (neighbour.passage, passage)
            found = verdict(space.engine, *texts, _bar(older, newer), neighbour.cosine, wait=wait)
            effect = _effect(older, newer, found)
            if not (effect or pairs) and newer.at - older.at > _ONE_OCCASION:
                effect = Effect.SLIGHT_DOUBT if found is Verdict.SLIGHT_DOUBT else Effect.LATER
            pairs.append(Pair(older, newer, effect))
    return pairs


def compare_with_the_retired(space: Workspace, fact: Record, wait: bool) -> Iterator[Pair]:
    """Sets a corrected fact against those that its earlier text had retired, which may hold after all."""
    if not (earlier := history.predecessors(space, fact, ["edited", "replaced"], limit=1)):
        return
    for older in (one for version in [fact, *earlier] for one in retired_by(space, version)):
        before, now = (compared_passages(one)[0] for one in (older, fact))
        found = verdict(space.engine, before, now, Bar.FACT, 1, wait=wait)
        yield Pair(older, fact, _effect(older, fact, found))


def may_retire(older: Record) -> bool:
    """No model retires a project note, nor a long text, which holds more facts than the one that changed."""
    return older.kind is MemoryKind.PERSONAL and len(older.body) <= PASSAGE_CHARACTERS


def _bar(older: Record, newer: Record) -> Bar:
    if are_long(older, newer):
        return Bar.LONG_NOTE
    # Two things that were said in one breath seldom contradict each other.
    return Bar.NOTE if older.kind is MemoryKind.PROJECT or older.at == newer.at else Bar.FACT


def _effect(older: Record, newer: Record, found: Verdict) -> Effect:
    if found is Verdict.SURE and not _is_doubtful(older, newer):
        return Effect.CHANGE
    return Effect.MAYBE if found >= Verdict.MAYBE else Effect.NONE


def _in_sequence(one: Record, other: Record) -> tuple[Record, Record]:
    """By when each became true. But what was said last comes last if its own date is not far behind."""
    older, newer = sorted((one, other), key=in_order)
    if last_said(older) > last_said(newer) and not newer.fact.happened:
        days = happened(older)
        if days and days[1] >= newer.at.date() - _NOT_FAR_BEHIND:
            return newer, older
    return older, newer


def _is_doubtful(older: Record, newer: Record) -> bool:
    """What the reader cannot see in the two texts."""
    two_subjects = bool(older.fact.about and newer.fact.about)  # The caller has told them apart.
    yet_to_come = bool((days := happened(newer)) and days[0] > newer.at.date() and not older.fact.happened)
    dated_before = bool(days and days[1] < older.at.date() and not older.fact.happened)
    return two_subjects or yet_to_come or dated_before
