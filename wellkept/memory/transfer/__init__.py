"""Importing a file, whichever program wrote it. All of it is checked before anything is stored."""

import os
from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel

from wellkept.memory.core.status import import_key
from wellkept.memory.facade import Memory
from wellkept.memory.facts.reconcile import check_later
from wellkept.memory.transfer.restore import Item, restore
from wellkept.models.errors import InvalidInputError
from wellkept.models.records import LogEntry, Record
from wellkept.models.settings import expand

_MOST_CHECKED = 1000


class Imported(BaseModel):
    format: str
    workspaces: list[str]
    added: dict[str, int]  # By kind.
    already_there: int
    log_entries: int
    dry_run: bool
    warnings: list[str]


def import_file(
    memory: Memory,
    path: str | os.PathLike[str],
    *,
    workspace: str | None = None,
    dry_run: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Imported:
    """Add what the file holds and the store lacks, all or none of it.

    Wellkept's own exports go back to their workspaces, and other files to that of `memory`, unless
    `workspace` names one. `progress` is called with the memories done and their total.
    """
    from wellkept.memory.transfer.formats import read  # A server's start does not pay for it.

    space = (memory.in_workspace(workspace) if workspace else memory)._space
    source = read(space, expand(path))
    by_workspace: dict[str, list[Item]] = {}
    for item in source.items:
        by_workspace.setdefault(item.workspace, []).append(item)
    if workspace and len(by_workspace) > 1:
        raise InvalidInputError(f"{path} holds {len(by_workspace)} workspaces, so it cannot go into one.")
    if workspace:
        for item in source.items:
            item.workspace = space.name
        by_workspace = {space.name: source.items}
    contents = [(memory.in_workspace(name)._space, items) for name, items in by_workspace.items()]
    done, total = 0, sum(isinstance(item, Record) for item in source.items)

    def advance(count: int) -> None:
        nonlocal done
        done += count
        if progress:
            progress(done, total)

    result = restore(contents, dry_run=dry_run, advance=advance)
    if not dry_run:
        if source.database or (source.dated_facts and result.added):
            _follow_up(memory.in_workspace(space.name), source.database, source.dated_facts)
        space.engine.index_soon()
    return Imported(
        format=source.format,
        workspaces=list(by_workspace),
        added=dict(result.added),
        already_there=result.already_there,
        log_entries=result.log_entries,
        dry_run=dry_run,
        warnings=source.warnings,
    )


def _follow_up(memory: Memory, database: Path | None, facts: list[Record]) -> None:
    """Stop offering this import, and have the latest facts checked for changes."""
    space = memory._space
    with space.writing(index=False):
        check_later(space, sorted(facts, key=lambda fact: fact.at)[-_MOST_CHECKED:])
        if database:
            space.store.append(
                [LogEntry(workspace=space.name, log="seen", topic="imports", id=import_key(database))]
            )
