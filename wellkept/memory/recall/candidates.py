"""One result of a recall, before it is worded."""

from dataclasses import dataclass
from functools import cached_property

from wellkept.language.chunks import PASSAGE_CHARACTERS, around
from wellkept.models.enums import MemoryKind
from wellkept.models.personal import Fact
from wellkept.models.records import Hit, Record

LONGEST_WHOLE = 3 * PASSAGE_CHARACTERS
_STANDS_ALONE = 20  # Characters.


@dataclass
class Candidate:
    record: Record
    text: str  # Its body, or the part of it to show.
    chance: float = 1.0  # That the query needs it.
    hit: Hit | None = None  # None if no search found it, as in a briefing.
    is_excerpt: bool = False
    is_an_exchange: bool = False  # Its text names its speakers.
    offset: int = 0  # Where that begins in its conversation.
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
            return cls(record, text, hit=hit)
        passage = hit.passage.removeprefix(record.details.in_context(""))
        return cls(record, around(passage, record.details.content, text), hit=hit, is_excerpt=True)

    @property
    def is_a_message(self) -> bool:
        return self.record.kind is MemoryKind.MESSAGE

    @cached_property
    def wording(self) -> object:
        """Equal for two that say the same. "Yes." answers many questions, but a sentence stands alone."""
        record = self.record
        text = " ".join(record.details.in_context(self.text).casefold().rstrip(". ").split())
        return text, record.project, record.speaker, record.cue if len(text) < _STANDS_ALONE else ""

    def as_fact(self) -> Fact:
        fact = Fact.of(self.record, self.text)
        fact.maybe_outdated_by, fact.truncated = self.maybe_outdated_by, self.is_excerpt or None
        return fact
