"""How far each conversation has been learnt from, and what that has cost."""

from collections.abc import Sequence
from datetime import datetime

from wellkept.language.chunks import shorten
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects.registry import is_excluded
from wellkept.memory.recall.budget import BYTES_A_TOKEN
from wellkept.memory.unasked.page import title_of
from wellkept.models.enums import MemoryKind, MemoryType
from wellkept.models.notetaking import Unlearnt
from wellkept.models.records import ACTIVE, LogEntry, LogFilter, Record

PART = 60_000  # Characters of messages in one prompt.
_LONGEST_REQUEST, _LONGEST_REPLY = 8000, 3000
_AROUND_A_PART = 2000  # Tokens, for the instructions and the notes that exist.
_SPENDINGS_KEPT = 1000


def waiting(space: Workspace, since: datetime | None) -> list[Unlearnt]:
    projects = [space.project.name] if space.project else None
    where = space.own(kinds=[MemoryKind.MESSAGE], types=[MemoryType.SUMMARY], projects=projects, since=since)
    digests = sorted(space.store.find(where), key=lambda one: one.at)
    read = _positions(space, [one.id for one in digests])
    excluded = {name for name in {one.project for one in digests} if name and is_excluded(space, name)}
    found = []
    for record in digests:
        digest = record.said.digest
        if not digest or digest.scripted or not record.project or record.project in excluded:
            continue
        if digest.messages > read.get(record.id, 0) and (messages := unread(space, record)):
            size = sum(len(as_read(one).encode()) for one in messages)
            found.append(
                Unlearnt(
                    id=record.id,
                    title=title_of(record),
                    at=record.at,
                    project=record.project,
                    session_id=record.details.session_id,
                    client=digest.client or None,
                    tokens=int(size / BYTES_A_TOKEN) + _AROUND_A_PART * (1 + size // PART),
                )
            )
    return found


def unread(space: Workspace, digest: Record) -> list[Record]:
    start = _positions(space, [digest.id]).get(digest.id, 0)
    found = space.store.find(space.own(kinds=[MemoryKind.MESSAGE], threads=[digest.thread], states=ACTIVE))
    said = [one for one in found if not one.is_digest and (one.position or 0) >= start]
    return sorted(said, key=lambda one: one.position or 0)


def as_read(message: Record) -> str:
    """The middle of a long one is something pasted, or a commentary on the work."""
    size, text = _LONGEST_REPLY if message.speaker else _LONGEST_REQUEST, message.body
    return text if len(text) <= size else f"{shorten(text, size // 3)}\n{text[-2 * size // 3 :]}"


def move_on(space: Workspace, digest_id: str, end: int) -> bool:
    """Inside a transaction. False if another process has read so far already."""
    if _positions(space, [digest_id]).get(digest_id, 0) >= end:
        return False
    space.store.trim_log(LogFilter(space.name, "seen", "learnt", [digest_id]))
    entry = LogEntry(workspace=space.name, log="seen", topic="learnt", id=digest_id, data={"end": end})
    space.store.append([entry])
    return True


def note_spent(space: Workspace, tokens: int) -> None:
    with space.writing(index=False):
        space.store.append(
            [LogEntry(workspace=space.name, log="seen", topic="spent", data={"tokens": tokens})]
        )
        space.store.trim_log(LogFilter(space.name, "seen", "spent"), _SPENDINGS_KEPT)


def spent_since(space: Workspace, moment: datetime) -> int:
    entries = space.store.read_log(LogFilter(space.name, "seen", "spent"))
    return sum(entry.data.get("tokens", 0) for entry in entries if entry.at >= moment)


def _positions(space: Workspace, ids: Sequence[str]) -> dict[str, int]:
    entries = space.store.read_log(LogFilter(space.name, "seen", "learnt", ids))
    return {entry.id: entry.data.get("end", 0) for entry in entries}
