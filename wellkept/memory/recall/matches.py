"""Plain matches: records ranked by their own words and meaning alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from wellkept.memory.answers.outdated import later_note
from wellkept.memory.answers.reuse import caution
from wellkept.memory.core.workspace import is_relevant
from wellkept.memory.facts import evidence
from wellkept.memory.recall.candidates import Candidate
from wellkept.memory.recall.cures import is_about_another_error
from wellkept.memory.recall.query import Query
from wellkept.memory.tool_use.upkeep import up_to_date
from wellkept.models.enums import MemoryKind
from wellkept.models.records import ACTIVE, Hit

_LEAST_GATHERED = 30


@dataclass(frozen=True)
class Matches:
    """For `search` and the dashboard."""

    kinds: Sequence[MemoryKind] | None
    floor: float = 0.25  # Cosine.
    conditions: Mapping[str, Any] = field(default_factory=dict)

    def rank(self, query: Query) -> list[Candidate]:
        hits = query.gather(query.where(self.kinds, **self.conditions), max(_LEAST_GATHERED, query.top_k))
        best: dict[object, Hit] = {}  # Of a fact and the message that it came from, only the better.
        for hit in hits:
            if is_relevant(hit, self.floor):
                best.setdefault(hit.id if hit.position is None else (hit.thread, hit.position), hit)
        found = []
        for hit, record in query.load([*best.values()][: query.top_k]):
            stale = [
                fact
                for fact in evidence.stated_in(query.space, record)
                if fact.current_state not in ACTIVE and not fact.is_suggestion
            ]
            if text := evidence.text_without(record, stale):
                found.append(Candidate.of(hit, record, text))
        return found


@dataclass(frozen=True)
class NearestAnswers:
    """For `resolve`, which compares each with the question, and reports even a near miss."""

    conditions: Mapping[str, Any]

    def rank(self, query: Query) -> list[Candidate]:
        hits = query.gather(query.where([MemoryKind.ANSWER], **self.conditions), query.top_k)
        return [
            Candidate(record, record.body, hit.relevance, hit)
            for hit, record in query.load(hits[: query.top_k])
        ]


@dataclass(frozen=True)
class AnswersAsContext:
    floor: float

    def rank(self, query: Query) -> list[Candidate]:
        hits = query.gather(query.where([MemoryKind.ANSWER]), query.top_k)
        found = []
        for hit, record in query.load([hit for hit in hits if is_relevant(hit, self.floor)][: query.top_k]):
            candidate = Candidate.of(hit, record)
            candidate.check = caution(record, query.present.tzinfo)
            doubt = later_note(query.space, record, candidate.text)
            if doubt and (note := doubt.cause):
                candidate.maybe_outdated_by = note.id
                found.append(Candidate.of(hit, note))
            elif doubt:
                candidate.check = candidate.check or doubt.reason
            found.append(candidate)
        return found


@dataclass(frozen=True)
class Guidelines:
    """Of the tools that the query names or describes."""

    floor: float

    def rank(self, query: Query) -> list[Candidate]:
        hits = query.gather(query.where([MemoryKind.TOOL]), query.top_k)
        close = [hit for hit in hits if is_relevant(hit, self.floor)][: query.top_k]
        found = [(hit, up_to_date(query.space, record)) for hit, record in query.load(close)]
        return [
            Candidate.of(hit, record, longest=len(record.body))
            for hit, record in found
            if not is_about_another_error(query, record)
        ]
