"""Subjects that have one value, such as "release owner". A caller names one in `about`."""

import re

from wellkept.language.english import ARTICLES
from wellkept.memory.core.workspace import Workspace
from wellkept.models.errors import ModelError
from wellkept.models.links import Relation
from wellkept.models.projects import UNFILED
from wellkept.models.records import ACTIVE, Record

_CANDIDATES, _MOST_SHOWN = 20, 5
_NEAR = 0.55  # Cosine between two subjects.


def set_subject(record: Record, subject: str | None) -> None:
    record.fact.about = subject
    record.unlink(Relation.ABOUT)
    if subject:
        record.link(Relation.ABOUT, _label(subject))


def on_subject(space: Workspace, record: Record) -> list[Record]:
    """The active facts of its kind and project that have its subject."""
    if not (label := record.target(Relation.ABOUT)):
        return []
    # Earlier releases gave such a server's notes no project.
    projects = [UNFILED, None] if record.project == UNFILED else [record.project]
    same = {"kinds": [record.kind], "projects": projects, "states": ACTIVE}
    return space.store.find(space.own(linked_to=(Relation.ABOUT, [label]), **same))


def near_subjects(space: Workspace, record: Record) -> list[str]:
    """Other subjects that may be the same one in other words. Outside a transaction."""
    if not (subject := record.fact.about):
        return []
    where = space.own(kinds=[record.kind], projects=[record.project], states=ACTIVE)
    hits = space.search(subject, where, _CANDIDATES, [], for_write=True)
    found = [other.fact.about for _, other in space.load(hits)]
    others = list({_label(one): one for one in found if one and _label(one) != _label(subject)}.values())
    try:
        if others and (embedder := space.engine.embedder.get()):
            given, *vectors = embedder.embed_all([subject, *others])
            others = [one for one, vector in zip(others, vectors, strict=True) if given @ vector >= _NEAR]
    except ModelError:
        pass  # Those that the keywords found are shown.
    return others[:_MOST_SHOWN]


def _label(subject: str) -> str:
    """Equal for "The release owner" and "release_owner". C, C# and C++ stay apart."""
    words = [word for word in re.split(r"[\s_-]+", subject.casefold().strip(" .:?")) if word]
    if len(words) > 1 and words[0] in ARTICLES:
        words = words[1:]
    return f"about:{' '.join(words)}"
