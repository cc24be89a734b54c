"""Importing a file. All of it is checked before anything is stored."""

import json
from collections.abc import Callable
from pathlib import Path

from wellkept.memory.conversations.backlog import compare_on_the_spot
from wellkept.memory.core.access import open_workspace
from wellkept.memory.core.status import import_key
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts import waiting
from wellkept.memory.facts.checks import watch_the_unwatched
from wellkept.memory.forgetting.carrying import forget_here_too, without_forgotten
from wellkept.memory.projects.registry import is_same
from wellkept.memory.transfer.documents import Document
from wellkept.memory.transfer.formats import Source, read
from wellkept.memory.transfer.objects import is_dated
from wellkept.memory.transfer.restore import Item, Restored, restore, take_over_archiving
from wellkept.memory.transfer.sync import sync_all
from wellkept.models.entries import Imported
from wellkept.models.enums import MemoryKind
from wellkept.models.errors import InvalidInputError
from wellkept.models.records import LogEntry, Record


def import_path(
    space: Workspace,
    path: Path,
    *,
    into_one: bool,
    only_here: bool,
    dry_run: bool,
    progress: Callable[[int, int], None],
) -> Imported:
    """With `into_one`, an export goes into this workspace, and not back to its own."""
    source = read(space, path)
    if only_here:
        source.documents = [one for one in source.documents if _is_here(space, one)]
    by_workspace: dict[str, list[Item]] = {}
    for item in source.items:
        by_workspace.setdefault(item.workspace, []).append(item)
    if into_one and len(by_workspace) > 1:
        raise InvalidInputError(f"{path} holds {len(by_workspace)} workspaces, so it cannot go into one.")
    if into_one and source.items:
        for item in source.items:
            item.workspace = space.name
        by_workspace = {space.name: source.items}
    contents = [(open_workspace(space, json.dumps([name])), items) for name, items in by_workspace.items()]
    done, total = 0, sum(isinstance(item, Record) for item in source.items)

    def advance(count: int) -> None:
        nonlocal done
        done += count
        progress(done, total)

    result, added, forgotten = Restored(), list[Record](), 0
    if source.documents:
        total = sum(len(document.records) for document in source.documents)
        by_workspace[space.name] = []
        added = sync_all(space, source.documents, result, dry_run=dry_run, advance=advance)
    else:
        allowed = [(there, without_forgotten(there, items)) for there, items in contents]
        if left_out := total - sum(isinstance(item, Record) for _, items in allowed for item in items):
            source.warnings.append(f"Left out, as they were forgotten in this workspace: {left_out}.")
            total -= left_out
        result = restore(allowed, dry_run=dry_run, in_batches=True, advance=advance)
        for there, items in allowed:
            result.archived += take_over_archiving(there, items, dry_run=dry_run)
            forgotten += forget_here_too(there, items, dry_run=dry_run)
        if forgotten and not dry_run:
            source.warnings += space.store.scrub()
    source.dated_facts += [
        record
        for record in added
        if record.kind is MemoryKind.PROJECT or (record.kind is MemoryKind.PERSONAL and is_dated(record))
    ]
    if not dry_run:
        if source.database or (source.dated_facts and result.added):
            _follow_up(space, source)
            compare_on_the_spot(space)
        for there in {
            one.space.project.name: one.space for one in source.documents if one.space.project
        }.values():
            watch_the_unwatched(there)
        space.engine.index_soon()
        space.engine.worker.wake()
    projects = [one.space.project.name for one in source.documents if one.space.project]
    return Imported(
        format=source.format,
        workspaces=list(by_workspace),
        added=dict(result.added),
        already_there=result.already_there,
        superseded=result.superseded,
        archived=result.archived,
        forgotten=forgotten,
        projects=list(dict.fromkeys(projects)),
        log_entries=result.log_entries,
        dry_run=dry_run,
        warnings=source.warnings,
    )


def _is_here(space: Workspace, document: Document) -> bool:
    theirs = document.space.project
    return bool(theirs and space.project and is_same(theirs, space.project))


def _follow_up(space: Workspace, source: Source) -> None:
    """Stop offering this import, and have the latest facts checked for changes."""
    with space.writing(index=False):
        waiting.add(
            space,
            waiting.FACTS,
            sorted(source.dated_facts, key=lambda fact: fact.at),
            claim=False,
        )
        if source.database:
            key = import_key(source.database)
            space.store.append([LogEntry(workspace=space.name, log="seen", topic="imports", id=key)])
