"""Erasing records with their earlier versions."""

from collections.abc import Sequence

from wellkept.memory.answers import journal
from wellkept.memory.core import history
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts import evidence
from wellkept.memory.forgetting.copies import erase_copies, keep_hashes
from wellkept.memory.projects.registry import is_excluded
from wellkept.memory.tool_use.log import calls_of
from wellkept.models.details import Cause
from wellkept.models.entries import Forgotten
from wellkept.models.enums import MemoryKind
from wellkept.models.links import Relation
from wellkept.models.records import LogFilter, Record

# A fact that was only inferred to be outdated is another memory, and may be true after all.
_SAME_MEMORY: tuple[Cause, ...] = ("replaced", "edited", "merged")


def forget(space: Workspace, memory_ids: Sequence[str]) -> Forgotten:
    with space.writing():
        forgotten = delete(space, memory_ids)
    forgotten.warnings += space.store.scrub()
    return forgotten


def delete(space: Workspace, memory_ids: Sequence[str], causes: Sequence[Cause] = _SAME_MEMORY) -> Forgotten:
    """Inside a transaction. The earlier versions that were superseded for one of `causes` go too."""
    named = [space.get_own(memory_id) for memory_id in memory_ids]
    return delete_exactly(space, with_what_goes_too(space, named, causes))


def with_what_goes_too(
    space: Workspace,
    named: Sequence[Record],
    causes: Sequence[Cause] = _SAME_MEMORY,
    *,
    with_facts: bool = True,
) -> dict[str, Record]:
    """The records, their earlier versions, and the facts that a message among them was first to state."""
    drawn = [
        fact
        for message in (named if with_facts else ())
        for fact in evidence.stated_in(space, message)
        if evidence.first_stated_in(fact, message)
    ]
    return {
        version.id: version
        for record in [*named, *drawn]
        for version in [record, *history.predecessors(space, record, causes)]
    }


def delete_exactly(space: Workspace, erased: dict[str, Record], *, spare_the_rest: bool = False) -> Forgotten:
    """Inside a transaction. `spare_the_rest` is for a caller who has found every copy already."""
    replaced = space.store.find(space.own(linked_to=(Relation.REPLACED_BY, list(erased))))
    kept = [record for record in replaced if record.id not in erased]
    space.store.delete(space.own(ids=list(erased)))
    for record in kept:
        _link_past(record, erased)
        space.store.save(record)
    for record in erased.values():
        if record.kind is MemoryKind.TOOL:
            space.store.trim_log(calls_of(space, record.cue, record.project))
    journal.erase_mentions(space, erased.values(), by_their_words=not spare_the_rest)
    keep_hashes(space, erased.values())
    warnings = [] if spare_the_rest else erase_copies(space, erased.values())
    if retired := [record.id for record in kept if not record.superseded_by]:
        warnings.append(
            f"What it had superseded stays so. Set its state to active if it holds: {', '.join(retired)}."
        )
    return Forgotten(erased=list(erased), kept=[record.id for record in kept], warnings=warnings)


def delete_project(space: Workspace, name: str) -> Forgotten:
    """Inside a transaction."""
    forgotten = delete(
        space, [record.id for record in space.store.find(space.own(projects=[name]))], causes=()
    )
    space.store.trim_log(LogFilter(space.name, "calls", causes=[name]))
    if not is_excluded(space, name):  # Or capture would begin again.
        space.store.trim_log(LogFilter(space.name, "projects", name))
    return forgotten


def _link_past(record: Record, erased: dict[str, Record]) -> None:
    """Point the record at the next version that remains."""
    successor = record.superseded_by
    while successor in erased:
        successor = erased[successor].superseded_by
    record.links = [link for link in record.links if link.target not in erased]
    if successor:
        record.link(Relation.REPLACED_BY, successor)
