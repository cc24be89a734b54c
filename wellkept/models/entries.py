"""A memory as callers see it."""

import uuid
from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel, Field, model_validator

from wellkept.models import clock
from wellkept.models.enums import MemoryKind, MemoryScope, MemoryState, MemoryType
from wellkept.models.records import Record


class MemoryEntry(BaseModel):
    """A copy of one memory. `query` is its cue, which facts and messages lack; `response` is its body."""

    id: str = Field(default_factory=lambda: str(uuid.uuid4()))
    query: str
    response: str
    content: str = ""
    type: MemoryType = MemoryType.CONVERSATION
    scope: MemoryScope = MemoryScope.USER
    metadata: dict[str, Any] = {}
    tags: list[str] = []
    confidence: float = Field(default=1.0, ge=0, le=1)
    created_at: datetime = Field(default_factory=clock.now)
    updated_at: datetime = Field(default_factory=clock.now)
    access_count: int = 0
    last_accessed_at: datetime | None = None
    archived: bool = False
    requires_verification: bool = False
    expires_at: datetime | None = None
    state: MemoryState = MemoryState.ACTIVE
    kind: MemoryKind = MemoryKind.ANSWER
    workspace: str = "default"
    at: datetime = Field(default_factory=clock.now)
    superseded_by: str | None = None
    author: str | None = None
    warnings: list[str] = []  # About the call that returned this copy; not stored.

    @model_validator(mode="after")
    def _content_defaults_to_response(self) -> Self:
        self.content = self.content or self.response
        return self

    @classmethod
    def of(cls, record: Record, warnings: list[str] | None = None) -> Self:
        shared = {name: value for name, value in record if name in cls.model_fields and name != "state"}
        return cls(
            **shared,
            query=record.cue,
            response=record.body,
            content=record.details.get("content", ""),
            state=record.current_state,
            archived=record.state is MemoryState.ARCHIVED,
            requires_verification=record.details.get("requires_verification", False),
            warnings=warnings or [],
        )

    @property
    def is_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= clock.now()

    def refresh_state(self) -> None:
        """Bring this copy's `state` up to date with its `archived` flag and the clock."""
        if self.archived:
            self.state = MemoryState.ARCHIVED
        elif self.state is not MemoryState.SUPERSEDED:
            self.state = MemoryState.EXPIRED if self.is_expired else MemoryState.ACTIVE

    def touch(self) -> None:
        """Count one use on this copy."""
        self.access_count += 1
        self.last_accessed_at = clock.now()

    def to_dict(self) -> dict[str, Any]:
        """The entry as JSON values, under agent-memory-sdk's keys."""
        values = self.model_dump(mode="json", exclude={"warnings"})
        times = {name: value.isoformat() for name, value in self if isinstance(value, datetime)}
        values |= times
        values["last_accessed"] = values.pop("last_accessed_at")
        return values


class Found(BaseModel):
    """A search result. `content` is the whole text, or the matching passage of a long one."""

    id: str
    kind: MemoryKind
    workspace: str
    query: str
    content: str
    is_excerpt: bool
    tags: list[str]
    at: datetime
    score: float


class SearchResults(BaseModel):
    memories: list[Found]
    warnings: list[str] = []


class Forgotten(BaseModel):
    """What was erased: the memory and its earlier versions. `kept` are other facts that it had retired."""

    erased: list[str]
    kept: list[str] = []
    warnings: list[str] = []


class Feedback(BaseModel):
    id: str
    confidence: float
    frequency: int
    utility: int


class Status(BaseModel):
    ready: bool
    path: str
    workspace: str
    counts: dict[str, int]
    models: dict[str, dict[str, str]]
    backlog: int
    warnings: list[str]
