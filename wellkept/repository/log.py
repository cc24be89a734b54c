"""A repository's commits: their messages, authors and files, and never a diff."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from wellkept.repository import Checkout
from wellkept.repository.programs import git, git_fields

_FORMAT = "--format=%H%x00%P%x00%an%x00%ae%x00%at%x00%B"
_HASH = re.compile(r"[0-9a-f]{40,64}")
_MOST_FILES = 1000  # Of one commit.


class Commit(NamedTuple):
    hash: str
    is_a_merge: bool
    author: str
    address: str
    seconds: int  # When it was written. A rebase keeps this.
    message: str
    files: dict[str, str]  # Each with the path that it had before, if it was renamed.


def commits(checkout: Checkout, revisions: Sequence[str], *, with_files: bool = True) -> Iterator[Commit]:
    """The oldest first. Raises an OSError if git fails."""
    words = ["log", "-z", "--reverse", "--root", "--ignore-missing", "--encoding=UTF-8", _FORMAT]
    words += ["--name-status", renames(checkout), "--no-ext-diff", "--no-textconv"] if with_files else []
    fields, cut = git_fields(checkout.root, *words, "--no-notes", *revisions, "--"), shallow_ends(checkout)
    commit = None
    for field in map(str.strip, fields):
        if _HASH.fullmatch(field):
            yield from [commit] if commit else []
            parents, author, address, seconds, message = islice(fields, 5)
            commit = Commit(field, " " in parents, author, address, int(seconds or 0), message, {})
        elif commit and field:
            before, path = next(fields) if field[0] == "R" else "", next(fields)
            # Where a shallow clone ends, every file seems to have been added.
            if len(commit.files) < _MOST_FILES and commit.hash not in cut:
                commit.files[path] = before
    yield from [commit] if commit else []


def head(checkout: Checkout) -> str:
    """Empty if there is no commit yet."""
    return git(checkout.root, "rev-parse", "--verify", "--quiet", "HEAD").strip()


def count(checkout: Checkout, revisions: Sequence[str]) -> int:
    return int(
        git(checkout.root, "rev-list", "--count", "--ignore-missing", *revisions, "--", seconds=60) or 0
    )


def shallow_ends(checkout: Checkout) -> set[str]:
    file = checkout.git_dir / "shallow"
    return set(file.read_text("ascii", "replace").split()) if file.is_file() else set()


def renames(checkout: Checkout) -> str:
    """Git's option. A partial clone lacks the contents by which an edited file is recognised."""
    return "-M100%" if any(checkout.git_dir.glob("objects/pack/*.promisor")) else "-M"
