"""The store's folder, and the user's. A hook needs this before it imports anything large."""

import os
import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from wellkept.models.errors import InvalidInputError


def expand(path: str | os.PathLike[str]) -> Path:
    """Expand `~` and variables, which MCP clients pass on as typed."""
    text = os.path.expandvars(path)
    if unset := re.search(r"\$\{[^}]*\}|(?:^|(?<=/))\$\w+|%\w+%", text):
        raise InvalidInputError(f"{unset[0]} in {text!r} is not a variable that is set")
    try:
        return Path(text).expanduser()
    except RuntimeError:
        raise InvalidInputError(f"the home folder in {text!r} is not known") from None


def default_dir() -> str:
    if folder := os.environ.get("AGENT_MEMORY_DIR"):
        return folder
    import platformdirs

    return platformdirs.user_data_dir("wellkept", appauthor=False)


def is_storable(path: str) -> bool:
    """A folder's name may have any kind of space in it, but no control character or broken one."""
    return not re.search(r"[\x00-\x1f\x7f\ud800-\udfff]", path)


def is_home(folder: Path) -> bool:
    return folder == folder.parent or folder == Path(os.path.realpath(Path.home()))


def possible_roots(folder: Path) -> Iterator[Path]:
    """It and those above it. A home folder that is under git, as for dotfiles, claims nothing below it."""
    return takewhile(lambda root: not is_home(root), (folder, *folder.parents))


def in_a_repository(folder: Path) -> bool:
    return any((root / ".git").exists() for root in possible_roots(folder))
