"""Merging true duplicates: the same answer, stored under questions that mean the same."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from wellkept.memory.answers.compare import compare
from wellkept.memory.core import history
from wellkept.memory.core.workspace import Workspace
from wellkept.models.enums import MemoryKind
from wellkept.models.errors import InvalidInputError
from wellkept.models.records import ACTIVE, Record

_MOST_GLANCED_AT = 8
_MOST_PAIRED = 300  # Answers such as "yes" are shared by many questions.


def consolidate(space: Workspace, threshold: float, dry_run: bool) -> list[Record]:
    """The survivor of each group, with the others' ids in `metadata["consolidated_from"]`."""
    groups = list(duplicates(space, threshold))
    if dry_run:
        return [_absorb(group) for group in groups]
    survivors = []
    with space.writing():
        for group in groups:
            current = space.store.find(space.own(ids=[record.id for record in group], states=ACTIVE))
            if current != group:  # Another process changed one while they were being compared.
                continue
            survivors.append(_merge(space, group))
    return survivors


def merge(space: Workspace, memory_ids: Sequence[str]) -> Record:
    """Merge answers that a person has judged to be duplicates, into the first."""
    with space.writing():
        group = [space.get_own(memory_id) for memory_id in dict.fromkeys(memory_ids)]
        if len(group) < 2 or any(
            r.kind is not MemoryKind.ANSWER or r.current_state not in ACTIVE for r in group
        ):
            raise InvalidInputError("Only an active answer can be merged, into another active answer.")
        if len({record.project for record in group}) > 1:
            raise InvalidInputError("Answers of different projects cannot be merged.")
        return _merge(space, group)


def _merge(space: Workspace, group: list[Record]) -> Record:
    survivor = space.save(_absorb(group), index=True)
    for duplicate in group[1:]:
        history.supersede(space, duplicate, survivor, "merged")
    return survivor


def duplicates(space: Workspace, threshold: float, among: int | None = None) -> Iterator[list[Record]]:
    """Each group, its newest first, `among` the latest answers."""
    alike: dict[object, list[Record]] = defaultdict(list)
    for record in space.store.find(space.own(kinds=[MemoryKind.ANSWER], states=ACTIVE), among):
        alike[record.type, record.scope, record.project, record.body.removesuffix(".")].append(record)
    for records in alike.values():
        yield from _duplicates(space, records[: among and _MOST_GLANCED_AT], threshold)


def _duplicates(space: Workspace, records: list[Record], threshold: float) -> list[list[Record]]:
    if len(records) < 2:
        return []
    engine = space.engine
    embedder = engine.embedder.get(wait=engine.wait_for_models)
    vectors = {record.id: embedder.embed(record.cue) for record in records[:_MOST_PAIRED] if embedder}
    groups: dict[str, list[Record]] = {}
    merged: set[str] = set()
    for newer, older in combinations(records[:_MOST_PAIRED], 2):
        if {newer.id, older.id} & merged or not history.may_conflict(newer, older):
            continue
        # Rewordings lie further apart than agent-memory-sdk's default of 0.95 suggests.
        if vectors and vectors[newer.id] @ vectors[older.id] < threshold - 0.2:
            continue
        if compare(older.cue, newer.cue, lambda: engine.judge.get(wait=engine.wait_for_models)).sameness:
            groups.setdefault(newer.id, [newer]).append(older)
            merged.add(older.id)
    return list(groups.values())


def _absorb(group: list[Record]) -> Record:
    survivor, *others = group
    survivor.tags = list(dict.fromkeys(tag for record in group for tag in record.tags))
    survivor.metadata["consolidated_from"] = [record.id for record in others]
    expiries = [record.expires_at for record in group if record.expires_at]
    survivor.expires_at = max(expiries) if len(expiries) == len(group) else None
    survivor.details.requires_verification = any(record.details.requires_verification for record in group)
    survivor.answer.never_for = sorted({key for record in group for key in record.answer.never_for})
    return survivor
