"""Pairs of facts that may not both hold."""

from wellkept.memory.core.workspace import Workspace
from wellkept.models.enums import MemoryKind
from wellkept.models.links import Relation
from wellkept.models.personal import Conflict, Fact
from wellkept.models.records import ACTIVE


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
