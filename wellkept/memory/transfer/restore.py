"""Putting whole records and log entries into a store, all or none."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

from wellkept.memory.core import history
from wellkept.memory.core.passages import passages
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects import registry
from wellkept.memory.tool_use.upkeep import refresh
from wellkept.models.enums import MemoryKind
from wellkept.models.links import Relation, current_in_cycles
from wellkept.models.records import ACTIVE, LogEntry, LogFilter, Record

Item = Record | LogEntry
_BATCH = 1000


@dataclass
class Restored:
    added: Counter[str] = field(default_factory=Counter)  # By kind.
    already_there: int = 0
    log_entries: int = 0
    superseded: int = 0
    archived: int = 0


def restore(
    contents: Sequence[tuple[Workspace, Sequence[Item]]],
    *,
    dry_run: bool = False,
    advance: Callable[[int], object] = lambda _: None,
) -> Restored:
    """Add to each workspace the items whose ids it lacks. What it has is left as it is."""
    result = Restored()
    with ExitStack() as transaction:
        # Locked in one order, so that two imports cannot each wait for the other.
        for space, _ in sorted(contents, key=lambda pair: pair[0].name) if not dry_run else ():
            transaction.enter_context(space.writing(index=False))
        for space, items in contents:
            records = [item for item in items if isinstance(item, Record)]
            _break_rings(records)
            _name_projects(space, items)
            new_tools = set()
            for start in range(0, len(records), _BATCH):
                new = _add_records(space, batch := records[start : start + _BATCH], dry_run)
                new_tools |= {(r.cue, r.project) for r in new if r.kind is MemoryKind.TOOL and r.body}
                result.added.update(record.kind.value for record in new)
                result.already_there += len(batch) - len(new)
                advance(len(batch))
            entries = [item for item in items if isinstance(item, LogEntry)]
            added = _missing(space, entries) if dry_run else space.store.append(entries)
            result.log_entries += len(added)
            called = {(entry.topic, entry.cause_by or None) for entry in added if entry.log == "calls"}
            for tool, project in called - new_tools if not dry_run else ():
                refresh(space, tool, project)
    return result


def _name_projects(space: Workspace, items: Sequence[Item]) -> None:
    """The store may know an imported project by another name, or have given its name to another."""
    incoming = [item for item in items if isinstance(item, LogEntry) and item.log == "projects"]
    names = registry.names_for(space, incoming)
    for item in items if names else ():
        if isinstance(item, Record):
            item.project = item.project and names.get(item.project, item.project)
        elif item.log == "calls":
            item.cause_by = names.get(item.cause_by, item.cause_by)
    taken = {entry.id: entry.topic for entry in registry.entries(space)} if incoming else {}
    for entry in incoming:
        name = names.get(entry.topic, entry.topic)
        entry.id = registry.name_key(name) if taken.get(entry.id, name) != name else entry.id
        entry.topic = name


def _break_rings(records: Sequence[Record]) -> None:
    """An export of release 0.1 may hold versions that replace each other in a ring."""
    latest_first = sorted(records, key=lambda record: record.updated_at, reverse=True)
    successors = {record.id: record.superseded_by for record in latest_first if record.superseded_by}
    current = set(current_in_cycles(successors, list(successors)))
    for record in records:
        if record.id in current:
            history.revive(record)
            record.unlink(Relation.COEXISTS_WITH, successors[record.id])


def _add_records(space: Workspace, records: Sequence[Record], dry_run: bool) -> list[Record]:
    taken = {record.id for record in space.store.find(space.own(ids=[record.id for record in records]))}
    keys = [record.fingerprint for record in records if record.kind in (MemoryKind.ANSWER, MemoryKind.TOOL)]
    rivals = defaultdict(list)
    for known in space.store.find(space.own(fingerprints=keys)):
        rivals[known.fingerprint, known.project].append(known)
    new = []
    for record in records:
        if record.id in taken or (
            record.kind is MemoryKind.TOOL and rivals[record.fingerprint, record.project]
        ):
            continue
        taken.add(record.id)
        new.append(record)
        if not dry_run:
            space.store.save(record, passages(record))
            _keep_one_answer(space, record, rivals[record.fingerprint, record.project])
        rivals[record.fingerprint, record.project].append(record)
    return new


def _keep_one_answer(space: Workspace, record: Record, rivals: Sequence[Record]) -> None:
    for rival in rivals if record.kind is MemoryKind.ANSWER else ():
        if rival.scope is record.scope and rival.current_state in ACTIVE and record.current_state in ACTIVE:
            older, newer = sorted((rival, record), key=lambda one: one.at)
            history.supersede(space, older, newer, "replaced")


def _missing(space: Workspace, entries: Sequence[LogEntry]) -> list[LogEntry]:
    known = {
        (entry.log, entry.topic, entry.id)
        for log in {entry.log for entry in entries}
        for entry in space.store.read_log(LogFilter(space.name, log))
    }
    return [entry for entry in entries if (entry.log, entry.topic, entry.id) not in known]
