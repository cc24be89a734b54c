"""A fact's record: making one, storing it once, and reading its dates."""

from datetime import date, datetime, time
from typing import Any

from wellkept.language.timeframes import timeframes
from wellkept.memory.core.identity import identify
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.claims import read_claim
from wellkept.models.enums import MemoryKind, MemoryState, MemoryType
from wellkept.models.personal import Fact
from wellkept.models.records import Record

_DATED_UP_TO = 400  # Characters. A longer text speaks of many times.


def new_fact(space: Workspace, text: str, said: datetime, **fields: Any) -> Record:
    fact = space.new(kind=MemoryKind.PERSONAL, type=MemoryType.FACT, body=text, at=said, **fields)
    if len(text) <= _DATED_UP_TO and (frames := timeframes(text, said.date())):
        fact.details["happened"] = frames[0].label
        began = read_claim(text).past or "since" in text.lower()
        if began and frames[0].last < said.date():
            fact.details["since"] = datetime.combine(frames[0].first, time(), said.tzinfo).isoformat()
    return identify(fact)


def store_once(space: Workspace, fact: Record) -> Record:
    """Inside a transaction. Returns the record that holds the fact, which may be an earlier one."""
    for known in space.store.find(space.own(fingerprints=[fact.fingerprint])):
        ended = known.state is MemoryState.SUPERSEDED and known.valid_until
        if ended and fact.at <= max(known.at, known.valid_until or known.at) and known.at <= fact.at:
            return known  # A retry, or old news: it must not bring the fact back.
        if known.current_state is MemoryState.ACTIVE:
            return _confirm(space, known, fact)
    return space.save(fact, index=True)


def _confirm(space: Workspace, known: Record, repeat: Record) -> Record:
    if repeat.at > last_said(known):
        known.details.pop("maybe_outdated_by", None)
    if repeat.at != known.at:
        known.details["confirmed"] = max(repeat.at, last_said(known)).isoformat()
        known.at = min(known.at, repeat.at)
    if sources := repeat.details.get("sources"):
        known.details["sources"] = known.details.get("sources", {}) | sources
        if known.thread is None:
            known.thread, known.position = repeat.thread, repeat.position
            known.details["message_id"] = repeat.details.get("message_id")
    return space.save(known)


def valid_from(fact: Record) -> datetime:
    """When it became true: "I moved last March" held before it was said."""
    since = fact.details.get("since")
    return datetime.fromisoformat(since) if since else fact.at


def last_said(fact: Record) -> datetime:
    confirmed = fact.details.get("confirmed")
    return datetime.fromisoformat(confirmed) if confirmed else fact.at


def happened(fact: Record) -> tuple[date, date] | None:
    """The stretch that its text speaks of."""
    label = fact.details.get("happened", "")
    frames = timeframes(f"in {label}".replace("/", " to "), date.min) if label else []
    return (frames[0].first, frames[-1].last) if frames else None


def show(record: Record, content: str | None = None) -> Fact:
    return Fact(
        id=record.id,
        kind=record.kind,
        content=record.body if content is None else content,
        at=record.at,
        happened=record.details.get("happened"),
        speaker=record.speaker,
        message_id=record.details.get("message_id"),
        superseded_by=record.superseded_by,
        valid_until=record.valid_until,
    )
