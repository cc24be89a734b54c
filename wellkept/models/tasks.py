"""What task memory takes and returns."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel

from wellkept.models.arguments import Batch, Query, Text, read_as

Outcome = Literal["success", "partial", "failure"]


class NewLesson(BaseModel):
    when_to_use: Query
    content: Text


NewLessons = Annotated[Sequence[NewLesson | Mapping[str, Any]], read_as(Batch[NewLesson])]


class Lesson(BaseModel):
    id: str
    when_to_use: str
    content: str
    outcome: Outcome


class Learnt(BaseModel):
    memories: list[Lesson]
    warnings: list[str] = []


class Advice(BaseModel):
    memories: list[Lesson]
    prompt_context: str
    warnings: list[str] = []
