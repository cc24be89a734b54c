"""Pairs of facts that may not both hold."""

from collections.abc import Iterator

from wellkept.memory.core.history import may_conflict
from wellkept.memory.core.workspace import Workspace
from wellkept.models.enums import FACT_KINDS, MemoryKind
from wellkept.models.links import Relation
from wellkept.models.personal import Conflict, Fact
from wellkept.models.records import ACTIVE, Record


def open_conflicts(space: Workspace, kind: MemoryKind, limit: int) -> list[Conflict]:
    projects = [space.project.name, None] if space.project else None
    current = {"kinds": [kind], "states": ACTIVE, "projects": projects}
    doubted = space.store.find(space.own(linked_to=(Relation.CONFLICTS_WITH, None), **current))
    ids = list({newer for older in doubted for newer in older.targets(Relation.CONFLICTS_WITH)})
    facts = {fact.id: fact for fact in space.store.find(space.own(ids=ids, **current))}
    return [
        Conflict(
            older=Fact.of(older),
            newer=Fact.of(facts[newer]),
            likely_change=newer in older.targets(Relation.MAYBE_OUTDATED_BY),
        )
        for older in doubted
        for newer in older.targets(Relation.CONFLICTS_WITH)
        if newer in facts
    ][:limit]


def identical(space: Workspace, among: int) -> Iterator[list[Record]]:
    """Groups of active facts that say the same, as an import can leave. The newest of each is first."""
    groups: dict[object, list[Record]] = {}
    for fact in space.store.find(space.own(kinds=FACT_KINDS, states=ACTIVE), among):
        group = groups.setdefault((fact.fingerprint, fact.project, fact.fact.about), [])
        if not (fact.fact.shared or fact.fact.origin) and all(may_conflict(fact, one) for one in group):
            group.append(fact)
    return (group for group in groups.values() if len(group) > 1)
