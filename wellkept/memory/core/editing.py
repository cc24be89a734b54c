"""Changing and rating a memory of any kind."""

import uuid
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from wellkept.language.terms import terms
from wellkept.memory.core import history, wordings
from wellkept.memory.core.identity import identify
from wellkept.memory.core.workspace import Workspace
from wellkept.models import clock
from wellkept.models.entries import Feedback
from wellkept.models.enums import FACT_KINDS, HISTORY_KINDS, MemoryKind, MemoryState
from wellkept.models.errors import ChangedError, InvalidInputError
from wellkept.models.links import Relation
from wellkept.models.records import Record

_RATING_STEP = 0.2
_COMPARED = 20_000  # Characters.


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
    if record.kind in FACT_KINDS:  # It keeps its date, but counts from now, and is compared afresh.
        record.fact.confirmed = space.present()
        history.drop_doubts(space, record)
    elif record.kind not in HISTORY_KINDS:
        record.at = clock.now()
    if record.body != previous.body:
        record.details.body_changed()
        record.title = record.title if record.is_digest or _title_still_fits(previous, record.body) else ""
    if record.cue != previous.cue:
        record.details.cue_changed()
    record.unlink(Relation.ANSWERS)  # It was the earlier text that helped.
    identify(record)
    space.save(previous, index=True)
    history.supersede(space, previous, record, "edited")


def _title_still_fits(before: Record, body: str) -> bool:
    """Most of the text must be as it was, and the title must have none of the words that went."""
    old = set(terms(before.body[:_COMPARED]))
    gone = old - set(terms(body[:_COMPARED]))
    return 2 * len(gone) < len(old) and gone.isdisjoint(terms(before.title))


def require_unchanged(space: Workspace, memory_ids: Sequence[str | None], seen: datetime) -> None:
    """Inside the transaction that makes the change."""
    if any(
        space.get_own(one).updated_at > clock.in_zone(seen, space.engine.zone) for one in memory_ids if one
    ):
        raise ChangedError


def set_title(record: Record, title: str) -> None:
    if record.kind not in FACT_KINDS:
        raise InvalidInputError("title: only a project note or a personal fact has one.")
    record.title = " ".join(title.split())


def set_fields(record: Record, ttl: timedelta | None, flagged: bool | None, **fields: Any) -> None:
    for name, value in fields.items():
        if value is not None:
            setattr(record, name, value)
    if ttl is not None:
        record.expires_at = clock.now() + ttl
    if flagged is not None:
        record.details.requires_verification = flagged


def set_state(record: Record, state: MemoryState) -> None:
    if state is MemoryState.ARCHIVED:
        record.state = state
    elif (
        state is MemoryState.SUGGESTED and record.kind in FACT_KINDS and record.state is MemoryState.ARCHIVED
    ):
        record.state = state  # Undoes a dismissal.
    elif state is not MemoryState.ACTIVE:
        raise InvalidInputError("state: must be 'active' or 'archived'. To supersede, use `replaces`.")
    elif record.current_state is not MemoryState.ACTIVE:
        history.revive(record)
    else:  # The user keeps it, whatever has put it in doubt.
        for newer in record.targets(Relation.MAYBE_OUTDATED_BY):
            history.keep_both(record, newer)


def coexist(space: Workspace, record: Record, other_id: str) -> None:
    """Settle a conflict by keeping both, even if one has already retired the other."""
    other = space.get_own(other_id)
    if other.id == record.id:
        raise InvalidInputError("coexists_with: name another memory than the one being updated.")
    for one, rival in ((record, other), (other, record)):
        if one.superseded_by == rival.id:
            history.revive(one)
        history.keep_both(one, rival.id)
    space.save(other)


def rate(
    space: Workspace,
    memory_ids: Sequence[str],
    helpful: bool,
    query: str | None,
    seen: datetime | None = None,
) -> list[Feedback]:
    feedback = []
    question = space.masker().text(query or "").strip()
    with space.writing():
        if seen:
            require_unchanged(space, memory_ids, seen)
        records = [space.get_own(memory_id) for memory_id in dict.fromkeys(memory_ids)]
        answers = [record for record in records if question and record.kind is MemoryKind.ANSWER]
        if not helpful:
            for answer in answers:
                wordings.reject(answer, question)
        elif len(answers) == 1:  # If it took several, none of them is the answer.
            wordings.accept(answers[0], question)
        for record in records:
            details = record.details
            details.frequency += 1
            if helpful:
                details.utility += 1
            goal = 1.0 if helpful else 0.0
            record.confidence = round(record.confidence + _RATING_STEP * (goal - record.confidence), 4)
            space.store.save(record)  # Being rated does not make it newer.
            counts = {"frequency": details.frequency, "utility": details.utility}
            feedback.append(Feedback(id=record.id, confidence=record.confidence, **counts))
    return feedback
