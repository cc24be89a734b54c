"""A path as the query: the notes, conversations and commits that touched it, under any of its names."""

import os
import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import PurePosixPath

from wellkept.language.chunks import PASSAGE_CHARACTERS, excerpt
from wellkept.language.identifiers import share_named
from wellkept.memory.recall.candidates import Candidate
from wellkept.memory.recall.query import Query
from wellkept.models.enums import MemoryKind, MemoryType
from wellkept.models.links import Relation
from wellkept.models.records import Record

_PATH = re.compile(r"[\w@+.()\[\]/\\:-]{2,300}")
_MOST_NAMES, _SEARCHED, _BEST_KEPT = 20, 30, 2
_LONGEST_QUESTION = 300  # Characters.


def touching(query: Query, kinds: Sequence[MemoryKind]) -> list[Candidate]:
    """One of each kind in turn, and the latest first. Empty if the query is no path."""
    return _touching(query, kinds, path) if (path := _as_path(query, query.text)) else []


def with_its_file(query: Query, kinds: Sequence[MemoryKind], found: list[Candidate]) -> list[Candidate]:
    """For a question about the past that names one path. What touched that follows the best matches."""
    if len(query.text) > _LONGEST_QUESTION or not query.asks.about_the_past:
        return found
    words = query.text.split()
    paths = {path for word in words if (path := _as_path(query, word.rstrip("?.,!").strip("`")))}
    if len(words) < 2 or len(paths) != 1:
        return found
    seen = {one.record.id for one in found}
    more = [one for one in _touching(query, kinds, *paths) if one.record.id not in seen]
    # What may be outdated must stay just after what outdates it.
    at = min(len(found), _BEST_KEPT)
    while at < len(found) and found[at].maybe_outdated_by:
        at += 1
    return found[:at] + more[: query.top_k // 2] + found[at:]


def _touching(query: Query, kinds: Sequence[MemoryKind], path: str) -> list[Candidate]:
    store, names = query.space.store, _names(query, path)

    def is_named(file: str) -> bool:
        return file in names or file.endswith(f"/{path}") or file.startswith(f"{path}/")

    def stored(kind: MemoryKind, limit: int | None = None, **conditions: object) -> list[Record]:
        found = store.find(query.where([kind], **conditions), limit) if kind in kinds else []
        return sorted(found, key=lambda record: record.at, reverse=True)

    notes = [
        note
        for note in stored(MemoryKind.PROJECT)
        if any(map(is_named, note.fact.files)) or share_named([name.casefold() for name in names], note.body)
    ]
    conversations = [
        one
        for one in stored(MemoryKind.MESSAGE, types=[MemoryType.SUMMARY])
        if one.said.digest and any(map(is_named, one.said.digest.files))
    ]
    commits = stored(MemoryKind.COMMIT, query.top_k, linked_to=(Relation.TOUCHED, names))
    in_turn = [one for row in zip_longest(notes, conversations, commits) for one in row if one]
    return [_brief(record) for record in in_turn[: query.top_k]]


def _as_path(query: Query, given: str) -> str:
    """From the project's root."""
    text, root = given.strip().strip("`'\""), query.space.project and query.space.project.root
    if not _PATH.fullmatch(text):
        return ""
    path = PurePosixPath(re.sub(r"(?::\d+)+$", "", text).replace("\\", "/"))
    if root and path.is_relative_to(root.as_posix()):
        path = path.relative_to(root.as_posix())
    has_the_form = len(path.parts) > 1 or path.suffix[1:2].isalpha() or path.name.startswith(".")
    return str(path) if path.name and (has_the_form or (root and os.path.isfile(root / path))) else ""  # noqa: PTH113


def _names(query: Query, path: str) -> list[str]:
    """In full, if only its end was given; and as it was called before and after."""
    space, commits = query.space, query.where([MemoryKind.COMMIT])
    hits = space.search(path, commits, _SEARCHED, query.warnings, by_meaning=False)
    files = (file for _, commit in space.load(hits) for file in commit.targets(Relation.TOUCHED))
    names = new = list(dict.fromkeys([path, *(file for file in files if file.endswith(f"/{path}"))]))
    while new and len(names) < _MOST_NAMES:
        renames = space.store.find(query.where([MemoryKind.COMMIT], linked_to=(Relation.RENAMED, new)))
        others = {commit.targets(Relation.RENAMED).get(name) for commit in renames for name in new}
        new = sorted(name for name in others if name and name not in names)
        names = [*names, *new]
    return names


def _brief(record: Record) -> Candidate:
    size = 3 * PASSAGE_CHARACTERS if record.kind is MemoryKind.PROJECT else PASSAGE_CHARACTERS * 3 // 4
    return Candidate(
        record,
        text := excerpt(record.body, ["", "Changed: " * record.is_digest], size),
        is_excerpt=text != record.body,
    )
