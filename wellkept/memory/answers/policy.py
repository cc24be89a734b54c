"""How candidates are ordered, and which action follows from the best one."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from wellkept.models import clock
from wellkept.models.decisions import RetrievalResult
from wellkept.models.entries import MemoryEntry
from wellkept.models.enums import MemoryAction
from wellkept.models.errors import InvalidInputError

_KEYWORD_SHARE = 0.01  # The semantic score already counts keywords.
_TIE = 0.002  # The most that recency, confidence and usage move a score, at the default weights.


class DecisionPolicy(ABC):
    """Subclass this, or DefaultPolicy, and pass an instance to `Memory(policy=...)`."""

    @abstractmethod
    def score(self, entry: MemoryEntry, semantic: float, keyword: float) -> float:
        """Candidates are ordered by this, the highest first."""

    @abstractmethod
    def select_action(
        self,
        results: list[RetrievalResult],
        *,
        replay_threshold: float,
        restore_threshold: float,
        verify_threshold: float,
    ) -> tuple[MemoryAction, float, str]:
        """The action for `results[0]`, with a confidence and a reason. `results` is never empty."""


@dataclass
class DefaultPolicy(DecisionPolicy):
    """Relevance decides. Recency, confidence and usage break ties, in the proportions of their weights."""

    semantic_weight: float = 0.55
    recency_weight: float = 0.15
    confidence_weight: float = 0.20
    usage_weight: float = 0.10
    recency_half_life_days: float = 30
    usage_cap: int = 20

    def __post_init__(self) -> None:
        if self.recency_half_life_days <= 0 or self.usage_cap <= 0:
            raise InvalidInputError("recency_half_life_days and usage_cap must be above 0.")

    def score(self, entry: MemoryEntry, semantic: float, keyword: float) -> float:
        return self.score_breakdown(entry, semantic, keyword)["policy_score"]

    def score_breakdown(self, entry: MemoryEntry, semantic: float, keyword: float) -> dict[str, float]:
        days = max(0.0, (clock.now() - entry.at).total_seconds() / 86400)
        recency = 0.5 ** (days / self.recency_half_life_days)
        usage = min(1.0, entry.access_count / self.usage_cap)
        shortfall = (
            self.recency_weight * (1 - recency)
            + self.confidence_weight * (1 - entry.confidence)
            + self.usage_weight * (1 - usage)
        )
        relevance = semantic + _KEYWORD_SHARE * (keyword - 1)
        score = max(0.0, relevance - _TIE * shortfall / max(self.semantic_weight, 0.01))
        return {
            "semantic_score": semantic,
            "keyword_score": keyword,
            "recency_score": recency,
            "confidence_score": entry.confidence,
            "usage_score": usage,
            "policy_score": score,
            "final_score": score,
        }

    def select_action(
        self,
        results: list[RetrievalResult],
        *,
        replay_threshold: float,
        restore_threshold: float,
        verify_threshold: float,
    ) -> tuple[MemoryAction, float, str]:
        if not results or results[0].decision_score < restore_threshold:
            score = results[0].decision_score if results else 0.0
            return MemoryAction.NONE, score, "Nothing stored is close to this question."
        best = results[0]
        score = best.decision_score
        close = score >= verify_threshold or best.entry.requires_verification
        if best.caution and close and not best.look_alike:
            fit = "fits" if best.same_meaning else "may fit"
            return MemoryAction.VERIFY, score, f"A stored answer {fit}, but {best.caution}."
        if best.same_meaning and score >= replay_threshold and not best.caution:
            return MemoryAction.REPLAY, score, "The same question was answered before."
        if best.look_alike:
            return MemoryAction.RESTORE, score, "A stored question looks alike, but asks something else."
        return MemoryAction.RESTORE, score, "A related question was answered before."
