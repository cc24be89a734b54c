"""Whether something that came after an answer may put it out of date. Outside a transaction.

It is asked at each use, so a note that is undone leaves no mark. A needless check costs little and a stale
replay much, so what cannot be checked is doubted.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from wellkept.language.chunks import chunks
from wellkept.language.sameness import certainly_differ
from wellkept.language.terms import terms
from wellkept.memory.answers.candidates import precedence
from wellkept.memory.core import history
from wellkept.memory.core.staleness import Bar, Verdict, verdict
from wellkept.memory.core.workspace import Workspace
from wellkept.models import cancelling, clock
from wellkept.models.enums import FACT_KINDS, MemoryKind, MemoryScope
from wellkept.models.errors import ModelError
from wellkept.models.records import ACTIVE, Filter, Hit, Record

_SEARCHED = 20
_NEAR, _CLOSE = 0.2, 0.6  # Cosines. Nearly every note that outdates a text is at least near it.
_LOOSE_READ = 3  # Beside all the close ones.
_LONGEST = 400  # Characters of an answer or a note that are read at once.
_MOST_PARTS = 100
_ALIKE, _SHARED_WORDS, _ENTAILED = 0.65, 0.6, 0.3


class Doubt(NamedTuple):
    reason: str
    cause: Record | None = None


_UNCHECKED = Doubt("later notes could not be checked against it")


def later_note(space: Workspace, answer: Record, shown: str | None = None) -> Doubt | None:
    """`shown` is the part of the answer that matters, if not all of it does."""
    notes = space.visible(kinds=FACT_KINDS, states=ACTIVE)
    if answer.project:
        notes = replace(notes, projects=[answer.project, None])
    if not space.store.find(notes, 1):
        return None
    parts, unchecked = chunks(shown or answer.body, _LONGEST), False
    for part in parts[:_MOST_PARTS]:
        cancelling.check()
        text = f"{answer.cue[:200]} {part}"
        problems: list[str] = []
        for rank, (hit, note) in enumerate(_near_and_later(space, answer, text, notes, problems)):
            found = _verdict(space, answer, text, hit, note, Bar.ANSWER if rank else Bar.NEAREST)
            if hit.strength >= _CLOSE if found is Verdict.UNREAD else found >= Verdict.MAYBE:
                day = clock.on_clock(_stated(note), space.engine.zone)
                return Doubt(f"a note of {day:%Y-%m-%d} may outdate it", note)
            unchecked |= found is Verdict.UNREAD
        # Keywords alone miss a change that shares no word with what it changes.
        if (problems or len(parts) > _MOST_PARTS) and space.store.find(replace(notes, since=answer.at), 1):
            return _UNCHECKED
    return _UNCHECKED if unchecked else None


def later_answer(space: Workspace, answer: Record, scopes: Sequence[MemoryScope] | None) -> Doubt | None:
    """The question may have been answered anew in other words. The judge can only stop a replay."""
    later = space.visible(kinds=[MemoryKind.ANSWER], states=ACTIVE, scopes=scopes or None, since=answer.at)
    hits = space.search(answer.cue, later, _SEARCHED, [])
    alike = [hit for hit in hits if (hit.similarity or 0) >= _ALIKE or hit.keyword >= _SHARED_WORDS]
    for hit, other in space.load(alike):
        if (
            other.body != answer.body
            and precedence(space, other) > precedence(space, answer)
            and not certainly_differ(answer.cue, other.cue)
            and _written(space, other) > answer.at
            and _may_mean_the_same(space, answer.cue, other.cue, hit)
        ):
            return Doubt("a question much like it has since had another answer", other)
    return None


def _near_and_later(
    space: Workspace, answer: Record, text: str, notes: Filter, problems: list[str]
) -> Iterator[tuple[Hit, Record]]:
    hits = space.search(text, notes, _SEARCHED, problems)
    if len(hits) >= _SEARCHED:  # Earlier notes must not crowd out the later.
        hits += space.search(text, replace(notes, since=answer.at), _SEARCHED, problems)
    near = {(hit.workspace, hit.id): hit for hit in hits if hit.strength >= _NEAR}
    found = space.load(sorted(near.values(), key=lambda hit: -hit.strength))
    later = [(hit, note) for hit, note in found if _stated(note) >= answer.at]
    return (pair for rank, pair in enumerate(later) if rank < _LOOSE_READ or pair[0].strength >= _CLOSE)


def _stated(note: Record) -> datetime:
    """A note that was given an earlier date, or was said again, is still news to the answer."""
    return max(note.at, note.created_at, note.fact.confirmed or note.at)


def _replaced_its_words(space: Workspace, note: Record, answer: Record) -> bool:
    """The note took over from one that the answer agrees with: the answer has the words that went."""
    if not (earlier := history.predecessors(space, note, ["replaced"])):
        return False
    said, now = set(terms(answer.body)) - set(terms(answer.cue)), set(terms(note.body))
    versions = (set(terms(old.body)) for old in earlier)
    return any(len(said & (before - now)) > len(said & (now - before)) for before in versions)


def _verdict(space: Workspace, answer: Record, text: str, hit: Hit, note: Record, bar: Bar) -> Verdict:
    if _replaced_its_words(space, note, answer):
        return Verdict.SURE
    whole, engine = note.details.in_context(note.body), space.engine
    try:
        newer = whole if len(whole) <= _LONGEST else hit.passage
        return verdict(engine, text, newer, bar, hit.strength, wait=engine.wait_for_models)
    except ModelError:
        return Verdict.UNREAD


def _written(space: Workspace, answer: Record) -> datetime:
    """Confirming it does not count, or two look-alikes would doubt each other in turn for ever."""
    edits = history.predecessors(space, answer, ["edited"])
    return max([answer.created_at, *(old.valid_until for old in edits if old.valid_until)])


def _may_mean_the_same(space: Workspace, one: str, other: str, hit: Hit) -> bool:
    engine = space.engine
    english = engine.reads_as_english(one) and engine.reads_as_english(other)
    with suppress(ModelError):
        if english and (judge := engine.judge.get(wait=engine.wait_for_models)):
            return all(judge.weigh(*pair).entailment >= _ENTAILED for pair in ((one, other), (other, one)))
    return hit.keyword >= _SHARED_WORDS or (english and (hit.similarity or 0) >= _ALIKE)
