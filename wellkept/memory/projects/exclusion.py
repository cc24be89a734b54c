"""Leaving a project out of capture, with all that lies inside it, and for the whole time that this lasts."""

import os
from dataclasses import replace
from datetime import datetime
from pathlib import Path, PurePath, PurePosixPath
from typing import NamedTuple

from wellkept import repository, spool
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects import registry
from wellkept.memory.projects.avoided import tell_hooks_what_to_avoid
from wellkept.memory.projects.registry import EXCLUDED
from wellkept.models import clock
from wellkept.models.errors import InvalidInputError
from wellkept.models.folders import is_storable
from wellkept.models.records import LogEntry, LogFilter
from wellkept.repository import FOLDER

_ENDED = "was excluded"  # The role of an entry that holds the times of an exclusion.


class Exclusions(NamedTuple):
    """Those that bear on one place."""

    by: str | None = None  # The project that keeps it out now.
    earlier: tuple[tuple[datetime, datetime], ...] = ()

    def cover(self, moment: datetime | None) -> bool:
        return bool(self.by or (moment and any(since <= moment <= until for since, until in self.earlier)))


def exclusions_of(space: Workspace, *folders: str) -> Exclusions:
    """Those of the current project, and of everything that the folders are in."""
    lasting = registry.entries(space, [EXCLUDED])
    ended = [
        entry
        for workspace in space.readable().workspaces
        for entry in space.store.read_log(LogFilter(workspace, "projects", role=_ENDED))
    ]
    if not lasting and not ended:
        return Exclusions()
    keys = [key for folder in folders for key in _keys_around(space, folder)]
    names = {entry.topic for entry in registry.entries(space, keys)}
    names |= {space.project.name} if space.project else set()
    return Exclusions(
        next((entry.topic for entry in lasting if entry.topic in names), None),
        tuple((datetime.fromisoformat(one.data["since"]), one.at) for one in ended if one.topic in names),
    )


def exclude(space: Workspace, name: str) -> None:
    """Inside a transaction."""
    space.store.append([LogEntry(workspace=space.name, log="projects", topic=name, id=EXCLUDED)])


def capture_again(space: Workspace, name: str, folder: str) -> None:
    """Inside a transaction."""
    where = LogFilter(space.name, "projects", name, [EXCLUDED])
    for entry in space.store.read_log(where):
        ended = {"topic": name, "role": _ENDED, "at": clock.now(), "data": {"since": entry.at.isoformat()}}
        space.store.append([LogEntry.model_validate({"workspace": space.name, "log": "projects"} | ended)])
    space.store.trim_log(where)
    if outer := exclusions_of(space, folder).by:
        raise InvalidInputError(f"{name} is excluded as a part of {outer}. Undo the exclusion of that.")


def was_ever_excluded(space: Workspace, name: str) -> bool:
    return any(entry.id == EXCLUDED or entry.role == _ENDED for entry in registry.entries(space, name=name))


def tell_hooks(space: Workspace) -> None:
    """A hook has no time to open the store, so the keys of what is excluded lie beside its spool."""
    if not (folder := space.engine.spool):
        return
    for workspace in space.readable().workspaces:
        one = replace(space, name=workspace, also_read=())
        names = [entry.topic for entry in registry.entries(one, [EXCLUDED])]
        keys = [entry.id for name in names for entry in registry.entries(one, name=name) if not entry.role]
        spool.set_excluded(folder, workspace, keys)
        tell_hooks_what_to_avoid(one)


def _keys_around(space: Workspace, folder: str) -> set[str]:
    if not registry.is_path(folder) or not is_storable(folder):
        return set()
    paths: list[PurePath] = [path := registry.as_folder(space, folder)]
    if space.project and isinstance(path, Path) and not os.path.lexists(path):  # Such as a removed worktree.
        own = (entry.id for entry in registry.entries(space, name=space.project.name))
        paths += [PurePosixPath(key.removeprefix(FOLDER)) for key in own if key.startswith(FOLDER)]
    keys = {f"{FOLDER}{one.as_posix()}" for start in paths for one in (start, *start.parents)}
    return keys | repository.keys_around(path) if isinstance(path, Path) else keys
