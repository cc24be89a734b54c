"""What git knows of a name that is not in a checkout: whether it ever was, and where it went."""

import functools
import re
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from wellkept.language.code_names import TASK_FILES, Name, declares, defines
from wellkept.repository import Checkout, log, tree
from wellkept.repository.programs import git

_PLAIN = ("--no-ext-diff", "--no-textconv", "--no-color")
_LATEST_COMMITS = 1000  # Finding an identifier in the history means reading every diff.
_MOST_BRANCHES, _MOST_RENAMES, _MOST_VERSIONS = 20, 5, 8


class Removal(NamedTuple):
    commit: str = ""  # Its hash and date. Empty if the change has not been committed.
    new_name: str = ""
    branch: str = ""  # Another one that has it, if this one never did.


def former_homes(checkout: Checkout, names: Collection[Name], folder: str, seconds: float) -> dict[Name, str]:
    """The file that last had each of those that this branch once had. What takes too long is left out."""
    found: dict[Name, str] = {}
    with suppress(OSError):
        if paths := [name for name in names if name.kind == "path"]:
            once = _every_path(checkout, tree.state_of(checkout), seconds)
            found = {name: one for name in paths for one in tree.places(name, folder)[::-1] if one in once}
            generated = tree.ignored(checkout, list(found.values()))
            found = {name: file for name, file in found.items() if file not in generated}
        for name in (name for name in names if name.kind in TASK_FILES):
            found |= _with_the_task(checkout, name, seconds)
        found |= _with_identifiers(checkout, [name for name in names if name.kind == "identifier"], seconds)
    return found


@functools.lru_cache(maxsize=1024)
def removal(checkout: Checkout, name: Name, home: str, _state: object) -> Removal | None:
    """For one that is no longer in its `home`. None if it is somewhere else now."""
    is_a_whole_path = name.kind == "path" and name.text == home
    if not is_a_whole_path and tree.homes(checkout, [name]):
        return None
    if _is_at(checkout, name, home, "HEAD"):
        return Removal(new_name=_renamed(checkout, name, home, "diff-index", "--cached", "HEAD"))
    changed = [] if name.kind == "path" else [f"-G{_as_a_pattern(name.text)}"]
    versions = _log(checkout, f"-{_MOST_VERSIONS}", "--format=%h of %as", *changed, "--", _literal(home))
    for commit in versions.splitlines():
        if _is_at(checkout, name, home, f"{(key := commit.split()[0])}^"):
            return Removal(commit, _renamed(checkout, name, home, "diff-tree", "-r", f"{key}^", key))
    listed = ["for-each-ref", "--sort=-committerdate", f"--count={_MOST_BRANCHES}", "--format=%(refname)"]
    branches = git(checkout.root, *listed, "refs/heads", "refs/remotes").split()
    branch = next((one for one in branches if _is_at(checkout, name, home, one)), "")
    return Removal(branch=branch.split("/", 2)[-1])


def was_added_after(checkout: Checkout, name: Name, file: str, commit: str, others: Collection[str]) -> bool:
    """Whether the file came to name it only after that commit, when none of the `others` did yet."""

    def named_at(revision: str, *files: str) -> bool:
        return bool(git(checkout.root, "grep", "-lF", "-e", name.text, revision, "--", *files))

    return named_at("HEAD", _literal(file)) and not named_at(commit.split()[0], _literal(file), *others)


def _is_at(checkout: Checkout, name: Name, file: str, revision: str) -> bool:
    if name.kind == "path":
        return bool(git(checkout.root, "cat-file", "-t", f"{revision}:{file}"))
    return defines(name, git(checkout.root, "cat-file", "blob", f"{revision}:{file}"))


