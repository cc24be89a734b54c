"""What is known of one subject."""

from collections import Counter

from wellkept.memory.core import history
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.subjects.graph import Graph
from wellkept.models.entries import MemoryEntry
from wellkept.models.enums import LISTED_KINDS, MemoryState
from wellkept.models.records import ACTIVE, Record
from wellkept.models.subjects import Neighbour, Subject

_MOST_READ, _MOST_NEIGHBOURS = 200, 12
_COMMON_SHARE, _COMMON_FROM = 0.5, 8  # A subject that so many memories name tells nothing about any of them.


def about(space: Workspace, name: str) -> Subject:
    graph = Graph(space)
    where = space.visible(kinds=LISTED_KINDS, states=[*ACTIVE, MemoryState.SUPERSEDED])
    found = graph.naming(name, where, _MOST_READ)
    current = {one.id: one for one in found if one.state is MemoryState.ACTIVE}
    earlier = {one.id: one for one in found if one.state is MemoryState.SUPERSEDED}
    for record in list(current.values())[:_MOST_NEIGHBOURS]:
        earlier |= {old.id: old for old in history.predecessors(space, record, limit=10)}
    own = graph.key(name)
    spellings = [graph.subjects_of(record).get(own) for record in found]
    return Subject(
        name=name,
        spellings=list(dict.fromkeys([*filter(None, spellings), *graph.spellings(name)[1:]])),
        memories=_latest_first(current),
        history=_latest_first(earlier),
        neighbours=_neighbours(space, graph, own, list(current.values())),
    )


def _neighbours(space: Workspace, graph: Graph, own: str, records: list[Record]) -> list[Neighbour]:
    shared: dict[str, list[str]] = {}
    spelt: dict[str, str] = {}
    certain: Counter[str] = Counter()
    for record in records:
        certain.update(graph.subjects_of(record, doubtful=False).keys())
        for key, spelling in graph.subjects_of(record).items():
            if own not in key:  # "The importer is" and src/importer.py are no neighbours of the importer.
                shared.setdefault(key, []).append(record.id)
                spelt.setdefault(key, spelling)
    where = space.visible(kinds=LISTED_KINDS, states=ACTIVE)
    total = sum(group.records for group in space.store.tally(where))
    common = max(_COMMON_FROM, min(_COMMON_SHARE * total, _MOST_READ / 2))
    neighbours = []
    for key in sorted(shared, key=lambda key: -len(shared[key]))[: 2 * _MOST_NEIGHBOURS]:
        count = len(graph.naming(spelt[key], where, int(common) + 20))
        if count < common and (certain[key] or count > 1):
            neighbours.append(Neighbour(name=spelt[key], memory_ids=shared[key], memories=max(count, 1)))
    neighbours = [one for one in neighbours if not any(_is_only_part_of(one, other) for other in neighbours)]
    return sorted(neighbours, key=lambda one: (-len(one.memory_ids), -one.memories))[:_MOST_NEIGHBOURS]


def _is_only_part_of(one: Neighbour, other: Neighbour) -> bool:
    """As "Data" is of "Data Platform", where no memory has it otherwise."""
    return one is not other and one.name in other.name.split() and one.memory_ids == other.memory_ids


def _latest_first(records: dict[str, Record]) -> list[MemoryEntry]:
    return [MemoryEntry.of(one) for one in sorted(records.values(), key=lambda one: one.at, reverse=True)]
