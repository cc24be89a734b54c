"""What forgetting would do, and what it did."""

from typing import Literal

from pydantic import BaseModel

from wellkept.models.entries import MemoryEntry

Reason = Literal[
    "named",
    "filter",
    "words",
    "conversation",  # It is a message of a conversation that was named.
    "reply",  # To a message that goes.
    "drawn",  # From messages that go, and from nothing else.
    "earlier version",
    "quotes",  # It has the words of a fact that goes.
    "summary",  # A digest or a guideline, which is written again from what is left.
    "rests on one",  # A log's entry on a memory that goes.
]


class Change(BaseModel):
    """One memory or log entry that goes, or that loses some of its words."""

    id: str  # Give it in `spare` to leave this one as it is.
    action: Literal["erase", "cut"]
    kind: str
    because: Reason
    words: list[str]  # Those that matched, or that are cut.
    text: str  # An excerpt.
    project: str | None = None


class Erasure(BaseModel):
    """What `forget_memories` would do, or has done. Once it is done, this holds no words."""

    dry_run: bool
    changes: list[Change]
    memories: list[MemoryEntry]  # Those that go whole, with their earlier versions.
    memory_ids: list[str]
    log_entries: dict[str, int]  # By log: tool calls, short-term messages, decisions.
    code: str  # Equal for two previews that show the same.
    remains: list[str]  # Where copies may be that this does not reach.
