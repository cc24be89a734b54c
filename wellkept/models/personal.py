"""What personal and project memory return."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel

from wellkept.models.details import FactDetails
from wellkept.models.enums import FACT_KINDS, MemoryKind
from wellkept.models.records import Record


class Fact(BaseModel):
    """A fact, or a message that serves as evidence."""

    id: str
    kind: MemoryKind
    content: str
    at: datetime  # When it was said.
    title: str | None = None
    happened: str | None = None  # The time that the text speaks of: a date, a month, a year or a range.
    speaker: str | None = None
    message_id: str | None = None  # The id that the caller gave its message.
    maybe_outdated_by: str | None = None
    superseded_by: str | None = None
    valid_until: datetime | None = None
    truncated: bool | None = None
    project: str | None = None
    about: str | None = None
    heading: str | None = None  # What it stood under, in the file that it was imported from.
    pinned: bool | None = None
    check: str | None = None  # Why it should be verified before it is used.
    avoid: list[str] | None = None
    shared: str | None = None  # The name of its file in .wellkept/notes.

    @classmethod
    def of(cls, record: Record, content: str | None = None) -> Self:
        details = record.fact if record.kind in FACT_KINDS else FactDetails()
        return cls(
            id=record.id,
            kind=record.kind,
            content=record.body if content is None else content,
            at=record.at,
            title=record.title or None,
            happened=details.happened,
            speaker=record.speaker,
            message_id=record.said.message_id,
            superseded_by=record.superseded_by,
            valid_until=record.valid_until,
            project=record.project,
            about=details.about,
            heading=(details.origin and details.origin.heading) or None,
            pinned=record.pinned or None,
            avoid=details.avoid or None,
            shared=details.shared.file if details.shared else None,
        )


class Conflict(BaseModel):
    """Two facts that may not both hold. `update` with `replaces` or `coexists_with` settles it."""

    older: Fact
    newer: Fact
    likely_change: bool


class Recorded(BaseModel):
    memories: list[Fact] = []
    superseded: list[Fact] = []
    conflicts: list[Conflict] = []
    similar: list[Fact] = []  # The nearest active facts, so that the writer can say which it replaces.
    suggestions: list[Fact] | None = None  # Perhaps worth keeping. Setting its state to active keeps one.
    new_messages: int = 0
    near_subjects: list[str] | None = None  # Those that exist, and are much like the `about` that was given.
    warnings: list[str] = []


class Recalled(BaseModel):
    memories: list[Fact] = []
    warnings: list[str] = []