def _renamed(checkout: Checkout, name: Name, path: str, *comparison: str, hops: int = 0) -> str:
    """A path's name in the checkout, if that change and any later ones renamed it."""
    if name.kind != "path":
        return _renamed_task(checkout, name, path, comparison)
    options = ["-z", "--name-status", "--diff-filter=R", log.renames(checkout), *_PLAIN]
    fields = git(checkout.root, comparison[0], *options, *comparison[1:]).split("\0")
    moves = [
        (old, new)
        for old, new in zip(fields[1::3], fields[2::3], strict=True)
        if f"{old}/".startswith(f"{path}/")
    ]
    # A folder has a new name if all its files kept their places in it.
    names = {new.removesuffix(rest) if new.endswith(rest := old[len(path) :]) else "" for old, new in moves}
    if len(names) != 1 or not (new_name := names.pop()):
        return ""
    if tree.is_in(checkout.root, name, new_name):
        return new_name
    key = (
        _log(checkout, "-1", "--format=%h", "--", _literal(new_name)).strip() if hops < _MOST_RENAMES else ""
    )
    return key and _renamed(checkout, name, new_name, "diff-tree", "-r", f"{key}^", key, hops=hops + 1)


def _renamed_task(checkout: Checkout, name: Name, file: str, comparison: tuple[str, ...]) -> str:
    """The word that took its place, where a line changed in nothing else."""
    diff = git(checkout.root, comparison[0], "-p", "-U0", *_PLAIN, *comparison[1:], "--", _literal(file))
    word = r"\w+" if name.kind == "identifier" else r"[\w:.-]*\w"
    added = [line[1:].rstrip(", ") for line in diff.splitlines() if line.startswith("+")]
    for line in diff.splitlines():
        before, found, after = line[1:].rstrip(", ").partition(name.text)
        pattern = re.compile(f"{re.escape(before)}({word}){re.escape(after)}")
        others = (
            {one[1] for one in map(pattern.fullmatch, added) if one} if found and line[0] == "-" else set()
        )
        if len(others) == 1 and tree.is_in(checkout.root, name._replace(text=min(others)), file):
            return min(others)
    return ""


@functools.lru_cache(maxsize=2)
def _every_path(checkout: Checkout, _state: object, seconds: float) -> set[str]:
    """Those of the last commit, and those that were deleted before it, with their folders."""
    listed = _log(
        checkout, "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=D", seconds=seconds
    )
    listed += "\0" + git(checkout.root, "ls-tree", "-rz", "--name-only", "HEAD")
    paths = {""}
    for path in listed.split("\0"):
        while (path := path.lstrip("\n")) not in paths:
            paths.add(path)
            path = path.rpartition("/")[0]
    return paths


def _with_the_task(checkout: Checkout, name: Name, seconds: float) -> dict[Name, str]:
    for file in tree.task_files(checkout, name)[:1]:
        changed = [
            f"-{_MOST_VERSIONS}",
            "--format=%h^",
            f"-G{_as_a_pattern(name.text)}",
            "--",
            _literal(file),
        ]
        if any(
            _is_at(checkout, name, file, one)
            for one in ["HEAD", *_log(checkout, *changed, seconds=seconds).split()]
        ):
            return {name: file}
    return {}


def _with_identifiers(checkout: Checkout, names: list[Name], seconds: float) -> dict[Name, str]:
    if not names:
        return {}
    words = "|".join(name.text for name in names)
    oldest = git(checkout.root, "rev-list", f"--skip={_LATEST_COMMITS}", "-1", "HEAD").split()
    options = ["-p", "-U0", "--format=", "--no-renames", "--no-prefix", "--diff-filter=MD", f"-G{words}"]
    diff = _log(
        checkout, *options, "HEAD", *(f"^{one}" for one in oldest), "--", *tree.NOT_CODE, seconds=seconds
    )
    options = ["-p", "-U0", "--cached", "--no-prefix", *_PLAIN, "HEAD", "--", *tree.NOT_CODE]
    found, file, wanted = dict[Name, str](), "", re.compile(rf"(?<!\w)(?:{words})(?!\w)")
    for line in (git(checkout.root, "diff-index", *options) + diff).split("\n"):
        if line.startswith("--- "):
            file = line[4:].rstrip("\t")
        elif line.startswith("-"):
            for word in (word for word in wanted.findall(line) if declares(line[1:], word)):
                found.setdefault(Name("identifier", word), file)
    return found


def _log(checkout: Checkout, *arguments: str, seconds: float = 10) -> str:
    return git(checkout.root, "log", "--no-follow", *_PLAIN, *arguments, seconds=seconds)


def _literal(path: str) -> str:
    return f":(literal){path}"


def _as_a_pattern(word: str) -> str:
    return word.replace(".", r"\.")
