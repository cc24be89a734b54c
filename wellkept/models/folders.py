"""Where the store's folder is. A hook needs this before it imports anything large."""

import os
import re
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
