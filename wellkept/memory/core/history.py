"""Versions. A record that is replaced stays, and points at its successor."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from wellkept.memory.core.workspace import Workspace
from wellkept.models.enums import MemoryKind, MemoryState
from wellkept.models.errors import InvalidInputError
from wellkept.models.records import Record

Cause = Literal["replaced", "edited", "merged", "inferred"]


def supersede(
    space: Workspace, old: Record, new: Record, cause: Cause, ended: datetime | None = None
) -> None:
    old.state, old.superseded_by = MemoryState.SUPERSEDED, new.id
    old.valid_until = ended or max(old.at, new.at)
    old.details["superseded_because"] = cause
    space.save(old)


def replace(space: Workspace, old_id: str, new: Record) -> Record | None:
    """Supersede the record that a caller named in `replaces`, and return it."""
    old = space.get_own(old_id)
    if old.id == new.id or old.superseded_by == new.id:  # A retry.
        return None
    if old.kind is not new.kind:
        raise InvalidInputError(f"replaces: {old_id} is of the kind {old.kind}, not {new.kind}.")
    if old.state is MemoryState.SUPERSEDED and old.superseded_by:
        # What is current must go too, or two versions would be active.
        old = (successors(space, old) or [old])[-1]
    if old.id == new.id:
        return None
    supersede(space, old, new, "replaced")
    return old


def revive(space: Workspace, record: Record) -> None:
    """Undo an archive, an expiry, a merge or a supersession."""
    if record.superseded_by:
        keep_both(record, record.superseded_by)
    if record.current_state is MemoryState.EXPIRED:
        record.expires_at = None
    record.state, record.superseded_by, record.valid_until = MemoryState.ACTIVE, None, None
    record.details.pop("superseded_because", None)


def retire_rivals(space: Workspace, record: Record) -> None:
    """Within a scope, a question has one current answer."""
    if record.kind is MemoryKind.ANSWER and record.state is MemoryState.ACTIVE:
        same = space.own(
            kinds=[record.kind],
            fingerprints=[record.fingerprint],
            scopes=[record.scope],
            states=[MemoryState.ACTIVE, MemoryState.EXPIRED],
        )
        for rival in space.store.find(same):
            if rival.id != record.id:
                supersede(space, rival, record, "replaced")


def keep_both(record: Record, other_id: str) -> None:
    """Note that two records do not conflict, so that they are not merged or retired again."""
    record.details["coexists_with"] = sorted({*record.details.get("coexists_with", ()), other_id})
    if record.details.get("maybe_outdated_by") == other_id:
        del record.details["maybe_outdated_by"]
    for links in ("conflicts", "followed_by"):
        if other_id in record.details.get(links, ()):
            record.details[links].remove(other_id)


def may_conflict(one: Record, other: Record) -> bool:
    return not any(b.id in a.details.get("coexists_with", ()) for a, b in ((one, other), (other, one)))


def predecessors(space: Workspace, record: Record, causes: Sequence[Cause] | None = None) -> list[Record]:
    """Everything that led up to the record, the latest first."""
    found, level = {record.id: record}, [record.id]
    while level:
        earlier = [
            old
            for old in space.store.find(space.readable(superseded_by=level))
            if old.id not in found and old.workspace == record.workspace
            if causes is None or old.details.get("superseded_because") in causes
        ]
        found |= {old.id: old for old in earlier}
        level = [old.id for old in earlier]
    return list(found.values())[1:]


def successors(space: Workspace, record: Record) -> list[Record]:
    """What replaced the record, and what replaced that, up to the current version."""
    chain = {record.id: record}
    while record.superseded_by and record.superseded_by not in chain:
        if not (following := space.get(record.superseded_by)):
            break
        record = chain[following.id] = following
    return list(chain.values())[1:]
