"""Forgetting across machines. An export holds the marks, and an import applies them to both sides."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from datetime import datetime

from wellkept.memory.core import marks
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.forgetting.belonging import add_what_belongs
from wellkept.memory.forgetting.copies import add_copies
from wellkept.memory.forgetting.erase import carry_out, link_past
from wellkept.memory.forgetting.plan import Holdings, InFile, InStore, Plan
from wellkept.memory.transcripts.unsaid import labels_of
from wellkept.models.enums import MemoryKind
from wellkept.models.records import LogEntry, Record

Items = Sequence[Record | LogEntry]


def without_forgotten(space: Workspace, items: Items) -> list[Record | LogEntry]:
    """A file's items, as they would be if what was forgotten here had been forgotten there too."""
    if not (forgotten := marks.read(space)):
        return list(items)
    plan = _plan(InFile(items), items, forgotten, Plan())
    kept: list[Record | LogEntry] = []
    erased = plan.erased
    for item in items:
        if isinstance(item, LogEntry):
            kept += [] if (item.log, item.topic, item.id) in plan.entries or _waits(item, erased) else [item]
        elif not (step := plan.steps.get(item.id)):
            if item.superseded_by in erased:
                link_past(item, erased)
            kept.append(item)
        elif step.after and item.kind is not MemoryKind.TOOL:  # Its calls give a new guideline.
            kept.append(step.after)
    return kept


def forget_here_too(space: Workspace, items: Items, *, dry_run: bool) -> int:
    """Erase what the file says was forgotten. Returns how many memories went."""
    forgotten = {one.id: one.at for one in items if isinstance(one, LogEntry) and marks.is_one(one)}
    if not forgotten:
        return 0
    theirs = {marks.of(one): one for one in items}
    with nullcontext() if dry_run else space.writing(index=False):
        ours: list[Record | LogEntry] = []
        space.store.dump([space.name], ours.append)
        # What the other side has just as we have it was spared there.
        spared = {
            one.id if isinstance(one, Record) else key
            for one in ours
            if (key := marks.of(one)) in theirs and _words(theirs[key]) == _words(one)
        }
        start = Plan(spared=spared, in_reach=lambda record: marks.of(record) not in theirs)
        plan = _plan(InStore(space), ours, forgotten, start)
        if not dry_run:
            carry_out(space, plan, mark=False, with_files=False)
    return len(plan.erased)


def _plan(held: Holdings, items: Items, forgotten: Mapping[str, datetime], plan: Plan) -> Plan:
    plan.marks = forgotten.keys()
    for item in items:
        when = forgotten.get(marks.of(item))
        if isinstance(item, LogEntry):
            plan.erase_entries([item] if when and item.at <= when else [])
        elif item.is_digest or item.kind is MemoryKind.TOOL:  # There may be more to sum up on this side.
            labels = labels_of(item) if item.is_digest else []
            if when or any(marks.of_label(item, label) in forgotten for label in labels):
                plan.summaries.append(item.id)
        elif when and min(item.at, item.updated_at) <= when:  # Else it was stated again since.
            plan.erase(item, "filter")
    add_what_belongs(plan, held)
    add_copies(plan, held)
    return plan


def _waits(entry: LogEntry, erased: Mapping[str, Record]) -> bool:
    return entry.log == "unchecked" and entry.id in erased


def _words(item: Record | LogEntry) -> object:
    return (item.title, item.cue, item.body, item.links) if isinstance(item, Record) else None
