"""What the scorer of a kind gives to the pipeline."""

from dataclasses import dataclass
from typing import Protocol

from wellkept.language.chunks import PASSAGE_CHARACTERS, around
from wellkept.memory.recall.query import Query
from wellkept.models.personal import Fact
from wellkept.models.records import Hit, Record

LONGEST_WHOLE = 3 * PASSAGE_CHARACTERS


@dataclass
class Candidate:
    record: Record
    text: str  # Its body, or the part of it to show.
    relevance: float = 0.0  # On one scale for all kinds: about a cosine, with keywords added.
    hit: Hit | None = None  # None if no search found it, as in a briefing.
    is_excerpt: bool = False
    maybe_outdated_by: str | None = None
    check: str = ""  # Why it should be verified.
    via: str | None = None  # The subject by which a link led to it.

    @classmethod
    def of(
        cls, hit: Hit, record: Record, text: str | None = None, longest: int = LONGEST_WHOLE
    ) -> "Candidate":
        """A long text is cut to the passage that matched."""
        text = record.body if text is None else text
        if len(text) <= longest:
            return cls(record, text, hit.relevance, hit)
        passage = hit.passage.removeprefix(record.details.in_context(""))
        return cls(record, around(passage, record.details.content, text), hit.relevance, hit, is_excerpt=True)

    def as_fact(self) -> Fact:
        fact = Fact.of(self.record, self.text)
        fact.maybe_outdated_by, fact.truncated = self.maybe_outdated_by, self.is_excerpt or None
        return fact


class Scorer(Protocol):
    def rank(self, query: Query) -> list[Candidate]:
        """At most `query.top_k` that are worth showing, in the order in which they should be read."""
