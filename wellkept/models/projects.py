"""A project: a label inside a workspace, which usually stands for a repository."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel


@dataclass(frozen=True)
class CurrentProject:
    """The project that a call is made in."""

    name: str  # What its memories carry.
    keys: tuple[str, ...]  # How it is recognised: by its remote, its folder or a name.
    root: Path | None  # Where its files are, if they may be read.
    named: bool  # The call gave it. Otherwise it was found, and most writes do not carry it.
    known: bool  # The workspace has it on record under all of these keys.
    warning: str = ""


class Project(BaseModel):
    name: str
    locations: list[str]  # The remotes and folders by which it is recognised.
    counts: dict[str, int]  # Its active memories, by kind.
    excluded: bool = False  # From capture.
    updated_at: datetime | None
