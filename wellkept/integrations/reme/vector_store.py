"""ReMe's `vector_store` actions. They never touch answers or the short-term log."""

import json
from pathlib import Path

from wellkept.files import decode, replacing
from wellkept.integrations.reme.bodies import Envelope, StoreAction
from wellkept.integrations.reme.flows import require_workspace
from wellkept.memory.facade import Memory
from wellkept.models.errors import InvalidInputError


def vector_store(memory: Memory, body: StoreAction) -> Envelope:
    """Copy, delete, delete_ids, dump, load or list a workspace's task, personal and tool memories."""
    actions = {"copy": _copy, "delete": _delete, "delete_ids": _delete_ids, "dump": _dump, "load": _load}
    if not (action := (actions | {"list": _list}).get(body.action.strip().lower())):
        raise InvalidInputError(f"action: must be one of {', '.join(actions)}, list.")
    warnings: list[str] = []
    result = action(memory, body, warnings)
    metadata = {"action_result": "" if result == "" else repr(result)}  # ReMe sends Python's repr.
    return Envelope(metadata=metadata | ({"warnings": warnings} if warnings else {}))


def _list(memory: Memory, *_: object) -> object:
    return memory.reme.all()


def _copy(memory: Memory, body: StoreAction, _: list[str]) -> object:
    if not body.src_workspace_id.strip():
        raise InvalidInputError("src_workspace_id: is required for copy.")
    return {"size": memory.reme.copy_from(body.src_workspace_id)}


def _delete(memory: Memory, body: StoreAction, warnings: list[str]) -> object:
    require_workspace(body)
    return None if memory.reme.delete(None, warnings) else ""


def _delete_ids(memory: Memory, body: StoreAction, warnings: list[str]) -> None:
    require_workspace(body)
    memory.reme.delete(body.memory_ids, warnings)


def _dump(memory: Memory, body: StoreAction, _: list[str]) -> object:
    path = _file(memory, body)
    if not (found := memory.reme.all(for_a_dump=True)):
        raise InvalidInputError(f"workspace_id: {memory.workspace!r} holds nothing, so no dump was written.")
    with replacing(path) as file:
        file.writelines(json.dumps(one, ensure_ascii=False) + "\n" for one in found)
    return {"size": len(found)}


def _load(memory: Memory, body: StoreAction, warnings: list[str]) -> object:
    require_workspace(body)
    path = _file(memory, body)
    try:
        text = decode(path.read_bytes(), path.name)
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}. Nothing was changed.") from None
    return {"size": memory.reme.load(text, path.name, warnings)}


def _file(memory: Memory, body: StoreAction) -> Path:
    memory.require_writable()
    settings = memory.settings
    root = (settings.dump_dir or settings.dir / "dumps").resolve()
    if not body.path.strip():
        raise InvalidInputError(f'path: is required. "./" is {root}.')
    try:
        path = (root / body.path / f"{memory.workspace}.jsonl").resolve()
    except (OSError, ValueError):
        raise InvalidInputError("path: is not a valid path.") from None
    if ".jsonl" in body.path.lower():  # Or its error would tell whether another workspace has a dump.
        raise InvalidInputError("path: must name a folder. The file's name comes from the workspace.")
    if not path.is_relative_to(root) or path.name != f"{memory.workspace}.jsonl":
        raise InvalidInputError(
            f"path: with the workspace's name, it must stay inside {root} (WELLKEPT_DUMP_DIR)."
        )
    return path
