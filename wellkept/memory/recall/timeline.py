"""Which version of a fact held at the time in question, and which later facts must be read before it."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from wellkept.language.identifiers import exact_names, share_named
from wellkept.memory.core import history
from wellkept.memory.facts.records import in_order, valid_from
from wellkept.memory.recall.candidates import Candidate
from wellkept.memory.recall.query import Query
from wellkept.models.details import Cause
from wellkept.models.enums import FACT_KINDS, MemoryState
from wellkept.models.links import IN_DOUBT, Relation
from wellkept.models.records import Hit, Record

STATES = (MemoryState.ACTIVE, MemoryState.SUPERSEDED)
_CHANGES: tuple[Cause, ...] = ("inferred", "replaced")  # Unlike an edit, they leave a past that was true.
_ABOUT_AS_RELEVANT, _RELEVANT_AT_ALL = 0.85, 0.3  # Shares of the older fact's strength.


class Timeline:
    def __init__(self, query: Query) -> None:
        self._query, self._space = query, query.space
        self._followed: set[str] = set()

    def candidates(self, hit: Hit, record: Record, strengths: Mapping[str, float]) -> Iterator[Candidate]:
        """The versions of a fact that hold, the latest first, each after any later fact on its subject.

        `strengths` has those of the query's other hits.
        """
        if record.id in self._followed:
            return
        versions = [record, *history.successors(self._space, record)]
        self._followed.update(version.id for version in versions)
        for version in filter(self.holds, reversed(versions)):
            later = self._later(version, hit.strength, strengths)
            names = exact_names(self._query.question.keywords) if later and hit.exact == 1 else []
            # The note that has the query's identifier goes before one that has only its look-alike.
            behind = [fact for fact in later if names and share_named(names, fact.body) < 1]
            for fact in [*(fact for fact in later if fact not in behind), version, *behind]:
                candidate, doubts = Candidate.of(hit, fact), fact.targets(Relation.MAYBE_OUTDATED_BY)
                candidate.maybe_outdated_by = next((one.id for one in later if one.id in doubts), None)
                yield candidate

    def holds(self, record: Record) -> bool:
        """Whether it was true at the time in question."""
        as_of = self._query.as_of
        if as_of and valid_from(record) > as_of:
            return False
        period = self._query.period
        if period and (as_of or not self._query.asks.about_the_past):
            period = None
        if record.current_state is MemoryState.ACTIVE:
            if (
                as_of
                and record.kind in FACT_KINDS
                and record.fact.confirmed
                and self._interrupted(record, as_of)
            ):
                return False
            return not (period and valid_from(record) > period[1] and self._took_over(record))
        if record.details.superseded_because not in _CHANGES or not record.valid_until:
            return False
        if as_of:
            return as_of < record.valid_until
        if period:
            return period[0] < record.valid_until and valid_from(record) <= period[1]
        return self._query.asks.for_an_earlier_value

    def _interrupted(self, record: Record, then: datetime) -> bool:
        """It held before and holds again, but something else did at that time."""
        between = history.predecessors(self._space, record, _CHANGES)
        return any(
            valid_from(record) < valid_from(one) <= then < (one.valid_until or then) for one in between
        )

    def _took_over(self, record: Record) -> bool:
        return bool(history.predecessors(self._space, record, _CHANGES, limit=1))

    def _later(self, fact: Record, strength: float, strengths: Mapping[str, float]) -> list[Record]:
        """What may outdate it, and what may outdate that, the latest first.

        A mere neighbour comes first only if it fits the query about as well.
        """
        neighbours = fact.targets(Relation.FOLLOWED_BY)
        ids = [
            one
            for one, note in neighbours.items()
            if strengths.get(one, 0)
            >= strength * (_RELEVANT_AT_ALL if note == IN_DOUBT else _ABOUT_AS_RELEVANT)
        ]
        ids += fact.targets(Relation.MAYBE_OUTDATED_BY)
        later, seen = dict[str, Record](), {fact.id}
        while ids := list(set(ids) - seen):
            seen.update(ids)
            found = self._space.store.find(self._space.beside(fact, ids=ids))
            current = [
                one if self.holds(one) else [one, *history.successors(self._space, one)][-1] for one in found
            ]
            later |= {one.id: one for one in current if one.id != fact.id and self.holds(one)}
            ids = [key for one in later.values() for key in one.targets(Relation.MAYBE_OUTDATED_BY)]
        return sorted(later.values(), key=in_order, reverse=True)
