"""Facts that a model retired. They come back when the reason for that goes."""

from wellkept.memory.core.workspace import Workspace
from wellkept.models.enums import MemoryState
from wellkept.models.links import Relation
from wellkept.models.records import Record


def retired_by(space: Workspace, record: Record) -> list[Record]:
    """The facts that a model took this one to outdate."""
    where = space.beside(
        record, linked_to=(Relation.REPLACED_BY, [record.id]), states=[MemoryState.SUPERSEDED]
    )
    return [old for old in space.store.find(where) if old.details.superseded_because == "inferred"]


def bring_back(space: Workspace, record: Record) -> None:
    """Unlike a person's undo, this settles nothing: the fact may be retired again."""
    record.unlink(Relation.REPLACED_BY)
    record.state, record.valid_until = MemoryState.ACTIVE, None
    record.details.superseded_because = None
    space.save(record)
