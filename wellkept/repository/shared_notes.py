"""The folder in which a repository keeps its shared notes. Hooks import this."""

import os
from pathlib import Path

from wellkept.models.errors import InvalidInputError
from wellkept.repository.programs import git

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


def was_committed(root: Path, name: str) -> bool:
    """Whether the history of what is checked out has ever held the file. True if that cannot be told."""
    path = f":(literal){FOLDER}/{name}"
    try:
        return bool(git(root, "rev-list", "-1", "--full-history", "HEAD", "--", path).strip())
    except OSError:
        return True
