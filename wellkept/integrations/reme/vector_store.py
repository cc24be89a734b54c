"""ReMe's `vector_store` actions. They never touch answers or the short-term log."""

import json
from collections.abc import Sequence
from pathlib import Path

from wellkept.files import decode, replacing
from wellkept.integrations.reme.bodies import Envelope, StoreAction
from wellkept.integrations.reme.flows import require_workspace
from wellkept.memory.core import editing, history
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facade import Memory
from wellkept.memory.transfer.formats import convert, json_records
from wellkept.memory.transfer.reme_objects import KINDS, from_reme, to_reme
from wellkept.memory.transfer.restore import Item, restore
from wellkept.models.enums import MemoryKind
from wellkept.models.errors import InvalidInputError
from wellkept.models.records import ACTIVE, LogFilter, Record

_WITH_EVIDENCE = (*KINDS, MemoryKind.MESSAGE)


def vector_store(memory: Memory, body: StoreAction) -> Envelope:
    """Copy, delete, delete_ids, dump, load or list a workspace's task, personal and tool memories."""
    actions = {"copy": _copy, "delete": _delete, "delete_ids": _delete_ids, "dump": _dump, "load": _load}
    if not (action := (actions | {"list": _list}).get(body.action.strip().lower())):
        raise InvalidInputError(f"action: must be one of {', '.join(actions)}, list.")
    warnings: list[str] = []
    result = action(memory, body, warnings)
    metadata = {"action_result": "" if result == "" else repr(result)}  # ReMe sends Python's repr.
    return Envelope(metadata=metadata | ({"warnings": warnings} if warnings else {}))


def _list(memory: Memory, *_: object) -> list[dict[str, object]]:
    space = memory._space
    return [
        to_reme(space, record) for record in reversed(space.store.find(space.own(kinds=KINDS, states=ACTIVE)))
    ]


def _copy(memory: Memory, body: StoreAction, _: list[str]) -> object:
    if not body.src_workspace_id.strip():
        raise InvalidInputError("src_workspace_id: is required for copy.")
    memory._space.require_writable()
    space, source = memory._space, memory._in_one(body.src_workspace_id)._space
    records = source.store.find(source.own(kinds=_WITH_EVIDENCE))[::-1]
    if not records:
        raise InvalidInputError(f"src_workspace_id: {source.name!r} holds nothing to copy.")
    items: list[Item] = [*records, *source.store.read_log(LogFilter(source.name, "calls"))]
    with space.writing():
        space.store.delete(space.own(ids=[record.id for record in records], kinds=_WITH_EVIDENCE))
        restore([(space, [item.model_copy(update={"workspace": space.name}) for item in items])])
    return {"size": sum(record.kind in KINDS and record.current_state in ACTIVE for record in records)}


def _delete(memory: Memory, body: StoreAction, warnings: list[str]) -> object:
    require_workspace(body)
    space = memory._space
    with space.writing(index=False):
        count = _empty(space)
        space.store.trim_log(LogFilter(space.name, "forgotten"))  # The workspace starts afresh.
    warnings += space.store.scrub()
    return None if count else ""


def _delete_ids(memory: Memory, body: StoreAction, warnings: list[str]) -> None:
    require_workspace(body)
    space = memory._space
    found = space.store.find(space.own(ids=body.memory_ids, kinds=_WITH_EVIDENCE))
    warnings += editing.forget(space, [record.id for record in found]).warnings


def _dump(memory: Memory, body: StoreAction, _: list[str]) -> object:
    memory._space.require_writable()
    path = _file(memory._space, body)
    space, found = memory._space, _list(memory)
    # ReMe has no place for messages. They ride on a line, in a field that it ignores.
    said = [
        m.model_dump(mode="json") for m in reversed(space.store.find(space.own(kinds=[MemoryKind.MESSAGE])))
    ]
    if said and not found:
        raise InvalidInputError(f"{space.name!r} holds only messages. `wellkept export` writes those out.")
    if not found:
        raise InvalidInputError(f"workspace_id: {memory.workspace!r} holds nothing, so no dump was written.")
    found[-1] |= {"messages": said} if said else {}
    with replacing(path) as file:
        file.writelines(json.dumps(one, ensure_ascii=False) + "\n" for one in found)
    return {"size": len(found)}


def _load(memory: Memory, body: StoreAction, warnings: list[str]) -> object:
    require_workspace(body)
    memory._space.require_writable()
    space, masker = memory._space, memory._space.masker()
    path = _file(space, body)
    try:
        text = decode(path.read_bytes(), path.name)
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}. Nothing was changed.") from None
    lines = json_records(text, path.name)
    items = [
        x
        for location, line in lines
        for x in convert(from_reme, space, line, masker, f"{path.name}, {location}")
    ]
    if not (records := [item for item in items if isinstance(item, Record)]):
        raise InvalidInputError(f"{path} holds no memories. Nothing was changed.")
    with space.writing():
        kept = _unchanged(space, records)
        _empty(space)
        restore([(space, [*kept, *items])])
    warnings += masker.warnings + space.store.scrub()
    return {"size": sum(record.kind in KINDS for record in records)}


def _unchanged(space: Workspace, loaded: Sequence[Record]) -> list[Record]:
    """A dump has no history. Where it agrees with the store, the fuller record stays."""
    stored = {record.id: record for record in space.store.find(space.own(kinds=KINDS[:2], states=ACTIVE))}
    kept = []
    for record in loaded:
        if (known := stored.get(record.id)) and (known.cue, known.body) == (record.cue, record.body):
            known.details |= {
                key: record.details[key] for key in ("frequency", "utility") if key in record.details
            }
            kept += [known, *history.predecessors(space, known)]
    return kept


def _empty(space: Workspace) -> int:
    space.store.trim_log(LogFilter(space.name, "calls"))
    space.store.trim_log(LogFilter(space.name, "unchecked"))
    return space.store.delete(space.own(kinds=_WITH_EVIDENCE))


def _file(space: Workspace, body: StoreAction) -> Path:
    settings = space.engine.settings
    root = (settings.dump_dir or settings.dir / "dumps").resolve()
    if not body.path.strip():
        raise InvalidInputError(f'path: is required. "./" is {root}.')
    try:
        path = (root / body.path / f"{space.name}.jsonl").resolve()
    except (OSError, ValueError):
        raise InvalidInputError("path: is not a valid path.") from None
    if ".jsonl" in body.path.lower():  # Or its error would tell whether another workspace has a dump.
        raise InvalidInputError("path: must name a folder. The file's name comes from the workspace.")
    if not path.is_relative_to(root) or path.name != f"{space.name}.jsonl":
        raise InvalidInputError(
            f"path: with the workspace's name, it must stay inside {root} (WELLKEPT_DUMP_DIR)."
        )
    return path
