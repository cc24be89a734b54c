"""The commands that notes forbid. A hook has no time to open the store, so they lie beside its spool."""

from collections.abc import Sequence

from wellkept import spool
from wellkept.language.chunks import shorten
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects import registry
from wellkept.models.links import MARK, Relation
from wellkept.models.prompts import quote
from wellkept.models.records import ACTIVE, Record, short_id

_LONGEST_REASON = 1500


def set_avoid(note: Record, beginnings: Sequence[str]) -> None:
    note.fact.avoid = list(dict.fromkeys(filter(None, (" ".join(one.split()) for one in beginnings))))
    note.unlink(Relation.AVOIDS)
    if note.fact.avoid:
        note.link(Relation.AVOIDS, MARK)


def tell_hooks_what_to_avoid(space: Workspace) -> None:
    if not (folder := space.engine.spool):
        return
    notes = space.store.find(space.own(linked_to=(Relation.AVOIDS, [MARK]), states=ACTIVE))
    rules = [
        {"avoid": note.fact.avoid, "note": _reason(note), "keys": _keys(space, note.project)}
        for note in notes
        if note.project and note.fact.avoid
    ]
    spool.set_avoided(folder, space.name, rules)


def _reason(note: Record) -> str:
    remarks = ["the repository's text"] * bool(note.fact.shared) + [f"id {short_id(note.id)}"]
    return quote(f"- {shorten(note.body, _LONGEST_REASON)} ({', '.join(remarks)})")


def _keys(space: Workspace, project: str) -> list[str]:
    return [entry.id for entry in registry.entries(space, name=project) if not entry.role]
