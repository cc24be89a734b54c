"""What the store holds, and the closed filters that it is read with."""

import hashlib
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Literal, NamedTuple

from pydantic import AwareDatetime, BaseModel, Field

from wellkept.models import clock
from wellkept.models.enums import MemoryKind, MemoryScope, MemoryState, MemoryType


def fingerprint(*parts: str) -> str:
    return hashlib.blake2b("\x1f".join(parts).encode(), digest_size=12).hexdigest()


class Record(BaseModel):
    """One memory of any kind. `details` holds what only its kind understands."""

    workspace: str
    id: str = Field(default_factory=lambda: str(uuid.uuid4()))
    kind: MemoryKind
    cue: str = ""  # The question, when to use a lesson, or a tool's name.
    body: str
    fingerprint: str = ""  # Equal for records that repeat or replace each other.
    type: MemoryType = MemoryType.CONVERSATION
    scope: MemoryScope = MemoryScope.USER
    tags: list[str] = []
    confidence: float = Field(default=1.0, ge=0, le=1)
    state: MemoryState = MemoryState.ACTIVE
    superseded_by: str | None = None
    at: AwareDatetime = Field(default_factory=clock.now)  # When it was said, or last confirmed.
    valid_until: AwareDatetime | None = None
    created_at: AwareDatetime = Field(default_factory=clock.now)
    updated_at: AwareDatetime = Field(default_factory=clock.now)
    expires_at: AwareDatetime | None = None
    last_accessed_at: AwareDatetime | None = None
    access_count: int = 0
    thread: str | None = None  # The conversation, or the task, that it came from.
    position: int | None = None
    speaker: str | None = None
    author: str | None = None  # The agent or token that wrote it.
    metadata: dict[str, Any] = {}
    details: dict[str, Any] = {}

    @property
    def current_state(self) -> MemoryState:
        """Expiry takes effect at once, without a clean-up."""
        expired = self.expires_at is not None and self.expires_at <= clock.now()
        return MemoryState.EXPIRED if expired and self.state is MemoryState.ACTIVE else self.state


ACTIVE = (MemoryState.ACTIVE,)


@dataclass(frozen=True)
class Filter:
    """Which records. None means any; an empty sequence matches nothing. All of `tags` must be present."""

    workspaces: Sequence[str]
    kinds: Sequence[MemoryKind] | None = None
    states: Sequence[MemoryState] | None = None
    ids: Sequence[str] | None = None
    fingerprints: Sequence[str] | None = None
    superseded_by: Sequence[str] | None = None
    threads: Sequence[str] | None = None
    positions: Sequence[tuple[str, int]] | None = None  # (thread, position)
    types: Sequence[MemoryType] | None = None
    scopes: Sequence[MemoryScope] | None = None
    tags: Sequence[str] = ()
    since: datetime | None = None
    until: datetime | None = None

    @property
    def is_narrow(self) -> bool:
        """Whether it may keep only a small part of its kinds."""
        return bool(self.tags or self.since or self.until or self.scopes or self.types or self.threads)


class Passage(NamedTuple):
    """A piece of a record that is indexed on its own: `text` is embedded, `terms` are matched."""

    text: str
    terms: Sequence[str]


@dataclass(slots=True)
class Hit:
    """A record that a search found, by its best passage. Light, so that hundreds can be ranked."""

    workspace: str
    id: str
    kind: MemoryKind
    at: float  # Unix time
    thread: str | None
    position: int | None
    speaker: str | None
    passage: str
    part: int
    similarity: float | None  # Cosine; None until the passage has a vector.
    keyword: float = 0.0  # BM25, scaled so that 1 is every term of the query.
    score: float = 0.0
    happened: tuple[date, date] | None = None  # Filled in where a question names a time.

    @property
    def strength(self) -> float:
        """Both scores in one. Neither is rescaled by the best hit, so a poor best hit stays poor."""
        return self.keyword if self.similarity is None else self.similarity + 0.5 * self.keyword


LogName = Literal["messages", "calls", "forgotten", "unchecked", "seen", "decisions"]


class LogEntry(BaseModel):
    """One item of an ordered log. `topic` is the thread or the tool; `id` is unique within it."""

    workspace: str
    log: LogName
    topic: str = ""
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    at: AwareDatetime = Field(default_factory=clock.now)
    role: str = ""
    cause_by: str = ""
    text: str = ""
    data: dict[str, Any] = {}


@dataclass(frozen=True)
class LogFilter:
    workspace: str
    log: LogName
    topic: str | None = None
    ids: Sequence[str] | None = None
    role: str | None = None
    causes: Sequence[str] | None = None
    contains: str | None = None
    sender: str | None = None
    recipient: str | None = None  # Also matches messages to everyone.
