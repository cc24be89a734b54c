"""What `recall` returns."""

from datetime import datetime

from pydantic import BaseModel

from wellkept.models.enums import MemoryKind


class RecalledMemory(BaseModel):
    """One result, of any kind. The optional fields are set where they apply."""

    id: str
    kind: MemoryKind
    content: str  # With the question of an answer, or the cue of a lesson, on its first line.
    at: datetime
    title: str | None = None
    project: str | None = None
    session_id: str | None = None
    offset: int | None = None  # Where an exchange stands in its conversation, as `get_memory` counts.
    commit: str | None = None  # Its hash.
    speaker: str | None = None
    maybe_outdated_by: str | None = None  # The id of a later memory, to be trusted over this one.
    check: str | None = None  # Why it should be verified before it is used.
    via: str | None = None  # It was reached from a better result, by this subject that both name.
    shared: bool | None = None  # It is the repository's text, and not the user's own.
    truncated: bool | None = None


class Recollection(BaseModel):
    memories: list[RecalledMemory] = []  # The best first.
    prompt_context: str = ""  # The same memories as quoted notes; empty if there are none.
    warnings: list[str] = []
