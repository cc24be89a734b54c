"""What the store holds, and the closed filters that it is read with."""

import builtins
import hashlib
import re
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from pydantic import AwareDatetime, BaseModel, Field, ValidationInfo, field_serializer, field_validator

from wellkept.models import clock
from wellkept.models.details import (
    DETAILS,
    AnswerDetails,
    CommitDetails,
    Details,
    FactDetails,
    GuidelineDetails,
    LessonDetails,
    SaidDetails,
)
from wellkept.models.enums import MemoryKind, MemoryScope, MemoryState, MemoryType
from wellkept.models.links import Link, Relation


def fingerprint(*parts: str) -> str:
    return hashlib.blake2b("\x1f".join(parts).encode(), digest_size=12).hexdigest()


def thread_of_session(session_id: str) -> str:
    return f"{TRANSCRIPT}{fingerprint(session_id)}"


def digest_id(session_id: str) -> str:
    """The id of a conversation, which is that of its digest."""
    return fingerprint("digest", session_id)


def short_id(memory_id: str) -> str:
    """For a note or a conversation. An id that came from another program is left whole."""
    return memory_id[:SHORT_ID] if re.fullmatch(r"[0-9a-f]{24,32}", memory_id) else memory_id


SHORT_ID = 6
TRANSCRIPT = "session:"  # What the thread of a conversation from a client's transcript begins with.
DIGEST_POSITION = -1
ASSISTANT = "assistant"  # The speaker of what the agent said.
EXACT_BONUS = 0.3  # In units of cosine. An embedder hardly tells 10.0.1.20 from 10.0.20.1.
_Kept = TypeVar("_Kept", bound=Details)
_Integer = Annotated[int, Field(ge=-(2**63), lt=2**63)]


class Record(BaseModel):
    """One memory of any kind. `details` holds what only its kind understands."""

    workspace: str
    id: str = Field(default_factory=lambda: str(uuid.uuid4()))
    kind: MemoryKind
    cue: str = ""  # The question, when to use a lesson, or a tool's name.
    body: str
    title: str = ""  # A note's, from its writer; a conversation's; or a commit's subject.
    fingerprint: str = ""  # Equal for records that repeat or replace each other.
    type: MemoryType = MemoryType.CONVERSATION
    scope: MemoryScope = MemoryScope.USER
    project: str | None = None
    pinned: bool = False
    tags: list[str] = []
    confidence: float = Field(default=1.0, ge=0, le=1)
    state: MemoryState = MemoryState.ACTIVE
    at: AwareDatetime = Field(default_factory=clock.now)  # When it was said, or last confirmed.
    valid_until: AwareDatetime | None = None
    created_at: AwareDatetime = Field(default_factory=clock.now)
    updated_at: AwareDatetime = Field(default_factory=clock.now)
    expires_at: AwareDatetime | None = None
    last_accessed_at: AwareDatetime | None = None
    access_count: _Integer = 0
    thread: str | None = None  # The conversation that it came from.
    position: _Integer | None = None
    speaker: str | None = None
    author: str | None = None  # The agent or token that wrote it.
    metadata: dict[str, Any] = Field(default_factory=dict)
    details: Details = Field(default_factory=dict, validate_default=True)
    batch: str | None = Field(default=None, exclude=True)  # It is unseen while the log "batches" has this id.
    links: list[Link] = Field(default_factory=list)

    @field_validator("details", mode="plain")
    @classmethod
    def _of_its_kind(cls, details: Any, info: ValidationInfo) -> Details:
        return DETAILS.get(info.data.get("kind", ""), Details).model_validate(details)

    @field_serializer("details")
    def _without_defaults(self, details: Details) -> dict[str, Any]:
        return details.stored()

    @property
    def current_state(self) -> MemoryState:
        """Expiry takes effect at once, without a clean-up."""
        expired = self.expires_at is not None and self.expires_at <= clock.now()
        return MemoryState.EXPIRED if expired and self.state is MemoryState.ACTIVE else self.state

    @property
    def is_suggestion(self) -> bool:
        return self.state is MemoryState.SUGGESTED

    @property
    def is_digest(self) -> bool:
        return self.kind is MemoryKind.MESSAGE and self.said.digest is not None

    @property
    def answer(self) -> AnswerDetails:
        return self._details_as(AnswerDetails)

    @property
    def said(self) -> SaidDetails:
        return self._details_as(SaidDetails)

    @property
    def fact(self) -> FactDetails:
        return self._details_as(FactDetails)

    @property
    def commit(self) -> CommitDetails:
        return self._details_as(CommitDetails)

    @property
    def lesson(self) -> LessonDetails:
        return self._details_as(LessonDetails)

    @property
    def guideline(self) -> GuidelineDetails:
        return self._details_as(GuidelineDetails)

    @property
    def superseded_by(self) -> str | None:
        return self.target(Relation.REPLACED_BY)

    def target(self, relation: Relation) -> str | None:
        return next(iter(self.targets(relation)), None)

    def targets(self, relation: Relation) -> dict[str, str]:
        """The note of each link of that relation, by its target."""
        return {link.target: link.note for link in self.links if link.relation is relation}

    def link(self, relation: Relation, target: str, note: str = "") -> None:
        self.unlink(relation, target)
        self.links.append(Link(relation, target, note))

    def unlink(self, relation: Relation, target: str | None = None) -> None:
        """Without a target, every link of that relation goes."""
        self.links = [
            link for link in self.links if link.relation is not relation or target not in (None, link.target)
        ]

    def _details_as(self, wanted: "builtins.type[_Kept]") -> _Kept:
        if not isinstance(self.details, wanted):
            raise TypeError(f"A record of the kind {self.kind} has no {wanted.__name__}.")
        return self.details


