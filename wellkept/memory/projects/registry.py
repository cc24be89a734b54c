"""Which project a path or a name stands for.

The workspace keeps a log with one entry for each key by which a project is known: a remote, a folder, a
worktree or a name. An entry's topic is the project's name, which is what its memories carry.
"""

import difflib
import os
import re
from collections.abc import Sequence
from functools import cache, partial
from itertools import count
from pathlib import Path, PurePath, PurePosixPath
from typing import NamedTuple

from wellkept import repository
from wellkept.language.remotes import Remote
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects import matching
from wellkept.memory.projects.matching import FIRST_COMMIT
from wellkept.models import limits
from wellkept.models.errors import InvalidInputError
from wellkept.models.folders import is_home, is_storable
from wellkept.models.projects import CurrentProject, Place, merge_advice
from wellkept.models.records import LogEntry, LogFilter
from wellkept.repository import FOLDER, NAME, REMOTE, WORKTREE
from wellkept.repository import name_key as name_key

EVERY_PROJECT = "*"
EXCLUDED = "excluded:"  # The id of an entry that is no key.
LOOKALIKES = "lookalikes"  # In the data of a name's entry.
LOCATIONS = (FOLDER, REMOTE)
_PATH = re.compile(r"[/\\]|~(?:$|[/\\])|\.\.?(?:$|[/\\])|[A-Za-z]:[/\\]")
_LONGEST_PATH = 4096
_MOST_LOOKALIKES = 3


class _Match(NamedTuple):
    name: str
    is_new: bool
    missing: list[str]  # The keys that this workspace does not have on record for it.
    lookalikes: list[str]


def locate(
    space: Workspace, given: str, *, named: bool, remotes: Sequence[Remote] = ()
) -> CurrentProject | None:
    """None for `*` and for a home folder. Nothing is written.

    `remotes` are those that the folder had, by a transcript's account. It may have gone or changed since.
    """
    if not (given := given.strip()) or given == EVERY_PROJECT:
        return None
    if not is_storable(given) or len(given) > (_LONGEST_PATH if is_path(given) else limits.NAME):
        raise InvalidInputError(
            f"project: must be a path, or a name of up to {limits.NAME} printable characters."
        )
    if not is_path(given):
        return _by_name(space, given, named)
    path, told = as_folder(space, given), tuple(map(repository.remote_key, remotes))
    if isinstance(path, Path) and is_home(path):
        return None
    if isinstance(path, Path) and (checkout := repository.checkout_at(path)):
        name, keys, related = repository.identity(checkout)
        if told and set(told).isdisjoint(keys) and entries(space, told):
            return by_remotes(space, remotes)
        keys += repository.worktree_keys(checkout)
        place = Place(name, keys, related, cache(partial(repository.first_commit, checkout)))
        return _by_place(space, place, checkout.root, named)
    if told:
        return _by_place(space, Place(remotes[0].name, (*told, f"{FOLDER}{path.as_posix()}")), None, named)
    return _by_folder(space, path, named)


def is_same(one: CurrentProject, other: CurrentProject) -> bool:
    """Two that are not on record yet may have one name by chance."""
    return not set(one.place.keys).isdisjoint(other.place.keys) or (
        one.name == other.name and (one.known or other.known)
    )


def by_remotes(space: Workspace, remotes: Sequence[Remote]) -> CurrentProject:
    return _by_place(space, Place(remotes[0].name, tuple(map(repository.remote_key, remotes))), None, True)


def as_folder(space: Workspace, given: str) -> PurePath:
    """A `Path` only if it may be looked for on this machine."""
    if space.remote or (os.name != "nt" and given[1:2] == ":"):
        return PurePosixPath(given.replace("\\", "/"))
    return Path(os.path.realpath(os.path.expanduser(given)))  # noqa: PTH111  It leaves an unknown user alone.


def is_path(given: str) -> bool:
    return bool(_PATH.match(given))


def entries(space: Workspace, keys: Sequence[str] | None = None, name: str | None = None) -> list[LogEntry]:
    """This workspace's first, then those of the workspaces that it also reads."""
    return [
        entry
        for workspace in space.readable().workspaces
        for entry in space.store.read_log(LogFilter(workspace, "projects", name, keys))
    ]


def register(space: Workspace, *, only_if_named: bool = False) -> str | None:
    """Inside a transaction: put the current project on record. Returns the name for a new memory to carry."""
    if not (project := space.project) or (only_if_named and not project.named):
        return None
    # Asked again, since another process may have taken, or changed, the name meanwhile.
    place, match = project.place, _match(space, project.place)
    if not match.missing:
        return match.name
    data: dict[str, dict[str, object]] = {name_key(match.name): {LOOKALIKES: match.lookalikes}}
    if place.first_commit:
        folder = matching.own_folder(place)
        data[folder] = {FIRST_COMMIT: place.first_commit()}
        if folder in match.missing:
            space.store.trim_log(LogFilter(space.name, "projects", match.name, [folder]))
    shared = {
        "workspace": space.name,
        "log": "projects",
        "topic": match.name,
        "text": str(project.root or ""),
    }
    keys = [*match.missing, name_key(match.name)]
    space.store.append(
        LogEntry.model_validate(shared | {"id": key, "data": data.get(key, {})}) for key in keys
    )
    return match.name


