"""Which project a path or a name stands for.

The workspace keeps a log with one entry for each key by which a project is known: a remote, a folder or a
name. An entry's topic is the project's name, which is what its memories carry.
"""

import difflib
import os
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path, PurePosixPath

from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects.repository import repository_at
from wellkept.models import limits
from wellkept.models.errors import InvalidInputError
from wellkept.models.folders import is_home
from wellkept.models.projects import CurrentProject
from wellkept.models.records import LogEntry, LogFilter

EVERY_PROJECT = "*"
FOLDER, REMOTE, NAME, EXCLUDED = "folder:", "remote:", "name:", "excluded:"
LOCATIONS = (FOLDER, REMOTE)
_PATH = re.compile(r"[/\\]|~(?:$|[/\\])|\.\.?(?:$|[/\\])|[A-Za-z]:[/\\]")
_LONGEST_PATH = 4096


def locate(space: Workspace, given: str, *, named: bool) -> CurrentProject | None:
    """None for `*` and for a home folder. Nothing is written."""
    if not (given := given.strip()) or given == EVERY_PROJECT:
        return None
    if not given.isprintable() or len(given) > (_LONGEST_PATH if is_path(given) else limits.NAME):
        raise InvalidInputError(
            f"project: must be a path, or a name of up to {limits.NAME} printable characters."
        )
    if not is_path(given):
        return _by_name(space, given, named)
    from_windows = os.name != "nt" and given[1:2] == ":"
    if space.remote or from_windows:
        return _by_folder(space, PurePosixPath(given.replace("\\", "/")), None, named)
    folder = Path(os.path.realpath(os.path.expanduser(given)))  # noqa: PTH111  It leaves an unknown user alone.
    if repository := repository_at(folder):
        return _by_keys(space, repository.keys, repository.name, repository.root, named)
    return None if is_home(folder) else _by_folder(space, PurePosixPath(folder.as_posix()), folder, named)


def is_path(given: str) -> bool:
    return bool(_PATH.match(given))


def name_key(name: str) -> str:
    return f"{NAME}{name.casefold()}"


def entries(space: Workspace, keys: Sequence[str] | None = None) -> list[LogEntry]:
    """This workspace's first, then those of the workspaces that it also reads."""
    return [
        entry
        for workspace in space.readable().workspaces
        for entry in space.store.read_log(LogFilter(workspace, "projects", ids=keys))
    ]


def register(space: Workspace, *, only_if_named: bool = False) -> str | None:
    """Inside a transaction: put the current project on record. Returns the name for a new memory to carry."""
    if not (project := space.project) or (only_if_named and not project.named):
        return None
    # Asked again, since another process may have taken, or changed, the name meanwhile.
    project = _by_keys(space, project.keys, project.name, project.root, project.named)
    if not project.known:
        taken = {entry.id for entry in entries(space) if entry.workspace == space.name}
        space.store.append(
            LogEntry(
                workspace=space.name, log="projects", topic=project.name, id=key, text=str(project.root or "")
            )
            for key in dict.fromkeys([*project.keys, name_key(project.name)])
            if key not in taken
        )
    return project.name


def is_excluded(space: Workspace, name: str) -> bool:
    """Whether nothing is to be captured from the project's conversations."""
    return any(
        space.store.count_log(LogFilter(workspace, "projects", name, [EXCLUDED]))
        for workspace in space.readable().workspaces
    )


def root_of(space: Workspace, name: str) -> Path | None:
    """Where a project's files are: in the caller's own checkout, or else in the one last put on record."""
    here = (
        space.project if space.project and space.project.name == name else _by_name(space, name, named=True)
    )
    return here.root


def unknown_name_warning(space: Workspace, name: str) -> str:
    known = sorted({entry.topic for entry in entries(space)})
    nearest = difflib.get_close_matches(name, known, n=3, cutoff=0)
    return f"No project is called {name!r} yet." + (
        f" The nearest are: {', '.join(nearest)}." if nearest else ""
    )


def free_name(wanted: str, taken: set[str]) -> str:
    """`taken` holds keys."""
    wanted = wanted[: limits.NAME - 10].strip() or "project"
    names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    return next(name for name in names if name_key(name) not in taken)


def names_for(space: Workspace, incoming: Sequence[LogEntry]) -> dict[str, str]:
    """For the projects of another store: the name here of each one that must change its own."""
    if not incoming or not (own := {entry.id: entry.topic for entry in entries(space)}):
        return {}
    located = {topic for key, topic in own.items() if key.startswith(LOCATIONS)}
    taken, names = {*own, *(entry.id for entry in incoming)}, {}
    for name in dict.fromkeys(entry.topic for entry in incoming):
        locations = [entry.id for entry in incoming if entry.topic == name and entry.id.startswith(LOCATIONS)]
        namesake = own.get(name_key(name))
        if same := next((own[key] for key in locations if key in own), None):
            names[name] = same
        elif namesake:
            names[name] = free_name(name, taken) if locations and namesake in located else namesake
            taken.add(name_key(names[name]))
    return {old: new for old, new in names.items() if old != new}


def _by_name(space: Workspace, name: str, named: bool) -> CurrentProject:
    keys = (name_key(name),)
    if not (found := entries(space, keys)):
        return CurrentProject(name, keys, None, named, False, unknown_name_warning(space, name))
    own = space.store.read_log(LogFilter(found[0].workspace, "projects", found[0].topic))
    may_read = not space.remote or space.reads_known_folders
    roots = (Path(entry.text) for entry in reversed(own) if entry.text and may_read)
    root = next(filter(os.path.isdir, roots), None)
    return CurrentProject(found[0].topic, keys, root, named, found[0].workspace == space.name)


def _by_folder(space: Workspace, path: PurePosixPath, folder: Path | None, named: bool) -> CurrentProject:
    """A folder that is no repository, or is gone. Inside a known project's folder, it is that project."""
    keys = [f"{FOLDER}{one}" for one in (path, *path.parents)]
    found = {entry.id: entry for entry in reversed(entries(space, keys))}
    for depth, key in enumerate(keys):
        if key in found:
            root = folder and (folder, *folder.parents)[depth]
            return _by_keys(space, (key,), found[key].topic, root, named)
    return _by_keys(space, (keys[0],), path.name, folder, named)


def _is_another_repository(space: Workspace, keys: tuple[str, ...], found: LogEntry) -> bool:
    """A folder may be used again.

    A repository that has only moved to another host or owner keeps its name.
    """
    if not keys[0].startswith(REMOTE) or found.id == keys[0]:
        return False
    own = space.store.read_log(LogFilter(found.workspace, "projects", found.topic))
    names = {entry.id.rpartition("/")[2] for entry in own if entry.id.startswith(REMOTE)}
    return bool(names) and keys[0].rpartition("/")[2] not in names


def _by_keys(
    space: Workspace, keys: tuple[str, ...], name: str, root: Path | None, named: bool
) -> CurrentProject:
    found = sorted(entries(space, keys), key=lambda entry: keys.index(entry.id))
    if found and not _is_another_repository(space, keys, found[0]):
        known = {entry.id for entry in found if entry.workspace == space.name} == set(keys)
        return CurrentProject(found[0].topic, keys, root, named, known)
    every = entries(space)
    located = {entry.topic for entry in every if entry.id.startswith(LOCATIONS)}
    # A project that has been known only by its name is taken to be this one.
    namesakes = [entry.topic for entry in every if entry.id == name_key(name) and entry.topic not in located]
    name = namesakes[0] if namesakes else free_name(name, {entry.id for entry in every})
    return CurrentProject(name, keys, root, named, False)
