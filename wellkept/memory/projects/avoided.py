"""The commands that notes forbid. A hook has no time to open the store, so they lie beside its spool."""

from collections.abc import Sequence
from typing import Any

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


def no_longer_avoided(note: Record, retired: Sequence[Record]) -> list[str]:
    """`avoid` is not inherited, since the new note may be the one that allows the command."""
    lost = [one for old in retired if old is not note for one in old.fact.avoid if one not in note.fact.avoid]
    listed = ", ".join(f"`{one}`" for one in dict.fromkeys(lost))
    warning = f"The replaced note stopped {listed}. If this one should too, record it again with `avoid`."
    return [warning] if lost else []


def tell_hooks_what_to_avoid(space: Workspace) -> None:
    if not (folder := space.engine.spool):
        return
    notes = space.store.find(space.own(linked_to=(Relation.AVOIDS, [MARK]), states=ACTIVE))
    # The hook reads a shared note's rule from its file. The user's own also holds where that is missing.
    rules = [
        rule(note.fact.avoid, note.body, f"id {short_id(note.id)}", shared.file if shared else "")
        | {"keys": _keys(space, note.project)}
        for note in notes
        if note.project and note.fact.avoid and (not (shared := note.fact.shared) or shared.is_own)
    ]
    spool.set_avoided(folder, space.name, rules)


def rule(avoid: Sequence[str], text: str, source: str, file: str) -> dict[str, Any]:
    reason = quote(f"- {shorten(text, _LONGEST_REASON)} ({source})") if avoid else ""
    return {"avoid": list(avoid), "note": reason, "file": file}


def _keys(space: Workspace, project: str) -> list[str]:
    return [entry.id for entry in registry.entries(space, name=project) if not entry.role]
