"""The one list of what may answer a query: the hits of a search of each kind."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from wellkept.inference.ranker import Sort
from wellkept.language.chunks import PASSAGE_CHARACTERS
from wellkept.language.placeholders import gist
from wellkept.language.timeframes import may_name_a_time
from wellkept.memory.facts.records import happened
from wellkept.memory.recall.query import Query
from wellkept.memory.recall.timeline import STATES
from wellkept.models.enums import MemoryKind, MemoryState
from wellkept.models.records import ACTIVE, TRANSCRIPT, Filter, Hit

REPORTING_DELAY = timedelta(days=7)  # People tell of a thing for some days after it.
SAID = (MemoryKind.PERSONAL, MemoryKind.MESSAGE)
_SPARE, _SPARE_AMONG_MESSAGES = 12, 150  # Hits beyond those wanted. A turn is ranked by its neighbours too.
_LEADS_WITH_NEIGHBOURS = 12
_SORTS = {
    MemoryKind.PROJECT: Sort.NOTE,
    MemoryKind.TASK: Sort.LESSON,
    MemoryKind.ANSWER: Sort.ANSWER,
    MemoryKind.TOOL: Sort.ANSWER,
    MemoryKind.COMMIT: Sort.COMMIT,
}
Turn = tuple[str, str, int]  # Its workspace, its conversation and its position there.


@dataclass(eq=False)
class Match:
    """One memory, or one message with the facts that were drawn from it."""

    hits: list[Hit]  # The best first.
    chance: float = 0.0  # That the query needs it.
    is_wanted: bool = False  # Whether it reaches the cut-off for a caller who asked.
    elsewhere: list[Hit] = field(default_factory=list)  # In its conversation, if it stands for that.

    @property
    def hit(self) -> Hit:
        return self.hits[0]

    @property
    def is_a_transcript(self) -> bool:
        return self.sort is Sort.TRANSCRIPT

    @property
    def sort(self) -> Sort:
        if self.hit.kind not in SAID:
            return _SORTS[self.hit.kind]
        if not (thread := self.hit.thread):
            return Sort.FACT
        return Sort.TRANSCRIPT if thread.startswith(TRANSCRIPT) else Sort.CHAT


def gather(query: Query, where: Filter) -> dict[Sort, list[Match]]:
    """Each kind has a search of its own, so that many messages cannot crowd out a few notes."""
    turns: dict[Turn, Match] = {}
    for hit in sorted(_hits(query, where), key=lambda hit: hit.score, reverse=True):
        turns.setdefault(turn_of(hit), Match([])).hits.append(hit)
    by_sort: dict[Sort, list[Match]] = {}
    for match in turns.values():
        by_sort.setdefault(match.sort, []).append(match)
    # A person's facts and messages compete with each other, under the weights of whichever there are more of.
    if Sort.FACT in by_sort and Sort.CHAT in by_sort:
        fewer, more = sorted((Sort.CHAT, Sort.FACT), key=lambda sort: len(by_sort[sort]))
        by_sort[more] += by_sort.pop(fewer)
        for match in by_sort.get(Sort.FACT, ()):  # Among facts, a turn is known by its fact.
            match.hits.sort(key=lambda hit: hit.kind is MemoryKind.MESSAGE)
    return by_sort


def turn_of(hit: Hit) -> Turn:
    thread = hit.thread if hit.kind in SAID else None
    return hit.workspace, thread or hit.id, (hit.position or 0) if thread else 0


def _hits(query: Query, where: Filter) -> Iterator[Hit]:
    kinds, limit = list(MemoryKind) if where.kinds is None else where.kinds, query.top_k + _SPARE
    if said := [kind for kind in SAID if kind in kinds]:
        yield from _said(query, replace(where, kinds=said))
    for kind in (kind for kind in kinds if kind not in SAID):
        of_its_kind = replace(where, kinds=[kind])
        if kind is MemoryKind.PROJECT:  # A task seldom names the note that it needs.
            yield from query.search(replace(of_its_kind, states=STATES), limit, towards_notes=True)
        elif kind is MemoryKind.COMMIT and not query.space.store.count_passages(of_its_kind):
            continue
        else:  # A lesson is worded more generally than its task.
            text = gist(query.text).strip() if kind is MemoryKind.TASK else query.text
            yield from query.search(of_its_kind, limit, text, query.text)


def _said(query: Query, where: Filter) -> list[Hit]:
    space, question = query.space, query.question
    messages = replace(where, kinds=[MemoryKind.MESSAGE])
    has_messages = MemoryKind.MESSAGE in (where.kinds or ()) and space.store.count_passages(messages) > 0
    limit = query.top_k + (_SPARE_AMONG_MESSAGES if has_messages else _SPARE)
    # An earlier version leads to the current one, and a suggestion to its message.
    where = replace(where, states=[*STATES, *[MemoryState.SUGGESTED] * has_messages])
    hits = query.search(where, limit, question.text, question.keywords)
    # The best of the time in question may not be among the best of all time.
    narrower = [replace(where, until=query.as_of)] if query.as_of else []
    if query.period:
        first, last = query.period[0], query.period[1] + REPORTING_DELAY
        since, until = max(first, query.since or first), min(last, query.until or last)
        narrower.append(replace(where, since=since, until=until))
    for narrow in narrower if len(hits) >= limit else ():
        hits += query.search(narrow, query.top_k + 2 * _SPARE, question.text, question.keywords)
    hits = list({(hit.workspace, hit.id): hit for hit in hits}.values())
    hits = [hit for hit in hits if hit.thread not in query.without_threads]
    if query.period:
        dated = [hit for hit in hits if hit.kind is MemoryKind.PERSONAL and may_name_a_time(hit.passage)]
        for hit, fact in space.load(dated):
            hit.happened = happened(fact)
    return hits + (_neighbours(query, messages, hits) if has_messages else [])


def _neighbours(query: Query, messages: Filter, hits: Sequence[Hit]) -> list[Hit]:
    """The turns round the best hits. An answer may share no word with the query, while its question does."""
    leads = [hit for hit in hits[:_LEADS_WITH_NEIGHBOURS] if hit.thread]
    wanted = {(hit.thread or "", (hit.position or 0) + step) for hit in leads for step in (-1, 0, 1, 2)}
    wanted -= {(hit.thread, hit.position) for hit in hits if hit.kind is MemoryKind.MESSAGE}
    found = (
        query.space.store.find(replace(messages, states=ACTIVE, positions=sorted(wanted))) if wanted else []
    )
    return [Hit.beside(record, record.body[:PASSAGE_CHARACTERS]) for record in found]
