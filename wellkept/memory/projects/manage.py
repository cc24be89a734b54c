"""Listing, renaming and merging projects."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from wellkept.memory.core import history
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects.matching import gathered
from wellkept.memory.projects.registry import (
    EVERY_PROJECT,
    EXCLUDED,
    LOCATIONS,
    LOOKALIKES,
    is_path,
    locate,
    name_key,
    register,
    unknown_name_warning,
)
from wellkept.models.enums import MemoryKind
from wellkept.models.errors import InvalidInputError
from wellkept.models.links import Relation
from wellkept.models.projects import Project
from wellkept.models.records import ACTIVE, LogEntry, LogFilter, Record

_KEPT_ONCE = (MemoryKind.PROJECT, MemoryKind.ANSWER, MemoryKind.TASK)


def listed(space: Workspace) -> list[Project]:
    """The last changed first."""
    projects = [described(space, name) for name in names(space)]
    return sorted(projects, key=lambda one: one.updated_at.timestamp() if one.updated_at else 0, reverse=True)


def names(space: Workspace) -> list[str]:
    return sorted({entry.topic for entry in space.store.read_log(LogFilter(space.name, "projects"))})


def existing(space: Workspace, given: str) -> str:
    """The name of the project that a path or a name stands for."""
    project = locate(space, given, named=True)
    if not project or not space.store.count_log(LogFilter(space.name, "projects", project.name)):
        raise InvalidInputError(unknown_name_warning(space, given))
    return project.name


def rename(space: Workspace, old: str, new: str) -> None:
    """Inside a transaction."""
    if is_path(new) or new == EVERY_PROJECT or not new.isprintable():
        raise InvalidInputError(f"{new[:80]!r} cannot be a project's name.")
    holders = {
        entry.topic for entry in space.store.read_log(LogFilter(space.name, "projects", ids=[name_key(new)]))
    }
    if holders - {old}:
        raise InvalidInputError(f"{new!r} names another project. To join the two, merge them.")
    relabel(space, old, new)
    space.store.append([LogEntry(workspace=space.name, log="projects", topic=new, id=name_key(new))])


def on_record(space: Workspace, given: str) -> str:
    """Inside a transaction. As `existing`, but a folder is put on record though nothing is known of it."""
    if not is_path(given):
        return existing(space, given)
    if not (name := register(replace(space, project=locate(space, given, named=True)))):
        raise InvalidInputError(f"{given} is a home folder, which is no project.")
    return name


def relabel(space: Workspace, old: str, new: str) -> None:
    """Inside a transaction. The old name stays on record, so that callers who use it are not lost."""
    store = space.store
    for record in store.find(space.own(projects=[old])):
        record.project = new
        store.save(record)
    keys = LogFilter(space.name, "projects", old)
    calls = replace(keys, log="calls", topic=None, causes=[old])
    for where, change in ((keys, {"topic": new}), (calls, {"cause_by": new})):
        moved = [entry.model_copy(update=change) for entry in store.read_log(where)]
        store.trim_log(where)
        store.append(moved)


def keep_the_later(space: Workspace, project: str) -> None:
    """Inside a transaction, after a merge: of two that repeat each other or share a subject, one stays."""
    records = space.store.find(space.own(projects=[project], kinds=_KEPT_ONCE, states=ACTIVE))
    latest: dict[object, Record] = {}
    for record in sorted(records, key=lambda record: record.at, reverse=True):
        key = (record.scope, record.target(Relation.ABOUT) or record.fingerprint)
        if (later := latest.setdefault(key, record)) is not record:
            history.supersede(space, record, later, "merged" if record.body == later.body else "replaced")
            if record.pinned:
                later.pinned = True
                space.save(later)


def described(space: Workspace, name: str) -> Project:
    own = space.store.read_log(LogFilter(space.name, "projects", name))
    keys = [entry.id for entry in own]
    counts: Counter[str] = Counter()
    for group in space.store.tally(space.own(projects=[name], states=ACTIVE)):
        counts[group.kind.value] += group.records
    latest = space.store.find(space.own(projects=[name]), 1)
    return Project(
        name=name,
        locations=[key.partition(":")[2] for key in keys if key.startswith(LOCATIONS)],
        counts=dict(counts),
        excluded=EXCLUDED in keys,
        maybe_same_as=_lookalikes(space, name, own),
        updated_at=latest[0].updated_at if latest else None,
    )


def _lookalikes(space: Workspace, name: str, own: Sequence[LogEntry]) -> list[str]:
    """Those that it was like when it was made, by their present names, and those that share a remote."""
    keys = [name_key(other) for entry in own for other in entry.data.get(LOOKALIKES, ())]
    keys += [remote for project in gathered(own) for remote in project.remotes]
    holders = space.store.read_log(LogFilter(space.name, "projects", ids=keys)) if keys else []
    return sorted({entry.topic for entry in holders} - {name})
