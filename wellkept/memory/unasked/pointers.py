"""What a prompt brings up: usually nothing, and never more than two things.

Much of a code base's talk sounds alike, so being close is not enough. It must stand out from the rest.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from statistics import mean

from wellkept.language.identifiers import exact_names
from wellkept.language.terms import terms
from wellkept.memory.core import history
from wellkept.memory.facts.marks import live_marks
from wellkept.memory.projects.rule_files import is_read_by
from wellkept.memory.recall.intent import Intent
from wellkept.memory.recall.query import Query
from wellkept.memory.unasked import notes
from wellkept.memory.unasked.activity import Heard
from wellkept.memory.unasked.page import Line, pointer
from wellkept.models.enums import FACT_KINDS, MemoryKind, MemoryState, MemoryType
from wellkept.models.records import Hit, Record, thread_of_session

MOST = 2
# Scores: a cosine, with keywords added.
_CERTAIN, _LIKELY, _USUAL = 0.7, 0.55, 0.38
_STANDS_OUT, _SAME_SUBJECT = 0.15, 0.62
_KEYWORDS, _ENOUGH_TERMS = 0.5, 16
_LEAST_TERMS = 6  # With fewer, a text is about the work in hand: "fix the tests and push".
_LONGEST_WHOLE = 1200  # Characters.
_NOTES_SEARCHED, _MESSAGES_SEARCHED = 8, 80


def for_notes(query: Query, heard: Heard) -> list[Line]:
    """A note that is all but certain to matter, or a pointer to a likely one that has not been named."""
    space = query.space
    if query.intent is not Intent.TOPIC:
        return []
    hits = [hit for kind in FACT_KINDS for hit in _gather(query, kind, _NOTES_SEARCHED, query.text)]
    hits.sort(key=lambda hit: -hit.score)
    background = max([_USUAL, *(hit.score for hit in hits[MOST:])])
    close = [hit for hit in hits[:MOST] if hit.score >= max(_LIKELY, background + _STANDS_OUT)]
    lines = []
    for hit, found in query.load(close):
        newer = [space.get(key) for key in live_marks(space, [found]).values()]
        for note in filter(None, [*newer, found]):
            if note.id in heard.whole or is_read_by(space.client, note):
                continue
            if hit.score >= _CERTAIN and len(note.body) <= _LONGEST_WHOLE:
                lines += notes.whole(space, [note])
            elif note.id not in heard.named and note.kind is MemoryKind.PROJECT:
                lines.append(
                    pointer(note, space.engine.zone, "may be outdated" * bool(note is found and newer))
                )
    return list({line.record.id: line for line in lines}.values())


def for_conversations(query: Query, session_id: str | None, named: Collection[str]) -> list[Line]:
    """The past conversation that was about this, with any that goes with it. The later comes first."""
    if not _has_a_subject(query.text):
        return []
    own = thread_of_session(session_id or "")
    scores = _by_conversation(query, query.text, {own}, passages=2)
    if not scores or max(scores.values()) < _LIKELY or not (best := _digests(query, list(scores)[:1])):
        return []
    group = [best[0], *_same_subject(query, best[0], own)]
    others = [score for thread, score in scores.items() if all(thread != one.thread for one in group)]
    if max(scores.values()) < max([_USUAL, *others]) + _STANDS_OUT:
        return []
    group.sort(key=lambda digest: digest.at, reverse=True)
    remarks = ["the later, which may amend the other", "the earlier"] if len(group) > 1 else [""]
    zone = query.space.engine.zone
    return [
        pointer(one, zone, remark) for one, remark in zip(group, remarks, strict=True) if one.id not in named
    ]


def _gather(query: Query, kind: MemoryKind, limit: int, text: str) -> list[Hit]:
    """Many passages hold every word of a short text, so its words count for less."""
    weight = _KEYWORDS * min(1.0, len(set(terms(text[:2000]))) / _ENOUGH_TERMS)
    hits = query.gather(notes.within_reach(query, kind), limit, text)
    for hit in hits:
        hit.score = (hit.similarity or 0.0) + weight * hit.keyword
    return hits


def _has_a_subject(text: str) -> bool:
    return len(set(terms(text[:2000]))) >= _LEAST_TERMS or bool(exact_names(text[:2000]))


def _by_conversation(
    query: Query, text: str, without: Collection[str | None], passages: int
) -> dict[str, float]:
    """By thread, the best first. One that was about the subject has several passages that speak of it."""
    found: dict[str, list[Hit]] = defaultdict(list)
    for hit in _gather(query, MemoryKind.MESSAGE, _MESSAGES_SEARCHED, text):
        if hit.thread and hit.thread not in without and _has_a_subject(hit.passage):
            found[hit.thread].append(hit)
    scores = {
        thread: mean(sorted([*(hit.score for hit in hits), *[_USUAL] * (passages - len(hits))])[-passages:])
        for thread, hits in found.items()
    }
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


def _digests(query: Query, threads: Sequence[str]) -> list[Record]:
    where = replace(
        notes.within_reach(query, MemoryKind.MESSAGE), threads=threads, types=[MemoryType.SUMMARY]
    )
    return [one for one in query.space.store.find(where) if one.said.digest and not one.said.digest.scripted]


def _same_subject(query: Query, digest: Record, own: str) -> list[Record]:
    """The conversation whose note has replaced one of this one's. Else one that is much the nearest to it."""
    space = query.space
    replaced = space.beside(
        digest, kinds=FACT_KINDS, threads=[digest.thread], states=[MemoryState.SUPERSEDED]
    )
    for note in space.store.find(replaced):
        threads = [one.thread for one in history.successors(space, note)[-1:]]
        if amending := _digests(query, [one for one in threads if one and one not in (digest.thread, own)]):
            return amending
    scores = _by_conversation(query, digest.body, {own, digest.thread}, passages=1)
    nearest, second = [*scores.values(), _USUAL, _USUAL][:2]
    return _digests(query, list(scores)[:1]) if nearest >= max(_SAME_SUBJECT, second + _STANDS_OUT) else []
