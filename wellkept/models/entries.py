"""A memory as callers see it."""

import uuid
from datetime import datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from wellkept.models import clock
from wellkept.models.details import Cause
from wellkept.models.enums import FACT_KINDS, MemoryKind, MemoryScope, MemoryState, MemoryType
from wellkept.models.links import Relation
from wellkept.models.records import Record

_WHERE_THEY_APPLY = (
    "superseded_because",
    "valid_until",
    "speaker",
    "title",
    "project",
    "pinned",
    "session_id",
    "about",
    "files",
    "origin",
    "commit",
    "avoid",
    "shared",
    "retired",
)


class Retired(BaseModel):
    """A memory that a change has superseded. Setting its state to active undoes that."""

    id: str
    content: str  # The start of its text.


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
    superseded_because: Cause | None = None
    valid_until: datetime | None = None
    speaker: str | None = None
    title: str = ""
    project: str | None = None
    pinned: bool = False
    session_id: str | None = None
    about: str | None = None
    files: list[str] = []
    origin: str | None = None  # The file and line that it was imported from.
    commit: str | None = None  # Its hash.
    avoid: list[str] = []
    shared: str | None = None  # The name of its file in .wellkept/notes.
    warnings: list[str] = []  # About the call that returned this copy; not stored.
    retired: list[Retired] = []  # By the `update` that returned this copy, which may itself be among them.

    @model_validator(mode="after")
    def _content_defaults_to_response(self) -> Self:
        self.content = self.content or self.response
        return self

    @classmethod
    def of(cls, record: Record, warnings: list[str] | None = None) -> Self:
        shared = {name: value for name, value in record if name in cls.model_fields and name != "state"}
        if record.kind in FACT_KINDS:
            fact = record.fact
            shared |= {"about": fact.about, "files": list(fact.files), "avoid": fact.avoid}
            shared["shared"] = fact.shared and fact.shared.file
            shared["origin"] = fact.origin and f"{fact.origin.file}:{fact.origin.line}"
        elif record.kind is MemoryKind.COMMIT:
            shared |= {"commit": record.commit.hash, "speaker": record.commit.by}
            shared["files"] = list(record.targets(Relation.TOUCHED))
        return cls(
            **shared,
            session_id=record.details.session_id,
            query=record.cue,
            response=record.body,
            content=record.details.content,
            superseded_by=record.superseded_by,
            superseded_because=record.details.superseded_because,
            state=record.current_state,
            archived=record.state is MemoryState.ARCHIVED,
            requires_verification=record.details.requires_verification,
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
        """The entry as JSON values, under agent-memory-sdk's keys. Our own keys appear where they apply."""
        unused = {name for name in _WHERE_THEY_APPLY if not getattr(self, name)}
        values = self.model_dump(mode="json", exclude={"warnings", *unused})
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
    project: str | None = None


class SearchResults(BaseModel):
    memories: list[Found]
    warnings: list[str] = []


class Excerpt(BaseModel):
    id: str
    text: str


class Page(BaseModel):
    """One page of memories to look through."""

    memories: list[MemoryEntry]
    more: bool
    warnings: list[str] = []
    matching: int | None = None  # On a search's first page: how many have its words, on all pages.
    related: list[str] = []  # The ids of those here that are only close in meaning.
    found_by: dict[str, Excerpt] = {}  # For each conversation's id, the message that a search found.


class Forgotten(BaseModel):
    """What was erased: the memory and its earlier versions. `kept` are other facts that it had retired."""

    erased: list[str]
    cut: list[str] = []  # Messages and digests that lost its words.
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


class Finding(BaseModel):
    """What a check of the store or of a model found."""

    part: str
    state: Literal["ok", "mended", "absent", "untried", "broken"]
    detail: str


class Imported(BaseModel):
    format: str
    workspaces: list[str]
    added: dict[str, int]  # By kind.
    already_there: int
    superseded: int = 0  # Lines of a Markdown file that were edited since its last import.
    archived: int = 0  # And those that were removed; or what an export has as archived.
    forgotten: int = 0  # Erased here, since an export has them as forgotten.
    projects: list[str] = []
    conversations: int = 0  # Those of which anything was new.
    skipped_lines: int = 0  # Of transcripts: not understood.
    log_entries: int
    dry_run: bool
    warnings: list[str]
