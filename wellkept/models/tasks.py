"""What task memory takes and returns."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

from pydantic import BaseModel

from wellkept.models.arguments import Batch, Cue, Text, read_as
from wellkept.models.details import Outcome, Source
from wellkept.models.records import Record


def outcome_of(score: float) -> Outcome:
    return "success" if score >= 0.8 else "partial" if score >= 0.4 else "failure"


class NewLesson(BaseModel):
    when_to_use: Cue
    content: Text


NewLessons = Annotated[Sequence[NewLesson | Mapping[str, Any]], read_as(Batch[NewLesson])]


class Lesson(BaseModel):
    id: str
    when_to_use: str
    content: str
    outcome: Outcome
    source: Source
    score: float  # The mean of the runs behind it.
    support: int  # How often it was seen.
    frequency: int  # How often it was reported on.
    utility: int  # How often it helped.
    project: str | None = None

    @classmethod
    def of(cls, record: Record) -> Self:
        details = record.lesson
        return cls(
            id=record.id,
            when_to_use=record.cue,
            content=record.body,
            outcome=details.outcome,
            source=details.source,
            score=1 if details.score is None else details.score,
            support=details.support,
            frequency=details.frequency,
            utility=details.utility,
            project=record.project,
        )


class Learnt(BaseModel):
    memories: list[Lesson]
    tool_calls: int = 0
    warnings: list[str] = []


class Advice(BaseModel):
    memories: list[Lesson]
    prompt_context: str
    warnings: list[str] = []
