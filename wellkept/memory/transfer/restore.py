"""Putting whole records and log entries into a store, all or none."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field

from wellkept.memory.core import history
from wellkept.memory.core.batches import Batch, is_large
from wellkept.memory.core.passages import passages
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects import registry
from wellkept.memory.tool_use.upkeep import refresh
from wellkept.models.enums import MemoryKind, MemoryState
from wellkept.models.format_2 import revive_those_retired_by_suggestions
from wellkept.models.links import Relation, current_in_cycles
from wellkept.models.records import ACTIVE, LogEntry, LogFilter, Record

Item = Record | LogEntry
_AT_ONCE = 1000
_CARRIED = {
    (MemoryState.ACTIVE, MemoryState.ARCHIVED),
    (MemoryState.SUGGESTED, MemoryState.ARCHIVED),
    (MemoryState.ARCHIVED, MemoryState.ACTIVE),
}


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
    in_batches: bool = False,
    advance: Callable[[int], object] = lambda _: None,
) -> Restored:
    """Add to each workspace the items whose ids it lacks. What it has is left as it is.

    `in_batches` keeps other writers from waiting, and is for a caller that has no transaction open.
    """
    result = Restored()
    contents = sorted(
        contents, key=lambda pair: pair[0].name
    )  # So that two imports cannot wait for each other.
    with ExitStack() as staging, ExitStack() as transaction:
        batches = [staging.enter_context(Batch(space)) for space, _ in contents]

        def advance_all(count: int) -> None:
            for waiting in batches if len(batches) > 1 else ():
                waiting.keep_alive()
            advance(count)

        for batch, (space, items) in zip(batches, contents, strict=True):
            records = [item for item in items if isinstance(item, Record)]
            _break_rings(records)
            revive_those_retired_by_suggestions(records)
            _name_projects(space, items)
            if in_batches and not dry_run and is_large(records):
                batch.add(_without_rivals(space, records), advance_all)
        for space, _ in contents if not dry_run else ():
            transaction.enter_context(space.writing(index=False))
        for batch, (space, items) in zip(batches, contents, strict=True):
            batch.publish()
            result.added.update(x.kind.value for x in items if isinstance(x, Record) and x.batch)
            _add(
                space, [x for x in items if not (isinstance(x, Record) and x.batch)], result, dry_run, advance
            )
    return result


def take_over_archiving(space: Workspace, items: Sequence[Item], *, dry_run: bool) -> int:
    """Of two copies of a memory, the later says whether it is archived. Returns how many were archived."""
    theirs = {one.id: one for one in items if isinstance(one, Record) and not one.superseded_by}
    archived = 0
    with nullcontext() if dry_run else space.writing(index=False):
        for ours in space.store.find(space.own(ids=list(theirs))):
            other = theirs[ours.id]
            if (
                (ours.state, other.state) not in _CARRIED
                or ours.superseded_by
                or other.updated_at <= ours.updated_at
            ):
                continue
            archived += other.state is MemoryState.ARCHIVED
            if not dry_run:
                ours.state, ours.updated_at = other.state, other.updated_at
                space.store.save(ours)
                history.retire_rivals(space, ours)
    return archived


def _without_rivals(space: Workspace, records: Sequence[Record]) -> list[Record]:
    """Those that need no weighing against another answer to their question, or another guideline."""
    keys = Counter(
        one.fingerprint for one in records if one.kind is MemoryKind.ANSWER and one.current_state in ACTIVE
    )
    keys.update(
        one.fingerprint for one in space.store.find(space.own(fingerprints=list(keys), states=ACTIVE))
    )
    return [one for one in records if one.kind is not MemoryKind.TOOL and keys[one.fingerprint] <= 1]


def _add(
    space: Workspace, items: Sequence[Item], result: Restored, dry_run: bool, advance: Callable[[int], object]
) -> None:
    records = [item for item in items if isinstance(item, Record)]
    new_tools = set()
    for start in range(0, len(records), _AT_ONCE):
        new = _add_records(space, part := records[start : start + _AT_ONCE], dry_run)
        new_tools |= {(one.cue, one.project) for one in new if one.kind is MemoryKind.TOOL and one.body}
        result.added.update(record.kind.value for record in new)
        result.already_there += len(part) - len(new)
        advance(len(part))
    entries = [item for item in items if isinstance(item, LogEntry)]
    added = _missing(space, entries) if dry_run else space.store.append(entries)
    result.log_entries += len(added)
    called = {(entry.topic, entry.cause_by or None) for entry in added if entry.log == "calls"}
    for tool, project in called - new_tools if not dry_run else ():
        refresh(space, tool, project)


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
        if entry.id != registry.EXCLUDED and taken.get(entry.id, name) != name:
            entry.id = registry.name_key(name)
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
