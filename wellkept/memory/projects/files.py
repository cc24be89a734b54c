"""The files that a note is tied to, and whether they have changed since."""

import functools
import hashlib
import os
import stat
from collections.abc import Iterable, Mapping
from datetime import tzinfo
from pathlib import Path, PurePosixPath, PureWindowsPath

from wellkept.models import clock
from wellkept.models.details import FileMark
from wellkept.models.errors import InvalidInputError

_LARGEST_READ = 4_000_000  # Bytes. A larger file is taken to have changed whenever it was written.
_MOST_NAMED = 3


def mark_files(root: Path | None, paths: Iterable[str]) -> dict[str, FileMark | None]:
    """By their path in the project. With no `root` to read, they are only names."""
    marks = {}
    for given in paths:
        path = _inside(root, given)
        mark = _mark(root, path) if root else None
        if root and not mark:
            raise InvalidInputError(f"files: {given!r} does not exist in {root}.")
        marks[path] = mark
    return marks


def marked_again(root: Path, marks: Mapping[str, FileMark | None]) -> dict[str, FileMark | None]:
    """For a note that was confirmed. Files that are gone are let go."""
    return {path: mark for path in marks if (mark := _mark(root, path))}


def changes(root: Path, marks: Mapping[str, FileMark | None], zone: tzinfo | None) -> str:
    """Which files have changed or gone, and since when. Empty if none has."""
    found = [change for path, mark in marks.items() if mark and (change := _change(root, path, mark, zone))]
    more = [f"{len(found) - _MOST_NAMED} more files changed"] if len(found) > _MOST_NAMED else []
    return "; ".join(found[:_MOST_NAMED] + more)


def _change(root: Path, path: str, mark: FileMark, zone: tzinfo | None) -> str:
    if not (now := _mark(root, path, mark)):
        # Removing a file changes its folder's time, though so do other things.
        folder = next(filter(os.path.isdir, (root / path).parents))
        return f"{path} is gone, since {clock.from_seconds(folder.stat().st_mtime, zone):%Y-%m-%d} or before"
    if now.digest == mark.digest:
        return ""
    return f"{path} changed on {clock.from_seconds(now.modified / 1e9, zone):%Y-%m-%d}"


def _inside(root: Path | None, given: str) -> str:
    path = PurePosixPath(given.replace("\\", "/"))
    if root and given.isprintable():
        full = Path(os.path.realpath(root / path))
        if full.is_relative_to(root):
            return full.relative_to(root).as_posix()
    elif given.isprintable() and not (PureWindowsPath(given).anchor or ".." in path.parts):
        return str(path)
    raise InvalidInputError(f"files: {given!r} is outside the project. Give a path from the project's root.")


def _mark(root: Path, path: str, known: FileMark | None = None) -> FileMark | None:
    try:
        file = Path(os.path.realpath(root / path))  # An imported note may name any path.
        if not file.is_relative_to(root):
            return None
        status = file.stat()
        size, modified = status.st_size, status.st_mtime_ns
        if known and (size, modified) == (known.size, known.modified):
            return known
        if not stat.S_ISREG(status.st_mode):
            return FileMark(size=0, modified=modified, digest="")  # Of a folder, only that it is there.
        digest = _digest(file, size, modified) if size <= _LARGEST_READ else f"{size} {modified}"
    except (OSError, ValueError):
        return None
    return FileMark(size=size, modified=modified, digest=digest)


@functools.lru_cache(maxsize=1024)
def _digest(file: Path, *_version: int) -> str:
    """The same for a checkout with Windows' line endings."""
    return hashlib.blake2b(file.read_bytes().replace(b"\r\n", b"\n"), digest_size=12).hexdigest()
