"""Taking in what hooks have left in the spool. Each file is committed, or else set aside."""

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
from pydantic import BaseModel, ValidationError

from wellkept import spool
from wellkept.memory.core.engine import Engine
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects import exclusion, registry
from wellkept.memory.tasks.calls import record_calls
from wellkept.memory.tool_use import upkeep
from wellkept.models.arguments import Name, Names, explain
from wellkept.models.cancelling import CancelledError
from wellkept.models.errors import StoreError
from wellkept.models.records import fingerprint
from wellkept.models.tool_calls import ToolCall
from wellkept.repository import checkout_at

_LOG = logging.getLogger("wellkept")
_AT_ONCE = 200
_LONGEST_HEADER = 4000  # Bytes.


class Item(BaseModel):
    workspace: Name
    also_read: Names[Name] = []
    agent: Name = "hook"
    project: str = ""  # From the settings. It overrides a transcript's own folder.
    folder: str = ""
    repository: str = ""  # Its main folder, if `folder` is in a worktree.
    call: dict[str, Any] | None = None
    transcript: str = ""  # With neither this nor a call, it only asks for the new commits to be read.
    session_id: str = ""
    client: str = ""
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
    transcripts: dict[tuple[str, ...], Run] = {}
    for file, item in reversed(items):
        if not item.call:  # The latest event of a transcript stands for its earlier ones.
            transcripts.setdefault(
                (item.workspace, item.transcript or item.folder, item.session_id), []
            ).append((file, item))
    latest = sorted(transcripts.values(), key=lambda run: run[0][1].folder != first_of)
    return [*of_calls, *latest] if first_of is None else [*latest, *of_calls]


def _take(engine: Engine, runs: Sequence[Run], deadline: float) -> set[str]:
    """Returns the workspaces that they went into."""
    workspaces = set()
    for run in runs:
        workspaces.add(run[0][1].workspace)
        if not _keep_or_set_aside(engine, run, deadline) or time.monotonic() > deadline:
            break
    return workspaces


def _keep_or_set_aside(engine: Engine, run: Run, deadline: float) -> bool:
    """False if there is more of it to read."""
    file, item = run[0]
    # One event of a transcript is enough to read all of it again.
    name = (
        file.stem
        if item.call
        else fingerprint(item.workspace, ascii(item.transcript), ascii(item.session_id))
    )
    try:
        if not _keep(engine, run, deadline):
            return False
        spool.discard(file.parent, name)
    except (StoreError, CancelledError):  # They wait for the next try.
        raise
    except Exception as error:  # noqa: BLE001  Whatever the cause, it must not hold up the events behind it.
        if item.call and len(run) > 1:
            return all(_keep_or_set_aside(engine, [one], deadline) for one in run)
        _set_aside(file, name, error)
    for file, _ in run:
        file.unlink(missing_ok=True)
    return True


def _read(file: Path) -> Item | None:
    try:
        return Item.model_validate_json(file.read_bytes())
    except (ValueError, OSError) as error:
        _set_aside(file, file.stem, error)
        return None


def _set_aside(file: Path, name: str, error: Exception) -> None:
    why = explain(error) if isinstance(error, ValidationError) else str(error) or type(error).__name__
    _LOG.warning("What a hook had queued was set aside: %s", why)
    spool.set_aside(file, name, why)


def _conversation_of(item: Item) -> object:
    """Equal for the calls of one conversation, which are learnt from together."""
    return item.workspace, item.project, item.folder, (item.call or {}).get("session_id")


def _keep(engine: Engine, run: Run, deadline: float) -> bool:
    """False if there is more of it to read."""
    item = run[0][1]
    space = Workspace(
        engine, item.workspace, [name for name in item.also_read if name != item.workspace], author=item.agent
    )
    # A worktree may have been removed since. Its repository then stands for it.
    is_gone = item.repository and not checkout_at(Path(item.folder))
    folder = item.repository if is_gone else item.folder
    here = replace(space, project=registry.locate(space, item.project or folder, named=True))
    exclusions = exclusion.exclusions_of(here, folder)
    if exclusions.by and here.project and here.project.name == exclusions.by and not here.project.known:
        with here.writing(index=False):  # So that hooks know it in this place too.
            registry.register(here)
    exclusion.tell_hooks(space)
    if item.call:
        # With an id, a call is counted once, even if this process dies before the file is removed.
        given = [] if exclusions.by else [{"call_id": file.stem} | (one.call or {}) for file, one in run]
        calls = map(ToolCall.model_validate, given)
        if allowed := [call for call in calls if not exclusions.cover(call.create_time)]:
            record_calls(here, allowed, [])
        return True
    is_read = not item.transcript or _read_transcript(run, space, here, folder, deadline)
    return is_read and _follow_commits(here, deadline)


def _follow_commits(space: Workspace, deadline: float) -> bool:
    from wellkept.memory.commits.reading import follow_commits

    try:
        return follow_commits(space, deadline)
    except OSError as error:  # The commits stay in git, and the next event tries again.
        _LOG.info("New commits were not read: %s", error)
        return True


def _read_transcript(run: Run, space: Workspace, here: Workspace, folder: str, deadline: float) -> bool:
    from wellkept.memory.transcripts import importing, sources  # Most spools hold only calls.
    from wellkept.memory.transcripts.intake import Totals
    from wellkept.memory.transcripts.remotes import told_by

    item = run[0][1]
    replied = next((one for _, one in run if one.last_reply), item)
    if not (source := sources.recognise(path := Path(item.transcript))):
        # A client that is opened and closed writes no transcript, or only a header.
        is_large = (item.size or 0) > (0 if replied.last_reply else _LONGEST_HEADER)
        if is_large and not exclusion.exclusions_of(here, folder).by:
            raise ValueError(f"{path} is {'in no format that is known' if path.exists() else 'gone'}")
        return True
    ended = importing.read_source(
        here if item.project or folder != item.folder else space,
        source,
        told_by([source])[0],
        totals := Totals(),
        folder=folder,
        session_id=item.session_id,
        last_reply=importing.LastReply(replied.last_reply, replied.size),
        deadline=deadline,
    )
    if totals.skipped_lines and not (totals.conversations or totals.already_there) and replied.last_reply:
        raise ValueError(f"{path} has a conversation in lines that are not understood")
    if totals.conversations and item.client and space.engine.spool:
        spool.note_seen(space.engine.spool, item.client, "captured")
    space.engine.index_soon()
    space.engine.worker.wake()
    return ended
