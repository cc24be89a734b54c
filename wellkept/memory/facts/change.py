"""Which stored facts a new one puts out of date. Outside a transaction: this is where the reader runs."""

from collections.abc import Callable
from datetime import timedelta
from enum import IntEnum
from typing import NamedTuple

from wellkept.inference.judge import OUTDATES_SURE, OUTDATES_UNSURE, Judge
from wellkept.memory.core import history
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.records import happened, in_order
from wellkept.models import cancelling
from wellkept.models.enums import MemoryKind, MemoryState
from wellkept.models.errors import ModelError
from wellkept.models.links import Relation
from wellkept.models.records import ASSISTANT, Hit, Record

_CLOSE = 0.5  # Below it, only the nearest is read: the reader errs most on loosely related notes.
_LOOSE = 0.4  # Below it, a mark takes more than a slight doubt.
LONGEST = 600  # A longer text holds several facts, and one of them changing does not retire it.
_ONE_OCCASION = timedelta(hours=1)
_CANDIDATES, _MOST_READ = 9, 3
_CROWD = 5  # The neighbour of this rank shows how near unrelated notes come.
_STANDS_OUT, _PLAINLY_NEAR = 0.15, 0.8  # Cosines. With them, most writes to a large store need no reader.
_BEHIND_THE_NEAREST = 0.3  # Cosine. The outdated fact is nearly always the nearest, or close behind it.


class _Gate(NamedTuple):
    near: float  # Cosine. Below it, a note hardly ever outdates another.
    as_near: float  # Of loosely related notes, those within this of the nearest are read too.
    doubt: float  # The probability from which a loosely related note is marked.


# A personal fact is so short that a new value moves it far: "I live in Ghent", "I moved to Porto".
_GATES = {MemoryKind.PERSONAL: _Gate(0.2, 0.2, 0.3), MemoryKind.PROJECT: _Gate(0.3, 0.03, 0.5)}


class Effect(IntEnum):
    NONE = 0
    LATER = 1  # Both seem to hold. Where a query fits them about as well, the newer is read first.
    MAYBE = 2  # Both stay. The older is marked, and the pair is listed for the agent to settle.
    CHANGE = 3  # The older is retired.


class Pair(NamedTuple):
    older: Record
    newer: Record
    effect: Effect


def takes_part(fact: Record) -> bool:
    """A retired fact still does, so that one that arrives late finds its position in the timeline."""
    return fact.current_state is MemoryState.ACTIVE or fact.details.superseded_because == "inferred"


def compare_with_neighbours(space: Workspace, fact: Record, get_reader: Callable[[], Judge]) -> list[Pair]:
    """`get_reader` is called only if the fact has a near neighbour."""
    pairs: list[Pair] = []
    for other, cosine in _neighbours(space, fact):
        cancelling.check()
        older, newer = sorted((fact, other), key=in_order)
        doubt = _GATES[fact.kind].doubt if cosine < _LOOSE else OUTDATES_UNSURE
        effect = _effect(get_reader(), older, newer, doubt)
        if not effect and not pairs and newer.at - older.at > _ONE_OCCASION:
            effect = Effect.LATER
        pairs.append(Pair(older, newer, effect))
    return pairs


def _neighbours(space: Workspace, fact: Record) -> list[tuple[Record, float]]:
    if not takes_part(fact) or len(fact.body) > LONGEST:
        return []
    states = [MemoryState.ACTIVE, MemoryState.SUPERSEDED]
    where = space.own(kinds=[fact.kind], projects=[fact.project], states=states)
    gate, problems = _GATES[fact.kind], list[str]()
    hits = space.search(fact.details.in_context(fact.body), where, _CANDIDATES, problems, for_write=True)
    if problems:
        raise ModelError(problems[0])
    near = [
        hit
        for hit in hits
        if hit.id != fact.id and (hit.similarity or 0) >= gate.near and _same_person(space, hit, fact)
    ]
    found = [(hit, other) for hit, other in space.load(near) if _may_change(fact, other)]
    least = _least_cosine(
        [hit.similarity or 0 for hit, other in found if other.state is MemoryState.ACTIVE], gate
    )
    found = [(hit, other) for hit, other in found if (hit.similarity or 0) >= least]
    # Of a figure that changes often, all versions are equally near, and only the current one matters.
    current = [
        (hit, latest)
        for hit, other in found[:1]
        for latest in history.successors(space, other)[-1:]
        if _may_change(fact, latest)
    ]
    found.sort(key=lambda pair: pair[1].state is not MemoryState.ACTIVE)
    return list({other.id: (other, hit.similarity or 0) for hit, other in current + found}.values())[
        :_MOST_READ
    ]


def _least_cosine(cosines: list[float], gate: _Gate) -> float:
    """In a large store something is always near. A note that is outdated stands out from that crowd."""
    nearest, *others = sorted(cosines, reverse=True) or [0.0]
    above_the_crowd = min(others[_CROWD - 2] + _STANDS_OUT, _PLAINLY_NEAR) if len(cosines) >= _CROWD else 0
    return max(nearest - _BEHIND_THE_NEAREST, min(nearest - gate.as_near, _CLOSE), above_the_crowd)


def _may_change(fact: Record, other: Record) -> bool:
    if other.id == fact.id or not takes_part(other) or len(other.body) > LONGEST:
        return False
    if other.state is MemoryState.SUPERSEDED and other.valid_until and in_order(fact)[0] > other.valid_until:
        return False  # It had ended before this one began.
    same_files = fact.targets(Relation.IMPORTED_FROM).keys() & other.targets(Relation.IMPORTED_FROM).keys()
    rule_files = fact.kind is MemoryKind.PROJECT and fact.fact.origin and other.fact.origin
    return not (same_files or rule_files) and history.may_conflict(fact, other)


def _same_person(space: Workspace, hit: Hit, fact: Record) -> bool:
    """A fact with no speaker is about the user, and so is a lone speaker's."""
    if hit.speaker == fact.speaker or (hit.speaker and fact.speaker):
        return hit.speaker == fact.speaker
    return len(set(space.store.speakers([space.name])) - {ASSISTANT}) == 1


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
