"""Putting whole records and log entries into a store, all or none."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

from wellkept.memory.core import history
from wellkept.memory.core.passages import passages
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.tool_use.log import refresh
from wellkept.models.enums import MemoryKind
from wellkept.models.records import ACTIVE, LogEntry, LogFilter, Record

Item = Record | LogEntry
_BATCH = 1000


@dataclass
class Restored:
    added: Counter[str] = field(default_factory=Counter)  # By kind.
    already_there: int = 0
    log_entries: int = 0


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
            new_tools = set()
            for start in range(0, len(records), _BATCH):
                new = _add_records(space, batch := records[start : start + _BATCH], dry_run)
                new_tools |= {record.cue for record in new if record.kind is MemoryKind.TOOL and record.body}
                result.added.update(record.kind.value for record in new)
                result.already_there += len(batch) - len(new)
                advance(len(batch))
            entries = [item for item in items if isinstance(item, LogEntry)]
            added = _missing(space, entries) if dry_run else space.store.append(entries)
            result.log_entries += len(added)
            for tool in {entry.topic for entry in added if entry.log == "calls" and not dry_run} - new_tools:
                refresh(space, tool)
    return result


def _add_records(space: Workspace, records: Sequence[Record], dry_run: bool) -> list[Record]:
    taken = {record.id for record in space.store.find(space.own(ids=[record.id for record in records]))}
    keys = [record.fingerprint for record in records if record.kind in (MemoryKind.ANSWER, MemoryKind.TOOL)]
    rivals = defaultdict(list)
    for known in space.store.find(space.own(fingerprints=keys)):
        rivals[known.fingerprint].append(known)
    new = []
    for record in records:
        if record.id in taken or (record.kind is MemoryKind.TOOL and rivals[record.fingerprint]):
            continue
        taken.add(record.id)
        new.append(record)
        if not dry_run:
            space.store.save(record, passages(record))
            _keep_one_answer(space, record, rivals[record.fingerprint])
        rivals[record.fingerprint].append(record)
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
