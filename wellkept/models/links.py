"""Links from one record to another. Each is kept with the record that it starts from."""

from collections.abc import Mapping, Sequence
from enum import StrEnum, auto
from typing import NamedTuple


class Relation(StrEnum):
    REPLACED_BY = auto()  # A record has at most one, and the store refuses a cycle of them.
    DRAWN_FROM = auto()  # To a message. The link's note holds the words that it was drawn from.
    CONFLICTS_WITH = auto()  # To a newer fact, until somebody settles which of them holds.
    MAYBE_OUTDATED_BY = auto()
    FOLLOWED_BY = auto()  # A later fact on the same subject, which recall puts first.
    COEXISTS_WITH = auto()  # Both hold, so they are never compared again.
    ABOUT = auto()  # To a subject that has one value. The target is a label, and no record.
    IMPORTED_FROM = auto()  # To the label of a Markdown file.
    CURES = auto()  # To the label of an error.
    ANSWERS = auto()  # To the label of a wording that an answer was reported helpful for.
    AVOIDS = auto()  # To MARK, so that the few notes which forbid commands are found at once.
    SHARED = auto()  # To MARK, likewise.
    TOUCHED = auto()  # From a commit to a path.
    REVERTS = auto()  # From a commit to the hash of another.
    RENAMED = auto()  # From a commit to each of a file's two paths. The note has the other.


MARK = "mark"
IN_DOUBT = "in doubt"  # The note of a FOLLOWED_BY link, if the later fact could be a change.


class Link(NamedTuple):
    relation: Relation
    target: str
    note: str = ""


def current_in_cycles(successors: Mapping[str, str], latest_first: Sequence[str]) -> list[str]:
    """Release 0.1 could let versions replace each other in a ring. This names the one of each that holds.

    It is the successor of the version that was superseded last.
    """
    recency = {version: rank for rank, version in enumerate(latest_first)}
    current, seen = [], set()
    for version in successors:
        path = []
        while version in successors and version not in seen:
            seen.add(version)
            path.append(version)
            version = successors[version]
        if version in path:
            ring = path[path.index(version) :]
            current.append(successors[min(ring, key=recency.__getitem__)])
    return current
