"""Where in a checkout a name is to be found now."""

import functools
import os
import re
import time
from collections.abc import Collection
from pathlib import Path

from wellkept.language.code_names import TASK_FILES, Name, defines
from wellkept.repository import Checkout, versions
from wellkept.repository.programs import git

# An identifier that only these have is no longer in the code.
NOT_CODE = tuple(
    f":(exclude,icase){one}"
    for one in (
        "*.md",
        "*.mdc",
        "*.mdx",
        "*.rst",
        "*.cursorrules",
        "*.lock",
        "*-lock.*",
        "*.min.js",
        "*.map",
        "*.svg",
        "*changelog*",
    )
)
_LARGEST_READ, _FRESH_SECONDS = 2_000_000, 300


def state_of(checkout: Checkout) -> object:
    """It changes with a commit, a checkout or a staged change, and with time for all else."""
    own = checkout.own_git_dir
    return versions(own / "HEAD", own / "index", own / "logs/HEAD"), time.time() // _FRESH_SECONDS


def is_in(root: Path, name: Name, file: str) -> bool:
    """Without asking git. An imported note may name any file, so none outside the checkout is read."""
    path = root / file
    if name.kind == "path":
        return os.path.lexists(path)
    return _defines(name, root, path, versions(path))


@functools.lru_cache(maxsize=4096)
def _defines(name: Name, root: Path, path: Path, _version: object) -> bool:
    try:
        if not (path.resolve().is_relative_to(root) and path.is_file()):
            return False
        return path.stat().st_size > _LARGEST_READ or defines(name, path.read_text("utf-8", "replace"))
    except (OSError, ValueError):
        return False


def homes(checkout: Checkout, names: Collection[Name], folder: str = "") -> dict[Name, str]:
    """A file that has each of those that exist. A path may be from the root, from `folder`, or any file's
    end.

    One that git ignores, such as a build's output, is left out: other checkouts need not have it.
    """
    root, found = checkout.root, dict[Name, str]()
    for name in names:
        if name.kind == "path":
            candidates = [*places(name, folder), *_ending_with(checkout, name.text)]
        elif name.kind == "identifier":
            continue
        else:
            candidates = task_files(checkout, name)
        if home := next((file for file in candidates if is_in(root, name, file)), None):
            found[name] = home
    tracked = _files(checkout, state_of(checkout)) if found else {}
    unseen = ignored(
        checkout, [file for file in found.values() if file not in tracked.get(Path(file).name, ())]
    )
    found = {name: file for name, file in found.items() if file not in unseen}
    return found | _with_identifiers(root, [name for name in names if name.kind == "identifier"])


def places(name: Name, folder: str) -> list[str]:
    return [f"{folder}/{name.text}", name.text] if folder not in ("", ".") else [name.text]


def task_files(checkout: Checkout, name: Name) -> list[str]:
    """Those at the top first. A new one that git does not have yet is among them."""
    pattern, by_name = re.compile(TASK_FILES[name.kind]), _files(checkout, state_of(checkout))
    tracked = [file for base, files in by_name.items() if pattern.fullmatch(base) for file in files]
    at_the_top = [one.name for one in checkout.root.iterdir() if pattern.fullmatch(one.name)]
    return sorted({*tracked, *at_the_top}, key=lambda file: (file.count("/"), file))


def ignored(checkout: Checkout, paths: Collection[str]) -> set[str]:
    """As a file or as a folder."""
    asked = [form for path in paths for form in (path, f"{path}/")]
    listed = git(checkout.root, "check-ignore", "-z", "--stdin", given="\0".join(asked)) if asked else ""
    return {path.rstrip("/") for path in listed.split("\0")}


def _ending_with(checkout: Checkout, end: str) -> list[str]:
    named = _files(checkout, state_of(checkout)).get(end.rpartition("/")[2], ())
    return [file for file in named if file.endswith(f"/{end}")]


@functools.lru_cache(maxsize=4)
def _files(checkout: Checkout, _state: object) -> dict[str, list[str]]:
    """The tracked files and their folders, by their last names."""
    by_name: dict[str, list[str]] = {}
    seen = {""}
    for path in git(checkout.root, "ls-files", "-z").split("\0"):
        while path not in seen:
            seen.add(path)
            above, _, base = path.rpartition("/")
            by_name.setdefault(base, []).append(path)
            path = above
    return by_name


def _with_identifiers(root: Path, names: list[Name]) -> dict[Name, str]:
    if not names:
        return {}
    options = [
        "-zIowE",
        "--untracked",
        "--no-recurse-submodules",
        "--no-color",
        "--no-line-number",
        "--no-column",
    ]
    words = "|".join(name.text for name in names)  # As one pattern, since git would try many one by one.
    listed = git(root, "grep", *options, "-f", "-", "--", *NOT_CODE, given=f"({words})", seconds=60)
    found = (line.partition("\0") for line in reversed(listed.split("\n")))
    return {Name("identifier", word): file for file, _, word in found if word}
