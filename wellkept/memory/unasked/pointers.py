"""What a prompt brings up: usually nothing, and never more than two things."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from wellkept.inference.ranker import UNASKED, Sort
from wellkept.language.identifiers import exact_names
from wellkept.language.terms import terms
from wellkept.memory.core import history
from wellkept.memory.facts.marks import live_marks
from wellkept.memory.projects.rule_files import is_read_by
from wellkept.memory.recall.intent import Intent
from wellkept.memory.recall.query import Query
from wellkept.memory.recall.search import rank
from wellkept.memory.unasked import notes
from wellkept.memory.unasked.activity import Heard
from wellkept.memory.unasked.page import Line, pointer
from wellkept.models.enums import FACT_KINDS, MemoryKind, MemoryState, MemoryType
from wellkept.models.records import Record, thread_of_session

MOST = 2
_LONGEST_WHOLE = 1200  # Characters.
_LEAST_TERMS = 6  # With fewer, a prompt is about the work in hand: "fix the tests and push".
_COMPARED, _SAME_SUBJECT, _STANDS_OUT = 80, 0.62, 0.15  # Messages, and two strengths.
_AS_LIKELY = 0.2  # A second conversation with this share of the first's chance is on the same subject.


def for_a_prompt(query: Query, session_id: str | None, heard: Heard) -> list[Line]:
    """A note says what was learnt, so a conversation is pointed to only if no note is likely to matter."""
    query = replace(
        query, top_k=MOST, is_a_prompt=True, without_threads=[thread_of_session(session_id or "")]
    )
    if query.intent is not Intent.TOPIC:
        return []
    if likely := _likely_notes(query):
        return [_line(query, note) for note in likely if note.id not in heard.whole][:MOST]
    return [line for line in _conversations(query) if line.record.id not in heard.named]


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
        group += _amending(query, group[0])
    group.sort(key=lambda digest: digest.at, reverse=True)
    remarks = ["the later, which may amend the other", "the earlier"] if len(group) > 1 else [""]
    return [pointer(one, query.space.engine.zone, remark) for one, remark in zip(group, remarks, strict=True)]


def _likely_conversations(query: Query) -> list[Record]:
    chances: dict[str, float] = defaultdict(float)
    for match in rank(query, notes.within_reach(query, MemoryKind.MESSAGE)):
        if match.sort is Sort.TRANSCRIPT and match.hit.thread:
            chances[match.hit.thread] += match.chance
    threads = sorted(chances, key=chances.__getitem__, reverse=True)[:MOST]
    threads = [thread for thread in threads if chances[thread] >= _AS_LIKELY * chances[threads[0]]]
    return _digests(query, threads) if sum(map(chances.__getitem__, threads)) >= UNASKED else []


def _digests(query: Query, threads: Sequence[str]) -> list[Record]:
    where = replace(
        notes.within_reach(query, MemoryKind.MESSAGE), threads=threads, types=[MemoryType.SUMMARY]
    )
    return [one for one in query.space.store.find(where) if one.said.digest and not one.said.digest.scripted]


def _amending(query: Query, digest: Record) -> list[Record]:
    """The conversation whose note has replaced one of this one's. Else one that is surely on its subject."""
    space, known = query.space, [digest.thread or "", *query.without_threads]
    replaced = space.beside(
        digest, kinds=FACT_KINDS, threads=[digest.thread], states=[MemoryState.SUPERSEDED]
    )
    latest = [one for note in space.store.find(replaced) for one in history.successors(space, note)[-1:]]
    if amending := _digests(query, [one.thread for one in latest if one.thread and one.thread not in known]):
        return amending[:1]
    where = notes.within_reach(query, MemoryKind.MESSAGE)
    hits = [hit for hit in query.search(where, _COMPARED, digest.body) if hit.thread not in known]
    strengths = {hit.thread: hit.strength for hit in sorted(hits, key=lambda hit: hit.strength) if hit.thread}
    nearest, second = [*sorted(strengths.values(), reverse=True), 0, 0][:2]
    stands_out = nearest >= max(_SAME_SUBJECT, second + _STANDS_OUT)
    return _digests(query, [max(strengths, key=strengths.__getitem__)]) if stands_out else []