def is_excluded(space: Workspace, name: str) -> bool:
    """Whether nothing is to be captured from the project's conversations."""
    return any(
        space.store.count_log(LogFilter(workspace, "projects", name, [EXCLUDED]))
        for workspace in space.readable().workspaces
    )


def branch_of(space: Workspace) -> str:
    """Empty if it is not known."""
    return repository.branch(space.project.root) if space.project and space.project.root else ""


def root_of(space: Workspace, name: str) -> Path | None:
    """Where a project's files are: in the caller's own checkout, or else in the one last put on record."""
    here = (
        space.project if space.project and space.project.name == name else _by_name(space, name, named=True)
    )
    return here.root


def last_root_of(space: Workspace, name: str) -> str:
    """Where a project's files last were. Empty if they never were on this machine, or the caller is not."""
    roots = [entry.text for entry in entries(space, name=name) if entry.text and entry.id.startswith(FOLDER)]
    return roots[-1] if roots and (not space.remote or space.reads_known_folders) else ""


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
    place = Place(name, (name_key(name),))
    if not (found := entries(space, place.keys)):
        return CurrentProject(name, place, None, named, False, unknown_name_warning(space, name), True)
    own = space.store.read_log(LogFilter(found[0].workspace, "projects", found[0].topic))
    may_read = not space.remote or space.reads_known_folders
    roots = (Path(entry.text) for entry in reversed(own) if entry.text and may_read)
    root = next(filter(os.path.isdir, roots), None)
    return CurrentProject(found[0].topic, place, root, named, found[0].workspace == space.name)


def _by_folder(space: Workspace, path: PurePath, named: bool) -> CurrentProject:
    """A folder that is no repository, or is gone.

    Only a repository claims the folders below it: those in another folder may have nothing in common.
    """
    folders = {f"{kind}{one.as_posix()}": one for one in (path, *path.parents) for kind in (FOLDER, WORKTREE)}
    own_key, root = f"{FOLDER}{path.as_posix()}", path if isinstance(path, Path) else None
    found = entries(space, list(folders))
    for entry in sorted(found, key=lambda one: (len(folders[one.id].parts), one.at), reverse=True):
        if entry.id == own_key:
            break
        if entry.id.startswith(WORKTREE) or _with_keys(space, [entry])[0].is_a_repository:
            place, top = Place(entry.topic, (name_key(entry.topic),)), folders[entry.id]
            return _by_place(space, place, Path(top) if root else None, named)
    return _by_place(space, Place(path.name, (own_key,)), root, named)


def _by_place(space: Workspace, place: Place, root: Path | None, named: bool) -> CurrentProject:
    match, folder = _match(space, place), matching.own_folder(place)
    if place.first_commit and match.missing:
        place.first_commit()  # Now, so that no transaction waits for git.
    spoken_of = folder.removeprefix(FOLDER) if match.is_new and folder else match.name
    warning = " ".join(merge_advice(spoken_of, other) for other in match.lookalikes)
    return CurrentProject(match.name, place, root, named, not match.missing, warning)


def _match(space: Workspace, place: Place) -> _Match:
    held = entries(space, place.keys)
    if place.keys[0].startswith(NAME):
        missing = [] if held and held[0].workspace == space.name else [*place.keys]
        return _Match(held[0].topic if held else place.name, not held, missing, [])
    if not (found := matching.same(place, projects := _with_keys(space, held))):
        projects = matching.gathered(every := entries(space))
        if not (found := matching.same(place, projects) or matching.moved(place, projects)):
            alike = matching.lookalikes(place, projects, on_this_machine=not space.remote)
            names = [one.name for one in alike[-_MOST_LOOKALIKES:]]
            return _Match(_new_name(place.name, every), True, [*place.keys], names)
    own = {entry.id: entry for entry in held if (entry.workspace, entry.topic) == (space.name, found.name)}
    folder = matching.own_folder(place)
    missing = [
        key for key in place.keys if key not in own or (key == folder and _lacks_commit(place, own[key]))
    ]
    # The folder may have been a project by itself, before the repository was cloned into it.
    alike = [one for one in projects if folder in missing and folder in one.folders and not one.remotes]
    names = [one.name for one in matching.with_a_remote(place.keys, projects) + alike if one is not found]
    return _Match(found.name, False, missing, list(dict.fromkeys(names)))


def _with_keys(space: Workspace, held: Sequence[LogEntry]) -> list[matching.Known]:
    """The projects that those entries are of."""
    names = dict.fromkeys(entry.topic for entry in held)
    return matching.gathered(entry for name in names for entry in entries(space, name=name))


def _lacks_commit(place: Place, entry: LogEntry) -> bool:
    if not place.first_commit:
        return False
    return FIRST_COMMIT not in entry.data or (entry.data[FIRST_COMMIT] == "" and place.first_commit() != "")


def _new_name(wanted: str, every: Sequence[LogEntry]) -> str:
    """A project that has been known only by its name is taken to be this one."""
    located = {entry.topic for entry in every if entry.id.startswith(LOCATIONS)}
    namesakes = (
        entry.topic for entry in every if entry.id == name_key(wanted) and entry.topic not in located
    )
    return next(namesakes, None) or free_name(wanted, {entry.id for entry in every})
