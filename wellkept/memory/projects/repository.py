"""Recognising a repository from its .git files. Running git would slow every hook."""

import configparser
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wellkept.models.folders import possible_roots

_REMOTE_URL = re.compile(
    r"(?:[a-z+]+://(?:[^/]*@)?(?P<host>[^/:]+)(?::\d*)?/|(?:[^/@]+@)?(?P<scp_host>[^/:\\]{2,}):(?!//))(?P<path>.+)"
)
_MOST_HOPS = 5  # A clone of a clone is followed to the first.


class Repository(NamedTuple):
    root: Path  # Of the working tree that the folder is in.
    keys: tuple[str, ...]  # The same for its worktrees and clones; the surest first.
    name: str


def repository_at(folder: Path) -> Repository | None:
    for root in possible_roots(folder):
        if git_dir := _git_dir(root):
            return Repository(root, *_identity(git_dir))
    return None


def _git_dir(root: Path) -> Path | None:
    """The folder that holds the configuration, which worktrees share."""
    marker = root / ".git"
    with suppress(OSError, ValueError):
        if marker.is_file():
            marker = root / os.fsdecode(marker.read_bytes()).removeprefix("gitdir:").strip()
        if (marker / "commondir").is_file():
            marker /= os.fsdecode((marker / "commondir").read_bytes()).strip()
        if (marker / "HEAD").is_file():
            return marker.resolve()
    return None


def _identity(git_dir: Path, hops: int = 0) -> tuple[tuple[str, ...], str]:
    main = git_dir.parent if git_dir.name == ".git" else git_dir
    own_key, url = f"folder:{main.as_posix()}", _origin(git_dir)
    if remote := _REMOTE_URL.fullmatch(url):
        address = f"{remote['host'] or remote['scp_host']}/{remote['path'].strip('/').removesuffix('.git')}"
        return (f"remote:{address.lower()}", own_key), address.rpartition("/")[2]
    if url and hops < _MOST_HOPS:
        source = Path(os.path.realpath(main / url.removeprefix("file://")))
        keys, name = _identity(_git_dir(source) or source, hops + 1)
        return (*keys, own_key), name
    return (own_key,), main.name.removesuffix(".git")


def _origin(git_dir: Path) -> str:
    """The URL of `origin`, or else of the first remote."""
    config = configparser.ConfigParser(strict=False, allow_no_value=True, interpolation=None)
    with suppress(OSError, ValueError, configparser.Error):
        # Git allows any indentation, which Python would take for a value that goes on.
        config.read_file(map(str.strip, os.fsdecode((git_dir / "config").read_bytes()).splitlines()))
    remotes = [name for name in config.sections() if name.startswith("remote ")]
    chosen = min(remotes, key=lambda name: name != 'remote "origin"', default=None)
    return (config[chosen].get("url") or "").strip('"') if chosen else ""
