"""Recognising the repository that a folder is in. Hooks import this, so it imports little.

Git is asked only for its settings, its branch and its first commit, none of which runs a program that a
repository names. The slower answers are kept until the files behind them change.
"""

import functools
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wellkept.language.remotes import Remote, parse_remote
from wellkept.models.folders import is_home, is_storable, possible_roots
from wellkept.repository.programs import ask

# How the keys begin by which a project is known.
FOLDER, REMOTE, WORKTREE, NAME = "folder:", "remote:", "worktree:", "name:"
_MOST_HOPS = 5  # A clone of a clone is followed to the first.
_SETTINGS_SECONDS, _HISTORY_SECONDS = 3, 1


class Checkout(NamedTuple):
    root: Path  # Of the working tree.
    git_dir: Path  # The folder that holds the configuration, which worktrees share.

    @property
    def main(self) -> Path:
        """The folder that outlasts the worktrees."""
        return self.git_dir.parent if self.git_dir.name == ".git" else self.git_dir

    @property
    def own_git_dir(self) -> Path:
        """The one that has this worktree's HEAD and index."""
        return _own_git_dir(self.root)


class Identity(NamedTuple):
    name: str
    keys: tuple[str, ...]  # Its remotes, origin first, and then the folders that it came from and is in.
    related: tuple[str, ...] = ()  # Its remotes of other names, which may be a fork's source or a template.


def checkout_at(folder: Path) -> Checkout | None:
    return next(checkouts_around(folder), None)


def checkouts_around(folder: Path) -> Iterator[Checkout]:
    """The innermost first."""
    return (Checkout(root, git_dir) for root in possible_roots(folder) if (git_dir := _git_dir(root)))


def identity(checkout: Checkout, hops: int = 0) -> Identity:
    own_key = f"{FOLDER}{checkout.main.as_posix()}"
    origin, others = _remotes(checkout.git_dir)
    if isinstance(origin, str) and hops < _MOST_HOPS:
        source = Path(os.path.realpath(checkout.main / origin.removeprefix("file://")))
        found = identity(Checkout(source, _git_dir(source) or source), hops + 1)
    elif isinstance(origin, tuple) and origin:
        found = Identity(origin[0].name, tuple(map(remote_key, origin)))
    else:
        found = Identity(checkout.main.name.removesuffix(".git"), ())
    # A fork has its source's name. Two products that were begun from one template do not.
    forks = [remote_key(one) for one in others if one.name.casefold() == found.name.casefold()]
    keys = sorted(dict.fromkeys([*found.keys, *forks, own_key]), key=lambda key: key.startswith(FOLDER))
    return Identity(found.name, tuple(keys), tuple(key for key in map(remote_key, others) if key not in keys))


def remote_key(remote: Remote) -> str:
    return f"{REMOTE}{remote.address}"


def name_key(name: str) -> str:
    return f"{NAME}{name.casefold()}"


def worktree_keys(checkout: Checkout) -> tuple[str, ...]:
    """They tell whose a folder was, once it has been removed."""
    linked = _worktrees(checkout.git_dir, versions(checkout.git_dir / "worktrees"))
    roots = dict.fromkeys([checkout.root, *linked])
    return tuple(f"{WORKTREE}{root.as_posix()}" for root in roots if root != checkout.main)


def keys_around(folder: Path, *, with_remotes: bool = True) -> set[str]:
    """The keys of everything that the folder lies in, at any depth."""
    checkouts = list(checkouts_around(folder))
    starts = (folder, *(checkout.main for checkout in checkouts))
    above = {one for start in starts for one in (start, *start.parents)}
    keys = {f"{FOLDER}{one.as_posix()}" for one in above}
    keys |= {f"{WORKTREE}{one.as_posix()}" for one in above if not os.path.lexists(one / ".git")}
    return keys.union(*(identity(checkout).keys for checkout in checkouts if with_remotes))


def is_among(keys: set[str], given: str) -> bool:
    """Whether a project's name has one of these keys, or a folder lies in something that has."""
    if name_key(given) in keys:
        return True
    folder, with_remotes = Path(given).expanduser(), any(key.startswith(REMOTE) for key in keys)
    return not keys.isdisjoint(keys_around(folder.resolve(), with_remotes=with_remotes))


def is_one_of(keys: list[str], given: str) -> bool:
    """Whether that name, or the repository that the folder is in, has one of these keys."""
    if not given or name_key(given) in keys:
        return bool(given)
    folder = Path(os.path.realpath(os.path.expanduser(given)))  # noqa: PTH111
    checkout = checkout_at(folder)
    if f"{FOLDER}{(checkout.main if checkout else folder).as_posix()}" in keys:  # This spares asking git.
        return True
    return bool(checkout and set(keys) & set(identity(checkout).keys))


