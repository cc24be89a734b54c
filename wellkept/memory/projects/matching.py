"""Which of the projects on record a place is, and which others it may be. It reads no store."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from wellkept.language.remotes import usual_spelling
from wellkept.models.projects import Place
from wellkept.models.records import LogEntry
from wellkept.repository import FOLDER, REMOTE

FIRST_COMMIT = "first_commit"  # In the data of a folder's entry, if a repository was seen there.


@dataclass
class Known:
    """A project on record."""

    name: str
    remotes: set[str] = field(default_factory=set)
    folders: dict[str, LogEntry] = field(default_factory=dict)

    @property
    def is_a_repository(self) -> bool:
        return bool(self.remotes) or any(FIRST_COMMIT in entry.data for entry in self.folders.values())

    @property
    def first_commits(self) -> set[str]:
        return {commit for entry in self.folders.values() if (commit := entry.data.get(FIRST_COMMIT))}

    @property
    def is_gone(self) -> bool:
        inside = ".git" if self.is_a_repository else ""
        return not any(os.path.lexists(Path(key.removeprefix(FOLDER), inside)) for key in self.folders)


def gathered(entries: Iterable[LogEntry]) -> list[Known]:
    projects: dict[str, Known] = {}
    for entry in entries:
        project = projects.setdefault(entry.topic, Known(entry.topic))
        if entry.id.startswith(REMOTE):
            project.remotes |= {entry.id, REMOTE + usual_spelling(entry.id.removeprefix(REMOTE))}
        elif entry.id.startswith(FOLDER):
            project.folders.setdefault(entry.id, entry)
    return list(projects.values())


def own_folder(place: Place) -> str:
    """Its key. Those before it are of the folders that it was cloned from."""
    return next((key for key in reversed(place.keys) if key.startswith(FOLDER)), "")


def same(place: Place, projects: Sequence[Known]) -> Known | None:
    """If two projects have one remote, a clone stays with the one that has its notes."""
    folder, by_remote = own_folder(place), with_a_remote(place.keys, projects)
    here = [one for one in projects if folder in one.folders]
    here.sort(key=lambda one: one.folders[folder].at, reverse=True)
    if found := next((one for one in here if one in by_remote), None):
        return found
    here = [one for one in here if _is_still(place, one)]
    source = [one for key in place.keys if key != folder for one in projects if key in one.folders]
    surest_first = (
        *(one for one in here if one.remotes),
        *by_remote,
        *here,
        *(one for one in source if not (one.remotes and _remotes(place))),
    )
    return next(iter(surest_first), None)


def moved(place: Place, projects: Sequence[Known]) -> Known | None:
    """The repository with no remote that has this history, and is no longer where it was."""
    found = [one for one in projects if not one.remotes and _shares_history(place, one) and one.is_gone]
    return found[0] if len(found) == 1 else None


def with_a_remote(keys: Iterable[str], projects: Sequence[Known]) -> list[Known]:
    return [one for key in keys for one in projects if key in one.remotes]


def lookalikes(place: Place, projects: Sequence[Known], *, on_this_machine: bool) -> list[Known]:
    """For a place that is none of the projects: those that only a person can tell from it."""
    folder, remotes = own_folder(place), _remotes(place)
    above = {f"{FOLDER}{one}" for one in PurePosixPath(folder.removeprefix(FOLDER)).parents}
    names = {place.name.casefold(), *_last_parts([folder])}

    def is_alike(one: Known) -> bool:
        if folder in one.folders or one.remotes.intersection(place.related):
            return True
        if (shared := _shares_history(place, one)) is not None:
            return shared
        if remotes and one.remotes:  # A fork, or a host under another name.
            return bool(_last_parts(remotes) & _last_parts(one.remotes))
        if not remotes and not place.first_commit and not above.isdisjoint(one.folders):
            return True
        if not on_this_machine or names.isdisjoint(_last_parts([*one.folders, *one.remotes])):
            return False
        return one.is_gone or not os.path.lexists(folder.removeprefix(FOLDER))

    return list(filter(is_alike, projects))


def _is_still(place: Place, project: Known) -> bool:
    """Whether the folder holds what it held, though no remote says so. It may have been used again."""
    if not project.remotes and len(project.folders) == 1:  # Its first commit may have been amended.
        return True
    then = project.folders[own_folder(place)].data.get(FIRST_COMMIT)
    if then and place.first_commit and (now := place.first_commit()) is not None:
        return bool(now == then)
    # A repository that has only moved to another host or owner keeps its name.
    names, known = _last_parts(_remotes(place)), _last_parts(project.remotes)
    return not (names and known and names.isdisjoint(known))


def _shares_history(place: Place, project: Known) -> bool | None:
    """None if that of either is not known."""
    commit = place.first_commit() if place.first_commit and project.first_commits else None
    return commit in project.first_commits if commit else None


def _remotes(place: Place) -> list[str]:
    return [key for key in place.keys if key.startswith(REMOTE)]


def _last_parts(keys: Iterable[str]) -> set[str]:
    return {key.rpartition("/")[2].casefold() for key in keys}
