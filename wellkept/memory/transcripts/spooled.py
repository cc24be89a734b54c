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


Run = list[tuple[Path, Item]]


def drain(engine: Engine, seconds: float = math.inf, *, first_of: str | None = None) -> None:
    """If another process is at it, this waits for that one, for up to `seconds`.

    Time may run out, so calls go first, and then the latest transcripts. With `first_of`, a folder in which
    a conversation is about to begin, the transcripts go first, and that folder's before the others.
    """
    if not engine.spool or not spool.waiting(engine.spool):
        return
    deadline = time.monotonic() + seconds
    with suppress(Timeout), FileLock(engine.spool / "lock", timeout=min(seconds, 60)):
        while (files := spool.waiting(engine.spool)) and time.monotonic() < deadline:
            for workspace in _take(engine, _runs(files, first_of), deadline):
                upkeep.catch_up(Workspace(engine, workspace, author="hook"))
        spool.sweep(engine.spool)


def _runs(files: Sequence[Path], first_of: str | None) -> list[Run]:
    items = [(file, item) for file in files if (item := _read(file))]
    calls = [pair for pair in items if pair[1].call][:_AT_ONCE]
    of_calls = [list(group) for _, group in groupby(calls, key=lambda pair: _conversation_of(pair[1]))]
    transcripts: dict[tuple[str, str], Run] = {}
    for file, item in reversed(items):
        if not item.call:  # The latest event of a transcript stands for its earlier ones.
            transcripts.setdefault((item.workspace, item.transcript), []).append((file, item))
    latest = sorted(transcripts.values(), key=lambda run: run[0][1].folder != first_of)
    return [*of_calls, *latest] if first_of is None else [*latest, *of_calls]


def _take(engine: Engine, runs: Sequence[Run], deadline: float) -> set[str]:
    """Returns the workspaces that they went into."""
    workspaces = set()
    for run in runs:
        workspaces.add(run[0][1].workspace)
        try:
            if not _keep(engine, run, deadline):
                break
        except (
            ValueError,
            OSError,
        ) as error:  # Trying again would not help. A StoreError leaves them waiting.
            _LOG.warning("What a hook had queued was dropped: %s", error)
        for file, _ in run:
            file.unlink(missing_ok=True)
        if time.monotonic() > deadline:
            break
    return workspaces


def _read(file: Path) -> Item | None:
    try:
        return Item.model_validate_json(file.read_bytes())
    except (ValueError, OSError):
        _LOG.warning("%s cannot be read, and was dropped.", file)
        file.unlink(missing_ok=True)
        return None


def _conversation_of(item: Item) -> object:
    """Equal for the calls of one conversation, which are learnt from together."""
    return item.workspace, item.project, item.folder, (item.call or {}).get("session_id")


def _keep(engine: Engine, run: Run, deadline: float) -> bool:
    """False if there is more of it to read."""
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
        return True
    from wellkept.memory.transcripts import importing, sources  # Most spools hold only calls.
    from wellkept.memory.transcripts.intake import Totals

    if not (source := sources.recognise(Path(item.transcript))):
        return True
    replied = next((one for _, one in run if one.last_reply), item)
    last_reply = importing.LastReply(replied.last_reply, replied.size)
    ended = importing.read_source(
        space, source, Totals(), folder=item.folder, last_reply=last_reply, deadline=deadline
    )
    engine.index_soon()
    engine.worker.wake()
    return ended
