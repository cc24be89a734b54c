"""Which facts may be out of date. A stored mark counts only while the fact that caused it holds."""

from collections.abc import Sequence

from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.records import in_order
from wellkept.models.links import Relation
from wellkept.models.records import ACTIVE, Record


def live_marks(space: Workspace, records: Sequence[Record]) -> dict[str, str]:
    """By the id of each marked record, the id of the latest active fact that may outdate it. One query."""
    targets = {target for record in records for target in record.targets(Relation.MAYBE_OUTDATED_BY)}
    found = space.store.find(space.readable(ids=list(targets), states=ACTIVE)) if targets else []
    active = {(fact.workspace, fact.id): fact for fact in found}
    marks = {}
    for record in records:
        keys = ((record.workspace, target) for target in record.targets(Relation.MAYBE_OUTDATED_BY))
        if causes := [active[key] for key in keys if key in active]:
            marks[record.id] = max(causes, key=in_order).id
    return marks
