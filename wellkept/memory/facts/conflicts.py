"""Pairs of facts that may not both hold."""

from wellkept.memory.core.workspace import Workspace
from wellkept.models.enums import MemoryKind
from wellkept.models.links import Relation
from wellkept.models.personal import Conflict, Fact
from wellkept.models.records import ACTIVE

_LATEST = 2000


def open_conflicts(space: Workspace, kind: MemoryKind, limit: int) -> list[Conflict]:
    projects = [space.project.name, None] if space.project else None
    latest = space.store.find(space.own(kinds=[kind], states=ACTIVE, projects=projects), _LATEST)
    facts = {fact.id: fact for fact in latest}
    return [
        Conflict(
            older=Fact.of(older),
            newer=Fact.of(facts[newer]),
            likely_change=newer in older.targets(Relation.MAYBE_OUTDATED_BY),
        )
        for older in latest
        for newer in older.targets(Relation.CONFLICTS_WITH)
        if newer in facts
    ][:limit]
