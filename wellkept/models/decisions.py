"""The outcome of asking answer memory a question."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel

from wellkept.models.entries import MemoryEntry
from wellkept.models.enums import MemoryAction
from wellkept.models.personal import Fact
from wellkept.models.records import LogEntry


class RetrievalResult(BaseModel):
    """A stored answer, compared with the question.

    `semantic_score` is on the scale of the thresholds: 1 for the same question, 0.95 for a wording that it
    was reported helpful for, 0.70 to 0.84 for a related question, and less for a stranger.
    """

    entry: MemoryEntry
    semantic_score: float
    keyword_score: float = 0.0
    final_score: float = 0.0
    rank: int = 0
    same_meaning: bool = False  # The same question, or a wording that it was reported helpful for.
    differences: list[str] = []
    look_alike: bool = False  # A number, an identifier, a symbol or the direction differs.
    caution: str = ""  # Why the answer may no longer hold.
    outdated_by: Fact | MemoryEntry | None = None  # The later note or answer that the caution speaks of.
    passage: str = ""

    @property
    def decision_score(self) -> float:
        return self.semantic_score

    @property
    def similarity(self) -> float:
        return self.decision_score


class MemoryDecision(BaseModel):
    action: MemoryAction
    query: str
    confidence: float
    response: str | None = None
    memory: MemoryEntry | None = None
    context: list[RetrievalResult] = []
    reason: str = ""
    matched: list[str] = []
    reasons: list[str] = []
    scores: dict[str, float] = {}
    differences: list[str] = []
    near_misses: list[RetrievalResult] = []
    warnings: list[str] = []

    def explain(self) -> str:
        """The decision, its reasons and the best candidate's scores, as text."""
        lines = [f"Action: {self.action} (confidence {self.confidence:.2f})"]
        lines += [f"Reason: {reason}" for reason in self.reasons or [self.reason]]
        lines += [f"Matched: {memory_id}" for memory_id in self.matched]
        lines += [f"Differs: {difference}" for difference in self.differences]
        lines += [f"  {name:<17}{score:.3f}" for name, score in self.scores.items()]
        lines += [f"Warning: {warning}" for warning in self.warnings]
        return "\n".join(lines)


class LoggedDecision(BaseModel):
    """What an agent was told, for a person to look through."""

    id: str
    at: datetime
    query: str
    action: MemoryAction
    reason: str
    matched: list[str]
    memory: MemoryEntry | None  # The first that matched, as it is now.
    told: MemoryEntry | None = None  # The same as it was then, which is an earlier version if it was edited.
    wrong: bool  # It has since been reported wrong for this question.

    @classmethod
    def of(
        cls, entry: LogEntry, answer: MemoryEntry | None, told: MemoryEntry | None, *, wrong: bool
    ) -> Self:
        own = {"id": entry.id, "at": entry.at, "query": entry.text, "wrong": wrong}
        return cls.model_validate(entry.data | own | {"memory": answer, "told": told})
