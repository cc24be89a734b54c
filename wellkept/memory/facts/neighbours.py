"""The cheap gate: which few stored facts are worth setting against a new one."""

from typing import NamedTuple

import numpy as np

from wellkept.inference import screen
from wellkept.language.chunks import chunks
from wellkept.memory.core import history
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.marks import live_marks
from wellkept.memory.facts.records import in_order, is_in_the_timeline
from wellkept.models.enums import MemoryKind, MemoryState
from wellkept.models.errors import ModelError
from wellkept.models.links import Relation
from wellkept.models.records import ASSISTANT, Hit, Record

_MOST_PASSAGES = 6  # Of a new text. A longer one is a document, and no note.
_CANDIDATES, _MOST_READ = 9, 3
# Two long notes on one subject share many words. Further apart, they only share their trade.
_LONG, _NEAR_IF_LONG = 150, 0.45  # Characters, and a cosine.
_CLOSE = 0.5  # Below it, only the nearest is read: the reader errs most on loosely related notes.
_BEHIND_THE_NEAREST = 0.3  # Cosine. The outdated fact is nearly always the nearest, or close behind it.


class NearFact(NamedTuple):
    fact: Record
    hit: Hit
    passage: str  # The part of it to read.

    @property
    def cosine(self) -> float:
        return self.hit.similarity or 0.0


class _Gate(NamedTuple):
    near: float  # Cosine. Below it, a note hardly ever outdates another.
    as_near: float  # Of loosely related notes, those within this of the nearest are read too.


# A personal fact is so short that a new value moves it far: "I live in Ghent", "I moved to Porto".
_GATES = {MemoryKind.PERSONAL: _Gate(0.2, 0.2), MemoryKind.PROJECT: _Gate(0.3, 0.03)}


def compared_passages(fact: Record) -> list[str]:
    """The reader takes in two passages at a time, so a long note is compared piece by piece."""
    return [fact.details.in_context(text) for text in chunks(fact.body)[:_MOST_PASSAGES]]


def are_long(one: Record, other: Record) -> bool:
    return min(len(one.body), len(other.body)) > _LONG


def neighbours(space: Workspace, fact: Record, passage: str) -> list[NearFact]:
    """Those that are near one of the fact's passages. Those that hold come first."""
    if not is_in_the_timeline(fact):
        return []
    near = _near(space, fact, passage)
    cosines = sorted((one.cosine for one in near if one.fact.state is MemoryState.ACTIVE), reverse=True)
    nearest = max(cosines, default=0.0)
    least = max(nearest - _BEHIND_THE_NEAREST, min(nearest - _GATES[fact.kind].as_near, _CLOSE))
    chosen = [one for one in near if one.cosine >= least]
    if len(cosines) >= screen.CROWD:  # In a large store something is always near.
        crowd = sorted((one.hit.strength for one in near), reverse=True)[screen.CROWD - 1]
        chosen = [one for one in chosen if _stands_out(space, fact, passage, one, crowd)]
    # Of a figure that changes often, all versions are equally near, and only the current one matters.
    current = [
        NearFact(latest, one.hit, compared_passages(latest)[0])
        for one in chosen[:1]
        if (latest := _latest_version(space, one.fact)) is not one.fact and _may_change(fact, latest)
    ]
    chosen.sort(key=lambda one: one.fact.state is not MemoryState.ACTIVE)
    return list({one.fact.id: one for one in current + chosen}.values())[:_MOST_READ]


def _latest_version(space: Workspace, fact: Record) -> Record:
    """What took over from it, or may have; and so on."""
    fact, seen = [fact, *history.successors(space, fact)][-1], set[str]()
    while (newer := live_marks(space, [fact]).get(fact.id)) and newer not in seen:
        seen.add(newer)
        fact = space.get(newer) or fact
    return fact


def _near(space: Workspace, fact: Record, passage: str) -> list[NearFact]:
    states = [MemoryState.ACTIVE, MemoryState.SUPERSEDED]
    where = space.own(kinds=[fact.kind], projects=[fact.project], states=states)
    problems: list[str] = []
    hits = space.search(passage, where, _CANDIDATES, problems, for_write=True, with_vectors=True)
    if problems:
        raise ModelError(problems[0])
    hits = [hit for hit in hits if hit.id != fact.id and (hit.similarity or 0) >= _GATES[fact.kind].near]
    found = space.load([hit for hit in hits if _same_person(space, hit, fact)])
    return [
        NearFact(other, hit, hit.passage)
        for hit, other in found
        if _may_change(fact, other) and (not are_long(fact, other) or (hit.similarity or 0) >= _NEAR_IF_LONG)
    ]


def _stands_out(space: Workspace, fact: Record, passage: str, neighbour: NearFact, crowd: float) -> bool:
    odds, hit = 0.0, neighbour.hit
    if hit.vector and (embedder := space.engine.default_embedder()):
        stored = screen.Note(hit.passage, np.frombuffer(hit.vector, np.float32))
        written = screen.Note(passage, embedder.embed(passage))
        is_late = in_order(fact) < in_order(neighbour.fact)
        odds = screen.log_odds(written, stored) if is_late else screen.log_odds(stored, written)
    return screen.passes(odds, neighbour.cosine, hit.strength - crowd)


def _may_change(fact: Record, other: Record) -> bool:
    if other.id == fact.id or not is_in_the_timeline(other):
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