def first_commit(checkout: Checkout) -> str | None:
    """It outlasts a move and a new remote. Empty if there is none yet, and None if that cannot be told."""
    git_dir = checkout.git_dir
    if (git_dir / "shallow").exists():
        return None
    return _first_commit(git_dir, versions(git_dir / "config", git_dir / "logs/HEAD"))


def branch(root: Path) -> str:
    """The one that is checked out. Empty if there is none."""
    if not (root / ".git").exists():
        return ""
    try:
        named = ask("git", [f"--git-dir={root / '.git'}", "branch", "--show-current"], _HISTORY_SECONDS)
    except OSError:
        return ""
    return named.strip() if named.strip().isprintable() else ""


def _own_git_dir(root: Path) -> Path:
    """In a worktree or a submodule, .git is a file that names it."""
    if (marker := root / ".git").is_file():
        return root / os.fsdecode(marker.read_bytes()).removeprefix("gitdir:").strip()
    return marker


def _git_dir(root: Path) -> Path | None:
    with suppress(OSError, ValueError):
        marker = _own_git_dir(root)
        if (marker / "commondir").is_file():
            marker /= os.fsdecode((marker / "commondir").read_bytes()).strip()
        if (marker / "HEAD").is_file():
            return marker.resolve()
    return None


@functools.lru_cache(maxsize=256)
def _worktrees(git_dir: Path, _version: object) -> tuple[Path, ...]:
    roots = []
    for pointer in sorted(git_dir.glob("worktrees/*/gitdir")):
        with suppress(OSError, ValueError):
            roots.append((pointer.parent / os.fsdecode(pointer.read_bytes()).strip()).resolve().parent)
    return tuple(root for root in roots if is_storable(str(root)) and not is_home(root))


@functools.lru_cache(maxsize=256)
def _first_commit(git_dir: Path, _version: object) -> str | None:
    command = [f"--git-dir={git_dir}", "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"]
    try:
        return ask("git", command, _HISTORY_SECONDS).strip()
    except OSError:
        return None


def _remotes(git_dir: Path) -> tuple[tuple[Remote, ...] | str, tuple[Remote, ...]]:
    """Those of `origin`, or its path if it is on this machine; and then the other remotes."""
    home = Path.home()
    users = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "git/config")
    files = (git_dir / "config", home / ".gitconfig", users, home / ".ssh/config")
    try:
        return _read_remotes(git_dir, versions(*files))
    except OSError:  # Without git, a repository is known by its folder.
        return (), ()


@functools.lru_cache(maxsize=256)
def _read_remotes(git_dir: Path, _version: object) -> tuple[tuple[Remote, ...] | str, tuple[Remote, ...]]:
    pattern = r"^remote\..+\.(push)?url$|^url\..+\.insteadof$"
    listed = ask("git", [f"--git-dir={git_dir}", "config", "-z", "--get-regexp", pattern], _SETTINGS_SECONDS)
    urls: dict[str, list[str]] = {}
    shorthands = {}
    for key, _, value in (setting.partition("\n") for setting in listed.split("\0") if setting):
        section, name = key.rpartition(".")[0].split(".", 1)
        if section == "url":
            shorthands[value] = name
        elif value:
            urls.setdefault(name, []).append(value)

    def in_full(url: str) -> str:
        start = max(filter(url.startswith, shorthands), key=len, default="")
        return shorthands.get(start, "") + url.removeprefix(start)

    def spellings(given: list[str]) -> tuple[Remote, ...]:
        # As written too, since `insteadOf` and an SSH host may also lead to a mirror or a tunnel.
        parsed = filter(None, (parse_remote(one) for url in given for one in (in_full(url), url)))
        return tuple(one for remote in parsed for one in (_without_alias(remote), remote))

    origin = urls.pop("origin" if "origin" in urls else next(iter(urls), ""), [])
    path = in_full(origin[0]) if origin else ()
    return spellings(origin) or path, spellings([url for given in urls.values() for url in given])


def _without_alias(remote: Remote) -> Remote:
    config = Path.home() / ".ssh/config"
    if remote.over_ssh and re.fullmatch(r"\w[\w.-]*", remote.host) and os.path.isfile(config):  # noqa: PTH113
        with suppress(OSError):
            return remote._replace(host=_real_host(remote.host, config, versions(config)))
    return remote


@functools.lru_cache(maxsize=64)
def _real_host(alias: str, config: Path, _version: object) -> str:
    """With -G, ssh prints its settings and connects to nothing."""
    command = ["-G", "-F", str(config), "-o", "CanonicalizeHostname=no", alias]
    host = re.search(r"(?m)^hostname (\S+)", ask("ssh", command, _SETTINGS_SECONDS))
    return host[1] if host else alias


def versions(*files: Path) -> tuple[object, ...]:
    """What changes when one of those files does."""
    found = []
    for file in files:
        with suppress(OSError):
            status = file.stat()
            found.append((file, status.st_ino, status.st_mtime_ns, status.st_size))
    return tuple(found)
