"""The folder in which a repository keeps its shared notes."""

import os
from pathlib import Path

from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects.registry import root_of
from wellkept.models.errors import InvalidInputError
from wellkept.models.records import Record

FOLDER = ".wellkept/notes"


def files_in(root: Path) -> list[Path]:
    try:
        names = os.listdir(root / FOLDER)  # noqa: PTH208  It runs before every read.
    except OSError:
        return []
    return [
        root / FOLDER / name
        for name in sorted(names)
        if name.lower().endswith(".md") and name.lower() != "readme.md"
    ]


def path_of(root: Path, name: str) -> Path:
    """A clone must not choose, by a link, which of the user's files is read or written."""
    path = root / FOLDER / name
    if Path(os.path.realpath(path)) != path or path.parent != root / FOLDER:
        raise InvalidInputError(f"{FOLDER}/{name} is a link, or lies behind one.")
    return path


def remove_file(space: Workspace, note: Record) -> list[str]:
    """For a shared note that is forgotten, and would else come back. Returns what may remain of it."""
    if not (note.project and (shared := note.fact.shared)) or note.superseded_by or shared.is_absent:
        return []
    try:
        if not (root := root_of(space, note.project)):
            raise InvalidInputError("its checkout is not on this machine")
        path_of(root, shared.file).unlink(missing_ok=True)
    except (OSError, InvalidInputError):
        return [f"{FOLDER}/{shared.file} could not be deleted, so that shared note will come back."]
    return [f"{FOLDER}/{shared.file} was deleted. If it was committed, git's history still has it."]
