"""Versions. A record that is replaced stays, and points at its successor."""

import math
from collections.abc import Sequence
from datetime import datetime

from wellkept.memory.core.workspace import Workspace
from wellkept.models.details import Cause
from wellkept.models.enums import FACT_KINDS, MemoryKind, MemoryState
from wellkept.models.errors import InvalidInputError
from wellkept.models.links import Relation
from wellkept.models.records import Record

DOUBTS = (Relation.CONFLICTS_WITH, Relation.MAYBE_OUTDATED_BY, Relation.FOLLOWED_BY)


def supersede(
    space: Workspace, old: Record, new: Record, cause: Cause, ended: datetime | None = None
) -> None:
    old.state = MemoryState.SUPERSEDED
    old.unlink(Relation.REPLACED_BY)
    old.link(Relation.REPLACED_BY, new.id)
    old.valid_until = ended or max(old.at, new.at)
    old.details.superseded_because = cause
    space.save(old)


def replace(space: Workspace, old_id: str, new: Record) -> Record | None:
    """Supersede the record that a caller named in `replaces`, and return it. None for a retry."""
    old = space.get_own(old_id)
    if old.id == new.id:
        return None
    if old.is_suggestion and new.kind in FACT_KINDS:  # The reader only guessed at its kind.
        supersede(space, old, new, "edited")
        return old
    if old.kind is not new.kind:
        raise InvalidInputError(f"replaces: {old_id} is of the kind {old.kind}, not {new.kind}.")
    if old.project not in (None, new.project):
        raise InvalidInputError(
            f"replaces: {old_id} belongs to the project {old.project!r}, so its successor must too."
        )
    versions = [old, *successors(space, old)]
    if new.id in {version.id for version in versions}:
        return None
    # What is current must go, or two versions would be active.
    supersede(space, versions[-1], new, "replaced")
    return versions[-1]


def revive(record: Record) -> None:
    """Undo an archive, an expiry, a merge or a supersession."""
    if record.superseded_by:
        keep_both(record, record.superseded_by)
    if record.current_state is MemoryState.EXPIRED:
        record.expires_at = None
    record.state, record.valid_until = MemoryState.ACTIVE, None
    record.unlink(Relation.REPLACED_BY)
    record.details.superseded_because = None


def retire_rivals(space: Workspace, record: Record) -> list[Record]:
    """Within a scope and a project, a question has one current answer. Returns the others."""
    retired = []
    if record.kind is MemoryKind.ANSWER and record.state is MemoryState.ACTIVE:
        for rival in space.twins(record, [MemoryState.ACTIVE, MemoryState.EXPIRED]):
            if rival.id != record.id and rival.scope is record.scope:
                supersede(space, rival, record, "replaced")
                retired.append(rival)
    return retired


def keep_both(record: Record, other_id: str) -> None:
    """Note that two records do not conflict, so that they are not merged or retired again."""
    record.link(Relation.COEXISTS_WITH, other_id)
    for doubt in DOUBTS:
        record.unlink(doubt, other_id)


def drop_doubts(space: Workspace, record: Record) -> None:
    """Those about the record, and those that it has raised. The caller saves the record."""
    for doubt in DOUBTS:
        record.unlink(doubt)
        for older in space.store.find(space.own(linked_to=(doubt, [record.id]))):
            older.unlink(doubt, record.id)
            space.store.save(older)


def may_conflict(one: Record, other: Record) -> bool:
    pairs = ((one, other), (other, one))
    return not any(second.id in first.targets(Relation.COEXISTS_WITH) for first, second in pairs)


def predecessors(
    space: Workspace, record: Record, causes: Sequence[Cause] | None = None, limit: float = math.inf
) -> list[Record]:
    """What led up to the record, the latest first. It goes no further back once it has `limit`."""
    found: list[Record] = []
    level = [record]
    while level and len(found) < limit:
        replaced = space.beside(record, linked_to=(Relation.REPLACED_BY, [one.id for one in level]))
        level = [
            old
            for old in space.store.find(replaced)
            if causes is None or old.details.superseded_because in causes
        ]
        found += level
    return found


def successors(space: Workspace, record: Record) -> list[Record]:
    """What replaced the record, and what replaced that, up to the current version."""
    chain = {record.id: record}
    # The store holds no cycle, but another process may turn a link round between two reads.
    while record.superseded_by and record.superseded_by not in chain:
        if not (following := space.store.find(space.beside(record, ids=[record.superseded_by]))):
            break
        record = following[0]
        chain[record.id] = record
    return list(chain.values())[1:]
