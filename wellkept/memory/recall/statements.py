"""Dated recall: what was known at a time, the newer first, and nothing for a stranger's question."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta

from wellkept.language.chunks import PASSAGE_CHARACTERS, around
from wellkept.language.terms import terms
from wellkept.language.timeframes import may_name_a_time
from wellkept.memory.core import evidence, history
from wellkept.memory.core.workspace import Workspace, is_relevant
from wellkept.memory.facts.facts import happened, show, valid_from
from wellkept.memory.recall import turns as ranking
from wellkept.memory.recall.query import Question, read_question
from wellkept.memory.recall.turns import Place
from wellkept.models.enums import MemoryKind, MemoryState
from wellkept.models.personal import Fact
from wellkept.models.records import Hit, Record

# A request touches a preference only faintly ("what should I eat?", "I am allergic to nuts").
_FLOOR = 0.15
_IMPERSONAL_FLOOR = 0.28
_CHAT_FLOOR = 0.3  # Among many messages, some come this close to anything.
_LEAST_CONTEXT = 0.1
_FACT_CANDIDATES, _TIMED_CANDIDATES, _CHAT_CANDIDATES = 10, 30, 150
_LEADS_WITH_NEIGHBOURS = 12
_LONGEST_WHOLE = 3 * PASSAGE_CHARACTERS


class Recall:
    """One question. `now` carries the user's zone."""

    def __init__(self, space: Workspace, query: str, now: datetime, as_of: datetime | None) -> None:
        self._space, self._zone, self._as_of = space, now.tzinfo, as_of
        self._question: Question = read_question(
            query, space.store.speakers(space.readable().workspaces), now.date()
        )
        self._period: tuple[datetime, datetime] | None = None
        if days := self._question.days:
            self._period = (
                datetime.combine(days[0], time.min, self._zone),
                datetime.combine(days[1], time.max, self._zone),
            )
        self._records: dict[tuple[str, str], Record] = {}
        self._taken: dict[object, str] = {}  # The kind of result that holds each place.
        self.warnings: list[str] = []

    def run(self, top_k: int) -> list[Fact]:
        places = self._places(top_k)
        found: dict[str, Fact] = {}
        wanted = [place for place in ranking.rank(places, self._question, self._zone) if self._bears(place)]
        strengths = {hit.id: hit.strength for place in wanted for hit in place.hits}
        for start in range(0, len(wanted), top_k):
            batch = wanted[start : start + top_k]
            self._load([hit for place in batch for hit in place.hits])
            for place in batch:
                for fact in self._results(place, strengths):
                    found.setdefault(fact.id, fact)
                if len(found) >= top_k:
                    return list(found.values())[:top_k]
        return list(found.values())

    def _places(self, top_k: int) -> dict[tuple[str, str, int], Place]:
        space, question = self._space, self._question
        where = space.readable(
            kinds=[MemoryKind.PERSONAL, MemoryKind.MESSAGE],
            states=[MemoryState.ACTIVE, MemoryState.SUPERSEDED],
        )
        limit = top_k + _FACT_CANDIDATES
        hits = space.search(question.text, where, limit, self.warnings, keywords=question.keywords)
        if any(hit.thread for hit in hits):
            limit = top_k + _CHAT_CANDIDATES
            hits = space.search(question.text, where, limit, [], keywords=question.keywords)
        background = hits[limit - 1].score if len(hits) >= limit else _FLOOR
        narrower = [replace(where, until=self._as_of)] if self._as_of else []
        if self._period:
            first, last = self._period[0], self._period[1] + timedelta(days=7)
            if not all(first.timestamp() <= hit.at <= last.timestamp() for hit in hits):
                narrower.append(replace(where, since=first, until=last))
        for narrow in narrower:  # The best of that time may not be among the best of all time.
            hits += space.search(
                question.text, narrow, top_k + _TIMED_CANDIDATES, [], keywords=question.keywords
            )
        hits = list({(hit.workspace, hit.id): hit for hit in hits}.values())
        if self._period:
            dated = [
                hit for hit in hits[:100] if hit.kind is MemoryKind.PERSONAL and may_name_a_time(hit.passage)
            ]
            self._load(dated)
            for hit in dated:
                hit.happened = happened(record) if (record := self._record(hit)) else None
        return ranking.gather(hits + self._neighbours(hits, background), background)

    def _neighbours(self, hits: Sequence[Hit], background: float) -> list[Hit]:
        """The turns round the best hits, which the search itself may have passed over."""
        leads = [hit for hit in hits[:_LEADS_WITH_NEIGHBOURS] if hit.thread]
        wanted = {
            (hit.thread or "", (hit.position or 0) + offset) for hit in leads for offset in (-1, 0, 1, 2)
        }
        wanted -= {(hit.thread, hit.position) for hit in hits if hit.kind is MemoryKind.MESSAGE}
        if not wanted:
            return []
        where = self._space.readable(
            kinds=[MemoryKind.MESSAGE], states=[MemoryState.ACTIVE], positions=sorted(wanted)
        )
        return [
            Hit(
                r.workspace,
                r.id,
                r.kind,
                r.at.timestamp(),
                r.thread,
                r.position,
                r.speaker,
                r.body[:PASSAGE_CHARACTERS],
                0,
                0.0,
                score=background - 0.1,
            )
            for r in self._space.store.find(where)
        ]

    def _bears(self, place: Place) -> bool:
        question = self._question
        if question.only_a_time:
            return ranking.in_time(place, question.days, self._zone)
        floor = _IMPERSONAL_FLOOR if question.impersonal else _FLOOR
        chat_floor = _CHAT_FLOOR + floor - _FLOOR if not question.speaker else _FLOOR
        if any(
            is_relevant(hit, chat_floor if hit.kind is MemoryKind.MESSAGE else floor) for hit in place.hits
        ):
            return True
        return place.context >= _LEAST_CONTEXT

    def _results(self, place: Place, strengths: dict[str, float]) -> Iterator[Fact]:
        """The place as one result, after any later fact on its subject."""
        hit = place.hits[0]
        if not (record := self._record(hit)):
            return
        if record.kind is MemoryKind.MESSAGE:
            yield from self._from_message(hit, record, place)
            return
        versions = [record, *history.successors(self._space, record)] if record.superseded_by else [record]
        valid = [version for version in versions if self._holds(version)]
        for version in reversed(valid):
            later = self._later(version, hit.strength, strengths)
            yield from (show(fact) for fact in later if self._takes_a_place(fact))
            if not self._takes_a_place(version):
                continue
            fact = self._shown(version, hit, version.body)
            if (doubt := version.details.get("maybe_outdated_by")) in {fact.id for fact in later}:
                fact.maybe_outdated_by = doubt
            yield fact

    def _from_message(self, hit: Hit, message: Record, place: Place) -> Iterator[Fact]:
        if not self._holds(message):
            return
        facts = evidence.stated_in(self._space, message)
        stale = [fact for fact in facts if not self._holds(fact)]
        doubted = [fact for fact in facts if "maybe_outdated_by" in fact.details]
        # Its words found this place, so what has taken over from them is what the caller is after.
        for other in place.hits:
            if any(fact.id == other.id for fact in stale + doubted) and other.strength >= hit.strength - 0.1:
                yield from self._results(Place([other]), {})
                return
        text = evidence.text_without(message, stale)
        repeated = [terms(fact.body) for fact in facts if fact.id in message.details.get("repeats", ())]
        if text and terms(text) not in repeated and self._takes_a_place(message):
            yield self._shown(message, hit, text)

    def _takes_a_place(self, record: Record) -> bool:
        """False if its message, or a fact from that message, is among the results already."""
        place = (record.workspace, record.thread or record.id, record.position)
        return self._taken.setdefault(place, record.kind) == record.kind

    def _holds(self, record: Record) -> bool:
        """Whether it was true at the time in question."""
        question = self._question
        if self._as_of and valid_from(record) > self._as_of:
            return False
        looks_back = self._period if question.about_the_past and not self._as_of else None
        if record.current_state is MemoryState.ACTIVE:
            if self._as_of and "confirmed" in record.details and self._interrupted(record, self._as_of):
                return False
            return not (looks_back and valid_from(record) > looks_back[1] and self._took_over(record))
        if record.details.get("superseded_because") not in ("inferred", "replaced") or not record.valid_until:
            return False
        if self._as_of:
            return self._as_of < record.valid_until
        if looks_back:
            return looks_back[0] < record.valid_until and valid_from(record) <= looks_back[1]
        return question.wants_history

    def _interrupted(self, record: Record, then: datetime) -> bool:
        """It held before and holds again, but something else did at that time."""
        between = history.predecessors(self._space, record, ["inferred", "replaced"])
        return any(
            valid_from(record) < valid_from(one) <= then < (one.valid_until or then) for one in between
        )

    def _took_over(self, record: Record) -> bool:
        return bool(history.predecessors(self._space, record, ["inferred", "replaced"]))

    def _later(self, fact: Record, strength: float, strengths: dict[str, float]) -> list[Record]:
        linked = fact.details.get("followed_by", ())
        doubt = fact.details.get("maybe_outdated_by")
        ids = [one for one in linked if one == doubt or strengths.get(one, 0) >= strength / 4]
        found = self._space.store.find(self._space.readable(ids=ids)) if ids else []
        current = [
            (history.successors(self._space, one) or [one])[-1] if not self._holds(one) else one
            for one in found
        ]
        return sorted(filter(self._holds, current), key=valid_from, reverse=True)

    def _shown(self, record: Record, hit: Hit, text: str) -> Fact:
        if len(text) <= (_LONGEST_WHOLE if record.kind is MemoryKind.PERSONAL else PASSAGE_CHARACTERS):
            return show(record, text)
        return show(record, around(hit.passage, text)).model_copy(update={"truncated": True})

    def _load(self, hits: Sequence[Hit]) -> None:
        missing = [hit for hit in hits if (hit.workspace, hit.id) not in self._records]
        self._records |= {(hit.workspace, hit.id): record for hit, record in self._space.load(missing)}

    def _record(self, hit: Hit) -> Record | None:
        return self._records.get((hit.workspace, hit.id))
