"""Taking in what hooks have left in the spool. A file is removed once what it holds is committed."""

import logging
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import BaseModel

from wellkept import spool
from wellkept.memory.core.engine import Engine
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects import registry
from wellkept.memory.tasks.calls import record_calls
from wellkept.memory.tool_use import upkeep
from wellkept.models.arguments import Name, Names
from wellkept.models.tool_calls import ToolCall

_LOG = logging.getLogger("wellkept")
_AT_ONCE = 200


class Item(BaseModel):
    workspace: Name
    also_read: Names[Name] = []
    agent: Name = "hook"
    project: str = ""  # From the settings. It overrides a transcript's own folder.
    folder: str = ""
    call: dict[str, Any] | None = None
    transcript: str = ""
    last_reply: str = ""
    size: int | None = None  # Of the transcript, when that reply was the last.


def drain(engine: Engine, seconds: float = math.inf) -> None:
    """If another process is at it, this waits for that one, for up to `seconds`."""
    if not engine.spool or not spool.waiting(engine.spool):
        return
    deadline = time.monotonic() + seconds
    with suppress(Timeout), FileLock(engine.spool / "lock", timeout=min(seconds, 60)):
        while (files := spool.waiting(engine.spool)[:_AT_ONCE]) and time.monotonic() < deadline:
            for workspace in _take(engine, files):
                upkeep.catch_up(Workspace(engine, workspace, author="hook"))
        spool.sweep(engine.spool)


def _take(engine: Engine, files: Sequence[Path]) -> set[str]:
    """Returns the workspaces that they went into."""
    items = [(file, item) for file in files if (item := _read(file))]
    for _, group in groupby(items, key=lambda pair: _run_of(*pair)):
        run = list(group)
        try:
            _keep(engine, run)
        except (
            ValueError,
            OSError,
        ) as error:  # Trying again would not help. A StoreError leaves them waiting.
            _LOG.warning("What a hook had queued was dropped: %s", error)
        for file, _ in run:
            file.unlink(missing_ok=True)
    return {item.workspace for _, item in items}


def _read(file: Path) -> Item | None:
    try:
        return Item.model_validate_json(file.read_bytes())
    except (ValueError, OSError):
        _LOG.warning("%s cannot be read, and was dropped.", file)
        file.unlink(missing_ok=True)
        return None


def _run_of(file: Path, item: Item) -> object:
    """Equal for the calls of one conversation, which are learnt from together."""
    return (item.workspace, item.project, item.folder, item.call.get("session_id")) if item.call else file


def _keep(engine: Engine, run: Sequence[tuple[Path, Item]]) -> None:
    item = run[0][1]
    space = Workspace(
        engine, item.workspace, [name for name in item.also_read if name != item.workspace], author=item.agent
    )
    project = item.project or (item.folder if item.call else "")
    space = replace(space, project=registry.locate(space, project, named=True))
    if item.call:
        if not (space.project and registry.is_excluded(space, space.project.name)):
            # With an id, a call is counted once, even if this process dies before the file is removed.
            calls = [ToolCall.model_validate({"call_id": file.stem} | (one.call or {})) for file, one in run]
            record_calls(space, calls, [])
        return
    from wellkept.memory.transcripts import importing, sources  # Most spools hold only calls.
    from wellkept.memory.transcripts.intake import Totals

    if source := sources.recognise(Path(item.transcript)):
        importing.read_source(
            space,
            source,
            Totals(),
            folder=item.folder,
            last_reply=importing.LastReply(item.last_reply, item.size),
        )
        engine.index_soon()
        engine.worker.wake()
