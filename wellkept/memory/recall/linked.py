"""Following one link: from the best result, by a subject that it names, to a memory that the query missed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wellkept.language.subjects import opening_word
from wellkept.memory.facts.marks import live_marks
from wellkept.memory.recall.candidates import Candidate
from wellkept.memory.recall.query import Query
from wellkept.memory.subjects.graph import Graph
from wellkept.models.enums import FACT_KINDS, MemoryKind
from wellkept.models.records import Hit, Record

_LEADS, _MOST_SUBJECTS, _GATHERED = 2, 12, 20
_CLEAR_LEAD = 0.2  # The chance from which a second result is worth following.
_MOST_NAMING = 4  # A subject that more memories name does not say which of them is meant.
_POSITION = 3  # A linked memory is put no further down than this.
_FOR_A_RARE_SUBJECT = 0.1


class _Link(NamedTuple):
    worth: float
    hit: Hit
    record: Record
    subject: str
    doubtful: bool


def follow_links(query: Query, ranked: list[Candidate]) -> list[Candidate]:
    """The same list, with the linked memory that best fits the query moved up or put in."""
    if (
        not ranked
        or (kind := ranked[0].record.kind) not in FACT_KINDS
        or query.top_k <= _LEADS
        or query.as_of
    ):
        return ranked
    clear = min(_CLEAR_LEAD, ranked[0].chance)
    leads = [one for one in ranked[:_LEADS] if one.record.kind is kind and one.chance >= clear]
    graph = Graph(query.space)
    words = " ".join(_words_of(graph, leads))
    hits = query.search(
        query.where([kind]),
        _GATHERED,
        keywords=words,
        towards_notes=kind is MemoryKind.PROJECT,
        needs_a_keyword=True,
    )
    others = query.space.load([hit for hit in hits if all(hit.id != lead.record.id for lead in leads)])
    shown, asked = {one.record.id for one in ranked[:_POSITION]}, graph.keys_in(query.text[:2000])
    marked = live_marks(query.space, [record for _, record in others])
    links = [
        link
        for lead in leads
        for link in _links(graph, lead, others, asked)
        if link.record.id not in shown and link.record.id not in marked
    ]
    links.sort(key=lambda link: link.worth, reverse=True)
    # A capital at the start of a sentence may be a name's, or only that of "Run" or "Never".
    is_common = query.space.engine.vocabulary.has
    if not (best := next((one for one in links if not (one.doubtful and is_common(one.subject))), None)):
        return ranked
    linked = Candidate.of(best.hit, best.record)
    linked.via = best.subject
    return [
        *ranked[:_POSITION],
        linked,
        *(one for one in ranked[_POSITION:] if one.record.id != best.record.id),
    ]


def _words_of(graph: Graph, leads: list[Candidate]) -> list[str]:
    """Their texts, and the other spellings of their subjects."""
    subjects = [one for lead in leads for one in graph.subjects_of(lead.record).values()]
    return [
        *(one for subject in subjects for one in graph.spellings(subject)),
        *(lead.text[:300] for lead in leads),
    ]


def _links(
    graph: Graph, lead: Candidate, others: list[tuple[Hit, Record]], asked: set[str]
) -> Iterator[_Link]:
    record = lead.record
    others = [
        pair
        for pair in others
        if pair[1].project in (record.project, None) and pair[1].speaker == record.speaker
    ]
    named, words = graph.subjects_of(record), set(re.findall(r"\w+", record.body[:2000]))
    openings = [
        word for one in (record, *(other for _, other in others)) if (word := opening_word(one.body)) in words
    ]
    subjects = {graph.key(word): word for word in openings} | named
    for key, subject in list(subjects.items())[:_MOST_SUBJECTS]:
        naming = [] if key in asked else [pair for pair in others if graph.names(pair[1], subject)]
        for hit, other in naming if len(naming) < _MOST_NAMING else ():
            worth = lead.chance + (hit.similarity or 0) + _FOR_A_RARE_SUBJECT / len(naming)
            yield _Link(worth, hit, other, subject, doubtful=key not in named and subject[0].isupper())