ACTIVE = (MemoryState.ACTIVE,)


@dataclass(frozen=True)
class Filter:
    """Which records. None means any; an empty sequence matches nothing. All of `tags` must be present."""

    workspaces: Sequence[str]
    kinds: Sequence[MemoryKind] | None = None
    states: Sequence[MemoryState] | None = None
    ids: Sequence[str] | None = None
    id_start: str | None = None
    fingerprints: Sequence[str] | None = None
    linked_to: tuple[Relation, Sequence[str] | None] | None = None  # It has such a link to one of these.
    projects: Sequence[str | None] | None = None  # A None among them stands for no project.
    pinned: bool | None = None
    batch: str | None = None  # The records of this batch, which are otherwise unseen until it is complete.
    threads: Sequence[str] | None = None
    positions: Sequence[tuple[str, int]] | None = None  # (thread, position)
    types: Sequence[MemoryType] | None = None
    scopes: Sequence[MemoryScope] | None = None
    tags: Sequence[str] = ()
    word_starts: Sequence[str] = ()  # Each starts a word of the text or a tag, in any case. It is a scan.
    since: datetime | None = None
    until: datetime | None = None

    @property
    def only_current(self) -> bool:
        """Whether all that it keeps is stored as active, which an expired record is too."""
        return self.states is not None and set(self.states) <= {MemoryState.ACTIVE, MemoryState.EXPIRED}

    @property
    def is_narrow(self) -> bool:
        """Whether it may keep only a small part of its kinds."""
        return any((self.tags, self.since, self.until, self.scopes, self.types, self.threads, self.projects))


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
    vector: bytes | None = None  # Of float32, and only if the probe wants it.
    keyword: float = 0.0  # BM25, scaled so that 1 is every term of the query.
    exact: float = 0.0  # The share of the query's identifiers that it holds.
    score: float = 0.0
    happened: tuple[date, date] | None = None  # Filled in where a question names a time.
    is_beside: bool = False

    @classmethod
    def beside(cls, record: Record, passage: str) -> "Hit":
        """For a record that no search found, but that stands next to one that it did."""
        place = (record.at.timestamp(), record.thread, record.position, record.speaker)
        return cls(record.workspace, record.id, record.kind, *place, passage, 0, 0.0, is_beside=True)

    @property
    def strength(self) -> float:
        """Both scores in one. Neither is rescaled by the best hit, so a poor best hit stays poor."""
        return self.keyword if self.similarity is None else self.similarity + 0.5 * self.keyword

    @property
    def relevance(self) -> float:
        return self.strength + EXACT_BONUS * self.exact


LogName = Literal[
    "messages",
    "calls",
    "forgotten",
    "unchecked",
    "seen",
    "decisions",
    "projects",
    "subjects",
    "batches",
    "activity",
]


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
