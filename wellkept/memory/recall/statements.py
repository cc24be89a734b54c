"""Personal facts and messages: what was known at a time, and nothing for a stranger's question."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from itertools import takewhile

from wellkept.language.chunks import PASSAGE_CHARACTERS
from wellkept.language.terms import terms
from wellkept.language.timeframes import may_name_a_time
from wellkept.memory.core.workspace import is_relevant
from wellkept.memory.facts import evidence
from wellkept.memory.facts.marks import live_marks
from wellkept.memory.facts.records import happened
from wellkept.memory.recall import turns
from wellkept.memory.recall.candidates import LONGEST_WHOLE, Candidate
from wellkept.memory.recall.intent import Intent
from wellkept.memory.recall.linked import follow_links
from wellkept.memory.recall.query import Query
from wellkept.memory.recall.recap import IN_TIME
from wellkept.memory.recall.revisions import revisions_first
from wellkept.memory.recall.timeline import STATES, Timeline, has_a_figure, latest_figures_first
from wellkept.memory.recall.turns import TurnHits
from wellkept.models.enums import MemoryKind, MemoryState, MemoryType
from wellkept.models.links import Relation
from wellkept.models.records import ACTIVE, ASSISTANT, TRANSCRIPT, Hit, Record

_USUAL_BACKGROUND = 0.15
_IMPERSONAL = 0.13  # Added to the floors for a question that could be put to an encyclopaedia.
_LEAST_CONTEXT = 0.1
_FACT_CANDIDATES, _TIMED_CANDIDATES, _CHAT_CANDIDATES = 10, 30, 150
_LEADS_WITH_NEIGHBOURS = 12
_MOST_FROM_A_TRANSCRIPT = 2


@dataclass(frozen=True)
class Statements:
    """The floors are cosines."""

    kinds: Sequence[MemoryKind] = (MemoryKind.PERSONAL, MemoryKind.MESSAGE)
    fact_floor: float = 0.15  # A request touches a preference only faintly: a recipe, and an allergy.
    message_floor: float = 0.3  # Among many messages, some come this close to anything.
    document_floor: float = 0.0  # For imported notes, where it is higher than that of facts.
    with_replies: bool = True  # The assistant's.
    with_links: bool = False

    def rank(self, query: Query) -> list[Candidate]:
        ranked = _Ranking(self, query).run()
        return follow_links(query, ranked, MemoryKind.PERSONAL)[: query.top_k] if self.with_links else ranked


class _Ranking:
    def __init__(self, options: Statements, query: Query) -> None:
        self._options, self._query, self._space = options, query, query.space
        self._timeline = Timeline(query)
        self._records: dict[tuple[str, str], Record] = {}
        self._revised: dict[str, str] = {}
        self._shown_as: dict[object, MemoryKind] = {}  # For each turn: as its message, or as its facts.

    def run(self) -> list[Candidate]:
        query, top_k = self._query, self._query.top_k
        if not (gathered := self._gather()):
            return []
        ranked = turns.rank(gathered, query)
        wanted = [turn for turn in ranked if self._matters(turn)]
        self._revised = revisions_first(ranked, wanted, query)
        strengths = {hit.id: hit.strength for turn in wanted for hit in turn.hits}
        found: dict[str, Candidate] = {}
        rest = wanted
        while rest and len(found) < top_k:
            missing = top_k - len(found)
            self._take(rest[:missing], strengths, found)
            rest = rest[missing:]
        if any(has_a_figure(one.text) for one in found.values()):  # A further fact may hold a later one.
            facts = takewhile(lambda turn: not turn.hits[0].thread, rest[:_FACT_CANDIDATES])
            self._take([turn for turn in facts if has_a_figure(turn.hits[0].passage)], strengths, found)
        if query.period and query.intent is Intent.RECAP:
            for candidate in found.values():  # Their words matter little, and their date is right.
                candidate.relevance = IN_TIME
        return latest_figures_first(list(found.values()), query)[:top_k]

    def _take(
        self, batch: Sequence[TurnHits], strengths: dict[str, float], found: dict[str, Candidate]
    ) -> None:
        self._load([hit for turn in batch for hit in turn.hits])
        for turn in batch:
            for candidate in self._candidates(turn, strengths):
                if self._has_room_for(candidate.record, found.values()):
                    found.setdefault(candidate.record.id, candidate)

    def _has_room_for(self, record: Record, found: Iterable[Candidate]) -> bool:
        """One long transcript must not fill the results."""
        if record.speaker == ASSISTANT and not self._options.with_replies:
            return False
        session = record.kind is MemoryKind.MESSAGE and record.details.session_id
        return (
            not session
            or sum(one.record.details.session_id == session for one in found) < _MOST_FROM_A_TRANSCRIPT
        )

    def _gather(self) -> dict[turns.TurnKey, TurnHits]:
        query, question = self._query, self._query.question
        if self._has_messages():  # A turn is ranked by its neighbours too, so that takes many candidates.
            states, limit = [*STATES, MemoryState.SUGGESTED], query.top_k + _CHAT_CANDIDATES
        else:
            states, limit = list(STATES), query.top_k + _FACT_CANDIDATES
        where = query.where(self._options.kinds, states=states)
        hits = query.gather(where, limit, question.text, question.keywords)
        background = hits[limit - 1].score if len(hits) >= limit else _USUAL_BACKGROUND
        narrower = [replace(where, until=query.as_of)] if query.as_of else []
        if query.period:
            first, last = query.period[0], query.period[1] + timedelta(days=7)
            if not all(first.timestamp() <= hit.at <= last.timestamp() for hit in hits):
                since, until = max(first, query.since or first), min(last, query.until or last)
                narrower.append(replace(where, since=since, until=until))
        for narrow in narrower:  # The best of that time may not be among the best of all time.
            hits += query.gather(narrow, query.top_k + _TIMED_CANDIDATES, question.text, question.keywords)
        hits = list({(hit.workspace, hit.id): hit for hit in hits}.values())
        if query.period:
            self._note_what_happened_when(hits[:100])
        return turns.group(hits + self._neighbours(hits, background), background)

    def _has_messages(self) -> bool:
        messages = self._space.readable(kinds=[MemoryKind.MESSAGE])
        return MemoryKind.MESSAGE in self._options.kinds and self._space.store.count_passages(messages) > 0

    def _note_what_happened_when(self, hits: Sequence[Hit]) -> None:
        dated = [hit for hit in hits if hit.kind is MemoryKind.PERSONAL and may_name_a_time(hit.passage)]
        self._load(dated)
        for hit in dated:
            hit.happened = happened(record) if (record := self._record(hit)) else None

    def _neighbours(self, hits: Sequence[Hit], background: float) -> list[Hit]:
        """The turns round the best hits, which the search itself may have passed over."""
        leads = [
            hit
            for hit in hits[:_LEADS_WITH_NEIGHBOURS]
            if hit.thread and not hit.thread.startswith(TRANSCRIPT)
        ]
        wanted = {(hit.thread or "", (hit.position or 0) + step) for hit in leads for step in (-1, 0, 1, 2)}
        wanted -= {(hit.thread, hit.position) for hit in hits if hit.kind is MemoryKind.MESSAGE}
        if not wanted or MemoryKind.MESSAGE not in self._options.kinds:
            return []
        where = self._query.where([MemoryKind.MESSAGE], states=ACTIVE, positions=sorted(wanted))
        records = self._space.store.find(where)
        self._records |= {(record.workspace, record.id): record for record in records}
        return [Hit.beside(record, record.body[:PASSAGE_CHARACTERS], background - 0.1) for record in records]

    def _matters(self, turn: TurnHits) -> bool:
        question, options = self._query.question, self._options
        if question.days and self._query.intent is Intent.RECAP:
            return turns.in_time(turn, question.days, self._query.present.tzinfo)
        if any(is_relevant(hit, self._floors[hit.kind]) for hit in turn.hits):
            return True
        return turn.context >= _LEAST_CONTEXT + options.message_floor - Statements.message_floor

    @cached_property
    def _floors(self) -> dict[MemoryKind, float]:
        options, query = self._options, self._query
        raised = _IMPERSONAL if query.asks.for_general_knowledge else 0.0
        of_messages = options.fact_floor if query.question.speaker else options.message_floor + raised
        return {MemoryKind.PERSONAL: options.fact_floor + raised, MemoryKind.MESSAGE: of_messages}

    def _candidates(self, turn: TurnHits, strengths: dict[str, float]) -> Iterator[Candidate]:
        hit = turn.hits[0]
        if not (record := self._record(hit)):
            return
        if record.kind is MemoryKind.MESSAGE:
            yield from self._from_message(hit, record, turn)
        elif record.is_suggestion:
            yield from self._from_suggestion(hit, record, turn)
        elif record.type is not MemoryType.DOCUMENT or is_relevant(hit, self._options.document_floor):
            found = self._timeline.candidates(hit, record, strengths)
            yield from (candidate for candidate in found if self._is_first_of_its_turn(candidate.record))

    def _from_suggestion(self, hit: Hit, suggestion: Record, turn: TurnHits) -> Iterator[Candidate]:
        """It is no fact, and is never shown. But as one sentence of its message, it helps to find that."""
        as_message = [replace(hit, kind=MemoryKind.MESSAGE), *turn.hits[1:]]
        if not self._matters(replace(turn, hits=as_message)):
            return
        sources = list(suggestion.targets(Relation.DRAWN_FROM))
        for message in self._space.store.find(self._query.where([MemoryKind.MESSAGE], ids=sources), 1):
            yield from self._from_message(hit, message, turn)

    def _from_message(self, hit: Hit, message: Record, turn: TurnHits) -> Iterator[Candidate]:
        if not self._timeline.holds(message):
            return
        facts = [fact for fact in evidence.stated_in(self._space, message) if not fact.is_suggestion]
        stale = [fact for fact in facts if not self._timeline.holds(fact)]
        in_doubt = {fact.id for fact in stale} | live_marks(self._space, facts).keys()
        # Its words found this turn, so what has taken over from them is what the caller is after.
        for other in turn.hits:
            if other.id in in_doubt and other.strength >= hit.strength - 0.1:
                yield from self._candidates(TurnHits([other]), {})
                return
        text = evidence.text_without(message, stale)
        repeated = [terms(fact.body) for fact in facts if not evidence.first_stated_in(fact, message)]
        if text and terms(text) not in repeated and self._is_first_of_its_turn(message):
            candidate = Candidate.of(
                hit, message, text, LONGEST_WHOLE if message.said.digest else PASSAGE_CHARACTERS
            )
            candidate.relevance += turn.context
            candidate.maybe_outdated_by = self._revised.get(message.id)
            yield candidate

    def _is_first_of_its_turn(self, record: Record) -> bool:
        """False if its message, or a fact from that message, is among the results already."""
        turn = (record.workspace, record.thread or record.id, record.position)
        return self._shown_as.setdefault(turn, record.kind) is record.kind

    def _load(self, hits: Sequence[Hit]) -> None:
        missing = [hit for hit in hits if (hit.workspace, hit.id) not in self._records]
        self._records |= {(hit.workspace, hit.id): record for hit, record in self._query.load(missing)}

    def _record(self, hit: Hit) -> Record | None:
        return self._records.get((hit.workspace, hit.id))
