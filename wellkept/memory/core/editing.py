"""Changing, rating and erasing a memory of any kind."""

import uuid
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from wellkept.memory.answers import journal
from wellkept.memory.core import evidence, history
from wellkept.memory.core.identity import identify, question_key
from wellkept.memory.core.workspace import Workspace
from wellkept.models import clock
from wellkept.models.entries import Feedback, Forgotten
from wellkept.models.enums import MemoryKind, MemoryState
from wellkept.models.errors import InvalidInputError
from wellkept.models.records import LogFilter, Record

_RATING_STEP = 0.2
# A fact that was only inferred to be outdated is another memory, and may be true after all.
_SAME_MEMORY: tuple[history.Cause, ...] = ("replaced", "edited", "merged")


def edit_text(space: Workspace, record: Record, cue: str | None, body: str | None) -> None:
    """Change the text in place. The previous text stays as a superseded copy."""
    if cue is not None and record.kind not in (MemoryKind.ANSWER, MemoryKind.TASK):
        raise InvalidInputError(f"query: a {record.kind} memory has no question; its text is `response`.")
    if (cue or record.cue, body or record.body) == (record.cue, record.body):
        return
    if record.kind is MemoryKind.TOOL:
        raise InvalidInputError("response: a guideline is drawn from the tool's calls and cannot be edited.")
    previous = record.model_copy(deep=True, update={"id": str(uuid.uuid4())})
    record.author = space.author
    record.cue, record.body = cue or record.cue, body or record.body
    if record.kind not in (MemoryKind.PERSONAL, MemoryKind.MESSAGE):  # A corrected fact keeps its date.
        record.at = clock.now()
    if record.body != previous.body:
        record.details.pop("content", None)
        record.details.pop("never_for", None)
        record.details.pop("happened", None)
        record.details.pop("since", None)
    for drawn in ("key", "openings", "courses") if record.cue != previous.cue else ():
        record.details.pop(drawn, None)
    identify(record)
    space.save(previous, index=True)
    history.supersede(space, previous, record, "edited")


def set_fields(record: Record, ttl: timedelta | None, flagged: bool | None, **fields: Any) -> None:
    for name, value in fields.items():
        if value is not None:
            setattr(record, name, value)
    if ttl is not None:
        record.expires_at = clock.now() + ttl
    if flagged is not None:
        record.details["requires_verification"] = flagged


def set_state(space: Workspace, record: Record, state: MemoryState) -> None:
    if state is MemoryState.ARCHIVED:
        record.state = state
    elif state is not MemoryState.ACTIVE:
        raise InvalidInputError("state: must be 'active' or 'archived'. To supersede, use `replaces`.")
    elif record.current_state is not MemoryState.ACTIVE:
        history.revive(space, record)


def coexist(space: Workspace, record: Record, other_id: str) -> None:
    """Settle a conflict by keeping both, even if one has already retired the other."""
    other = space.get_own(other_id)
    if other.id == record.id:
        raise InvalidInputError("coexists_with: name another memory than the one being updated.")
    for one, rival in ((record, other), (other, record)):
        if one.superseded_by == rival.id:
            history.revive(space, one)
        history.keep_both(one, rival.id)
    space.save(other)


def rate(space: Workspace, memory_ids: Sequence[str], helpful: bool, query: str | None) -> list[Feedback]:
    feedback = []
    with space.writing():
        for record in [space.get_own(memory_id) for memory_id in dict.fromkeys(memory_ids)]:
            details = record.details
            details["frequency"] = details.get("frequency", 0) + 1
            details["utility"] = details.get("utility", 0) + helpful
            record.confidence = round(record.confidence + _RATING_STEP * (helpful - record.confidence), 4)
            if query and not helpful and record.kind is MemoryKind.ANSWER:
                details["never_for"] = sorted({*details.get("never_for", ()), question_key(query)})
            space.store.save(record)  # Being rated does not make it newer.
            feedback.append(
                Feedback(
                    id=record.id,
                    confidence=record.confidence,
                    frequency=details["frequency"],
                    utility=details["utility"],
                )
            )
    return feedback


def forget(space: Workspace, memory_ids: Sequence[str]) -> Forgotten:
    with space.writing():
        forgotten = delete(space, memory_ids)
    forgotten.warnings += space.store.scrub()
    return forgotten


def delete(
    space: Workspace, memory_ids: Sequence[str], causes: Sequence[history.Cause] = _SAME_MEMORY
) -> Forgotten:
    """Delete records, and the earlier versions that they superseded for one of `causes`."""
    erased: dict[str, Record] = {}
    named = [space.get_own(memory_id) for memory_id in memory_ids]
    for record in named + evidence.drawn_from(space, named):
        erased |= {old.id: old for old in [record, *history.predecessors(space, record, causes)]}
    space.store.delete(space.own(ids=list(erased)))
    kept = space.store.find(space.own(superseded_by=list(erased)))
    for record in kept:
        while record.superseded_by in erased:
            record.superseded_by = erased[record.superseded_by].superseded_by
        space.store.save(record)
    for record in erased.values():
        if record.kind is MemoryKind.TOOL:
            space.store.trim_log(LogFilter(space.name, "calls", record.cue))
    journal.erase_mentions(space, erased.values())
    warnings = evidence.erase_copies(space, erased.values())
    if retired := [record.id for record in kept if not record.superseded_by]:
        warnings.append(
            f"What it had superseded stays so. Set its state to active if it holds: {', '.join(retired)}."
        )
    return Forgotten(erased=list(erased), kept=[record.id for record in kept], warnings=warnings)
