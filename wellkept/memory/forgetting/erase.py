"""Carrying a plan out."""

from collections import defaultdict
from collections.abc import Sequence

from wellkept.memory.answers import journal
from wellkept.memory.core import marks
from wellkept.memory.core.passages import passages
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.evidence import sentence_key
from wellkept.memory.facts.retired import bring_back
from wellkept.memory.forgetting.belonging import SAME_MEMORY, add_what_belongs
from wellkept.memory.forgetting.copies import add_copies
from wellkept.memory.forgetting.plan import InStore, Plan
from wellkept.memory.forgetting.remains import add_what_stays
from wellkept.memory.projects.registry import is_excluded
from wellkept.memory.projects.shared_files import remove_file
from wellkept.memory.tool_use.upkeep import refresh
from wellkept.models.details import Cause
from wellkept.models.entries import Forgotten
from wellkept.models.enums import FACT_KINDS, HISTORY_KINDS, MemoryKind
from wellkept.models.links import Relation
from wellkept.models.records import LogEntry, LogFilter, Record


def forget(space: Workspace, memory_ids: Sequence[str]) -> Forgotten:
    with space.writing():
        forgotten = carry_out(space, _plan(space, memory_ids, SAME_MEMORY))
    forgotten.warnings += space.store.scrub()
    return forgotten


def delete(space: Workspace, memory_ids: Sequence[str], causes: Sequence[Cause] = SAME_MEMORY) -> Forgotten:
    """Inside a transaction. For upkeep, which another machine does by its own copies' dates and counts.

    The earlier versions that were superseded for one of `causes` go too.
    """
    return carry_out(space, _plan(space, memory_ids, causes), mark=False, with_files=False)


def _plan(space: Workspace, memory_ids: Sequence[str], causes: Sequence[Cause]) -> Plan:
    plan, held = Plan(), InStore(space)
    for memory_id in memory_ids:
        plan.erase(space.get_own(memory_id), "named")
    add_what_belongs(plan, held, causes)
    add_copies(plan, held)
    add_what_stays(space, plan)
    return plan


def delete_project(space: Workspace, name: str) -> Forgotten:
    """Inside a transaction. Personal facts belong to no project, and stay."""
    plan, held = Plan(in_reach=lambda record: record.project == name), InStore(space)
    for record in held.find(projects=[name]):
        plan.erase(record, "filter")
    plan.erase_entries(held.log("calls", causes=[name]))
    plan.erase_entries([entry for entry in held.log("activity") if entry.data.get("project") == name])
    if not is_excluded(space, name):  # Or capture would begin again.
        plan.erase_entries(held.log("projects", name))
    add_copies(plan, held)
    add_what_stays(space, plan)
    return carry_out(space, plan, with_files=False)


def carry_out(space: Workspace, plan: Plan, *, mark: bool = True, with_files: bool = True) -> Forgotten:
    """Inside a transaction. With `mark`, an export takes the forgetting to other machines.

    `with_files` deletes the files of shared notes.
    """
    erased = plan.erased
    cut = [step.after for step in plan.steps.values() if step.after]
    for record in cut:  # Being cut does not make it newer.
        space.store.save(record, passages(record))
    replaced = space.store.find(space.own(linked_to=(Relation.REPLACED_BY, list(erased))))
    kept = [record for record in replaced if record.id not in erased]
    space.store.delete(space.own(ids=list(erased)))
    for record in kept:
        link_past(record, erased)
        if not record.superseded_by and record.details.superseded_because == "inferred":
            bring_back(space, record)
        space.store.save(record)
    by_topic = defaultdict(list)
    for log, topic, key in plan.entries:
        by_topic[log, topic].append(key)
    for (log, topic), ids in by_topic.items():
        space.store.trim_log(LogFilter(space.name, log, topic, ids))
    space.store.trim_log(LogFilter(space.name, "unchecked", ids=list(erased)))
    journal.drop_matches(space, erased)
    for record in (record for record in cut if record.kind is MemoryKind.TOOL):
        refresh(space, record.cue, record.project)
    _keep_hashes(space, plan)
    if mark:
        marks.write(space, _marks(plan), space.present())
    warnings = list(plan.remains)
    for note in (one for one in erased.values() if with_files and one.kind is MemoryKind.PROJECT):
        warnings += remove_file(space, note)
    if retired := [record.id for record in kept if not record.superseded_by and record.valid_until]:
        warnings.append(
            f"What it had superseded stays so. Set its state to active if it holds: {', '.join(retired)}."
        )
    return Forgotten(
        erased=list(erased),
        cut=[record.id for record in cut],
        kept=[record.id for record in kept],
        warnings=warnings,
    )


def link_past(record: Record, erased: dict[str, Record]) -> None:
    """Point the record at the next version that remains."""
    successor = record.superseded_by
    while successor in erased:
        successor = erased[successor].superseded_by
    record.links = [link for link in record.links if link.target not in erased]
    if successor:
        record.link(Relation.REPLACED_BY, successor)


def _keep_hashes(space: Workspace, plan: Plan) -> None:
    """So that what is sent again stays out. A project's rule may still be stated in another project."""
    erased = plan.erased.values()
    hashes = [record.fingerprint for record in erased if record.kind in HISTORY_KINDS]
    for fact in (record for record in erased if record.kind in FACT_KINDS and not record.project):
        quotes = fact.targets(Relation.DRAWN_FROM).values() or [fact.body[:1000]]
        hashes += [sentence_key(fact.speaker, quote) for quote in quotes]
    space.store.append(LogEntry(workspace=space.name, log="forgotten", id=key) for key in hashes)


def _marks(plan: Plan) -> set[str]:
    keys = {marks.of(entry) for entry in plan.entries.values() if entry.log != "activity"}
    for step in plan.steps.values():
        if step.record.is_digest:
            keys.update(marks.of_label(step.record, label) for label in step.words)
        if not step.after:
            keys.add(marks.of(step.record))
    return keys
