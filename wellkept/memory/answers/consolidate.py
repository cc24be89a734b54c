"""Merging true duplicates: the same answer, stored under questions for which it would replay."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from wellkept.language.sameness import letters
from wellkept.memory.answers.reuse import needs_context
from wellkept.memory.core import history, wordings
from wellkept.memory.core.workspace import Workspace
from wellkept.models.enums import MemoryKind
from wellkept.models.errors import InvalidInputError
from wellkept.models.links import Relation
from wellkept.models.records import ACTIVE, Record


def consolidate(space: Workspace, dry_run: bool) -> list[Record]:
    """The survivor of each group, with the others' ids in `metadata["consolidated_from"]`."""
    groups = list(duplicates(space))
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


def duplicates(space: Workspace, among: int | None = None) -> Iterator[list[Record]]:
    """Each group, its newest first, `among` the latest answers."""
    alike: dict[object, list[Record]] = defaultdict(list)
    for record in space.store.find(space.own(kinds=[MemoryKind.ANSWER], states=ACTIVE), among):
        alike[record.type, record.scope, record.project, record.body.removesuffix(".")].append(record)
    for records in alike.values():
        yield from _duplicates(records) if len(records) > 1 else ()


def _duplicates(records: list[Record]) -> list[list[Record]]:
    """Answers such as "yes" are shared by many questions, so only those with a key in common are paired."""
    groups: list[list[Record]] = []
    by_key: dict[str, list[list[Record]]] = defaultdict(list)
    for record in records:
        keys = [letters(record.cue), wordings.label_of(record.cue), *record.targets(Relation.ANSWERS)]
        near = (group for key in keys for group in by_key[key])
        if group := next((group for group in near if _belongs(record, group)), None):
            group.append(record)
            continue
        groups.append([record])
        for key in keys:
            by_key[key].append(groups[-1])
    return [group for group in groups if len(group) > 1]


def _belongs(older: Record, group: list[Record]) -> bool:
    """Whether either would replay for the other's question."""
    newer = group[0]
    pairs = ((newer, older), (older, newer))
    return (
        any(wordings.answers(one, other.cue) for one, other in pairs)
        and not any(wordings.is_rejected(one, other.cue, one.answer.never_for) for one, other in pairs)
        and not any(needs_context(record.cue) for record in (newer, older))
        and all(history.may_conflict(record, older) for record in group)
    )


def _absorb(group: list[Record]) -> Record:
    survivor, *others = group
    survivor.tags = list(dict.fromkeys(tag for record in group for tag in record.tags))
    survivor.metadata["consolidated_from"] = [record.id for record in others]
    expiries = [record.expires_at for record in group if record.expires_at]
    survivor.expires_at = max(expiries) if len(expiries) == len(group) else None
    survivor.details.requires_verification = any(record.details.requires_verification for record in group)
    survivor.answer.never_for = sorted({key for record in group for key in record.answer.never_for})
    for record in others:
        wordings.accept(survivor, record.cue)
        for label in record.targets(Relation.ANSWERS):
            survivor.link(Relation.ANSWERS, label)
    return survivor
