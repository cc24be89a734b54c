"""A project: a label inside a workspace, which usually stands for a repository."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

UNFILED = "unfiled"  # The project of the notes that an agent wrote through a server that could tell none.


@dataclass(frozen=True)
class Place:
    """What a project is recognised by."""

    name: str  # For a new project.
    keys: tuple[str, ...]  # Its remotes, folders and worktrees, or else a name.
    related: tuple[str, ...] = ()  # Remotes that may as well be another repository's.
    # Only for a repository on this machine. It reads the whole history, so it is called only in doubt.
    first_commit: Callable[[], str | None] | None = None


@dataclass(frozen=True)
class CurrentProject:
    """The project that a call is made in."""

    name: str  # What its memories carry.
    place: Place
    root: Path | None  # Where its files are, if they may be read.
    named: bool  # The call gave it. Otherwise it was found, and most writes do not carry it.
    known: bool  # The workspace has it on record under all of its keys.
    warning: str = ""
    is_a_new_name: bool = False  # It may be a slip.


class Project(BaseModel):
    name: str
    locations: list[str]  # The remotes and folders by which it is recognised.
    counts: dict[str, int]  # Its active memories, by kind.
    excluded: bool = False  # From capture.
    maybe_same_as: list[str] = []  # Other projects, which only a person can tell from this one.
    updated_at: datetime | None


def merge_advice(project: str, other: str) -> str:
    command = shlex.join(["wellkept", "projects", "merge", project, other])
    return f"{project} may be the same project as {other}. If it is, run `{command}`."


class Stale(BaseModel):
    """A note, or a line of a file, that names something which is gone."""

    why: str
    file: str | None = None
    line: int = 1
    id: str | None = None
    title: str | None = None


class FilesChecked(BaseModel):
    stale: list[Stale]
    warnings: list[str] = []
