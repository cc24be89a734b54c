"""A fact's record: making one, and reading its dates. Project notes are facts too."""

from collections.abc import Sequence
from datetime import date, datetime, time
from typing import Any

from wellkept.language.contents import reopened
from wellkept.language.credentials import Masker
from wellkept.language.timeframes import looks_back, timeframes
from wellkept.memory.core.identity import identify
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.subjects import set_subject
from wellkept.models.arguments import ALL_PRIVATE
from wellkept.models.enums import MemoryKind, MemoryState, MemoryType
from wellkept.models.errors import InvalidInputError
from wellkept.models.records import Record

_DATED_UP_TO = 400  # Characters. A longer text speaks of many times.


def new_fact(
    space: Workspace, text: str, said: datetime, kind: MemoryKind = MemoryKind.PERSONAL, **fields: Any
) -> Record:
    record = space.new(kind=kind, type=MemoryType.FACT, body=text, at=said, **fields)
    if len(text) <= _DATED_UP_TO and (frames := timeframes(text, said.date())):
        record.fact.happened = frames[0].label
        # A note's date is often that of a passing remark: "Redis 7, as 6 ended in 2024".
        if kind is MemoryKind.PERSONAL and looks_back(text) and frames[0].last < said.date():
            record.fact.since = datetime.combine(frames[0].first, time(), said.tzinfo)
    return identify(record)


def stated_facts(
    space: Workspace,
    kind: MemoryKind,
    texts: Sequence[str],
    said: datetime,
    about: str | None,
    replaces: Sequence[str] | None,
    masker: Masker,
) -> list[Record]:
    """The facts that a caller gave, masked and not yet stored."""
    for argument, given in (("replaces", replaces), ("about", about)):
        if given and len(texts) != 1:
            raise InvalidInputError(
                f"{argument}: give exactly one fact in `content`, the one that takes over."
            )
    kept = [masker.answer(about or "", text).strip() for text in reopened(texts)]
    drafts = [new_fact(space, text, said, kind) for text in kept if text]
    if (about or replaces) and not drafts:
        raise InvalidInputError(f"content: {ALL_PRIVATE}.")
    if about:
        set_subject(drafts[0], masker.text(about))
    return drafts


def link_to_conversation(note: Record, digest: Record) -> None:
    note.thread, note.fact.session_id = digest.thread, digest.details.session_id
    note.fact.branch = digest.said.digest.branch if digest.said.digest else ""


def valid_from(record: Record) -> datetime:
    """When it became true: "I moved last March" held before it was said."""
    return record.at if record.kind is MemoryKind.MESSAGE else record.fact.since or record.at


def last_said(record: Record) -> datetime:
    return record.fact.confirmed or record.at


def in_order(record: Record) -> tuple[datetime, datetime]:
    """A key that sorts the facts on one subject. One that was said again counts from then."""
    return record.fact.confirmed or valid_from(record), record.created_at


def happened(record: Record) -> tuple[date, date] | None:
    """The stretch that its text speaks of."""
    label = record.fact.happened
    frames = timeframes(f"in {label}".replace("/", " to "), date.min) if label else []
    return (frames[0].first, frames[-1].last) if frames else None


def is_in_the_timeline(fact: Record) -> bool:
    """A fact that a reader retired still is, so that one that arrives late finds its position."""
    return fact.current_state is MemoryState.ACTIVE or fact.details.superseded_because == "inferred"
