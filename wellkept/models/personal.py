"""What personal memory returns."""

from datetime import datetime

from pydantic import BaseModel

from wellkept.models.enums import MemoryKind


class Fact(BaseModel):
    """A fact, or a message that serves as evidence."""

    id: str
    kind: MemoryKind
    content: str
    at: datetime  # When it was said.
    happened: str | None = None  # The time that the text speaks of: a date, a month, a year or a range.
    speaker: str | None = None
    message_id: str | None = None  # The id that the caller gave its message.
    maybe_outdated_by: str | None = None
    superseded_by: str | None = None
    valid_until: datetime | None = None
    truncated: bool | None = None


class Conflict(BaseModel):
    """Two facts that may not both hold. `update` with `replaces` or `coexists_with` settles it."""

    older: Fact
    newer: Fact
    likely_change: bool


class Recorded(BaseModel):
    memories: list[Fact] = []
    superseded: list[Fact] = []
    conflicts: list[Conflict] = []
    new_messages: int = 0
    warnings: list[str] = []


class Recalled(BaseModel):
    memories: list[Fact] = []
    warnings: list[str] = []
