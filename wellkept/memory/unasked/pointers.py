"""What a prompt brings up: usually nothing, and never more than two things."""

from collections.abc import Iterable
from dataclasses import replace

from wellkept.inference.ranker import UNASKED
from wellkept.language.identifiers import exact_names
from wellkept.language.terms import terms
from wellkept.memory.core import history
from wellkept.memory.facts.marks import live_marks
from wellkept.memory.projects.rule_files import is_read_by
from wellkept.memory.recall.amendments import counterpart, digest_of
from wellkept.memory.recall.exchanges import by_conversation
from wellkept.memory.recall.intent import Intent
from wellkept.memory.recall.query import Query
from wellkept.memory.recall.search import rank
from wellkept.memory.unasked import notes
from wellkept.memory.unasked.activity import Heard
from wellkept.memory.unasked.page import Line, pointer
from wellkept.models.enums import FACT_KINDS, MemoryKind, MemoryState
from wellkept.models.records import Record, thread_of_session

MOST = 2
_LONGEST_WHOLE = 1200  # Characters.
_LEAST_TERMS = 6  # With fewer, a prompt is about the work in hand: "fix the tests and push".
_AS_LIKELY = 0.2  # A second conversation with this share of the first's chance is on the same subject.
# Chances. A conversation costs far more to read than a note, and so must be likelier.
_WORTH_OPENING, _CERTAIN = 0.8, 0.98
_ABOUT_IT = 0.5  # The cosine of its digest.
_DIGEST_READ = 1500  # Characters.


def for_a_prompt(query: Query, session_id: str | None, heard: Heard) -> list[Line]:
    """A note says what was learnt, so a conversation is pointed to only if no note is likely to matter."""
    query = replace(
        query, top_k=MOST, is_a_prompt=True, without_threads=[thread_of_session(session_id or "")]
    )
    if query.intent is not Intent.TOPIC:
        return []
    if likely := _likely_notes(query):
        return [_line(query, note) for note in likely if note.id not in heard.whole][:MOST]
    lines = _conversations(query)
    if lines and lines[0].record.id in heard.named:  # The earlier adds nothing to the last word.
        return []
    return [line for line in lines if line.record.id not in heard.named]


def _likely_notes(query: Query) -> list[Record]:
    """Each after whatever may outdate it."""
    space = query.space
    matches = [match for kind in FACT_KINDS for match in rank(query, notes.within_reach(query, kind))]
    found: dict[str, Record] = {}
    for _, first in space.load([match.hit for match in matches if match.chance >= UNASKED]):
        note = [first, *history.successors(space, first)][-1]
        newer = [space.get(key) for key in live_marks(space, [note]).values()]
        found |= {one.id: one for one in [*newer, note] if one and one.current_state is MemoryState.ACTIVE}
    return [note for note in found.values() if not is_read_by(space.client, note)]


def _line(query: Query, note: Record) -> Line:
    is_short = len(note.body) <= _LONGEST_WHOLE
    return notes.whole(query.space, [note])[0] if is_short else pointer(note, query.space.engine.zone)


def _conversations(query: Query) -> list[Line]:
    """The past conversation that was about this, with any that goes with it. The later comes first."""
    opening = query.text[:2000]
    has_a_subject = len(set(terms(opening))) >= _LEAST_TERMS or exact_names(opening)
    if not (has_a_subject and (group := _likely_conversations(query))):
        return []
    if len(group) == 1:
        group += _held_by_people([counterpart(query, group[0])])
    group.sort(key=lambda digest: digest.at, reverse=True)
    remarks = ["the later, so read it first", "the earlier"] if len(group) > 1 else [""]
    return [pointer(one, query.space.engine.zone, remark) for one, remark in zip(group, remarks, strict=True)]


def _likely_conversations(query: Query) -> list[Record]:
    ranked = by_conversation(rank(query, notes.within_reach(query, MemoryKind.MESSAGE)))
    best = [match for match in ranked if match.is_a_transcript][:MOST]
    best = [match for match in best if match.chance >= _AS_LIKELY * best[0].chance]
    if sum(match.chance for match in best) < _WORTH_OPENING:
        return []
    kept, chance = [], 0.0
    for match in best:
        for digest in _held_by_people([digest_of(query, match.hit.thread)]):
            if match.chance >= _CERTAIN or _is_about(query, digest):
                kept.append(digest)
                chance += match.chance
    return kept if chance >= _WORTH_OPENING else []


def _is_about(query: Query, digest: Record) -> bool:
    """A long conversation touches on much in passing, and then its title gives no reason to open it."""
    embedder = query.space.engine.embedder.get()
    if query.vector is None or not embedder:
        return False
    return float(query.vector @ embedder.embed(digest.body[:_DIGEST_READ])) >= _ABOUT_IT


def _held_by_people(digests: Iterable[Record | None]) -> list[Record]:
    return [one for one in digests if one and one.said.digest and not one.said.digest.scripted]
