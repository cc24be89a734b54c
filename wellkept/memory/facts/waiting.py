"""The queue of what has been stored, and has still to be read by a model.

An entry is written in the same transaction as its record, so a crash or a slow model only delays the reading.
"""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Literal, Self

from wellkept.memory.core.workspace import Workspace
from wellkept.models import clock
from wellkept.models.errors import ModelError, StoreError
from wellkept.models.records import LogEntry, LogFilter, Record

Queue = Literal["", "messages"]
FACTS: Queue = ""
MESSAGES: Queue = "messages"
_CLAIM = timedelta(seconds=6)
_AT_ONCE = 16
# Seconds that a write gives to reading. A server's thread does the rest.
_AFTER_A_WRITE = {"library": math.inf, "command": math.inf, "server": 4.0, "hook": 0.0}


class Shift:
    """The time that one call gives to the queues."""

    def __init__(self, seconds: float, *, wait_for_models: bool = False) -> None:
        self._deadline = time.monotonic() + seconds
        self.wait_for_models = wait_for_models
        self.problem = ""  # Why it stopped, if not for lack of time.
        self.left_some = False

    @classmethod
    def after_a_write(cls, space: Workspace) -> Self:
        return cls(_AFTER_A_WRITE[space.engine.role])

    @property
    def has_ended(self) -> bool:
        return bool(self.problem) or time.monotonic() >= self._deadline

    def work(
        self, space: Workspace, queue: Queue, ids: Sequence[str], step: Callable[[list[Record]], None]
    ) -> None:
        """Gives `step` those that still wait, a few at a time. What is left goes back to the queue."""
        for start in range(0, len(ids), _AT_ONCE):
            try:
                if not self.has_ended:
                    if part := records(space, queue, ids[start : start + _AT_ONCE]):
                        step(part)
                    continue
            except (ModelError, StoreError) as error:
                self.problem = str(error).removeprefix("Searching by keywords only: ").rstrip(".")
            self.left_some = True
            with suppress(StoreError):  # The claim runs out by itself.
                release(space, ids[start:])
            return


def add(
    space: Workspace, queue: Queue, records: Iterable[Record], *, claim: bool, with_text: bool = False
) -> None:
    """Inside a transaction.

    With `claim`, others leave the records to this call for a while, so its reply can say what changed.
    `with_text` is for a message that is not kept once it has been read.
    """
    at = clock.now() if claim else clock.now() - _CLAIM
    space.store.append(
        LogEntry(
            workspace=space.name,
            log="unchecked",
            topic=queue,
            id=one.id,
            at=at,
            cause_by=place_of(space) if queue == MESSAGES else "",
            data=one.model_dump(mode="json") if with_text else {},
        )
        for one in records
    )


def release(space: Workspace, ids: Sequence[str]) -> None:
    """Give up the claim on those that are still waiting."""
    where = LogFilter(space.name, "unchecked", ids=ids)
    with space.writing(index=False):
        entries = [
            entry.model_copy(update={"at": clock.now() - _CLAIM}) for entry in space.store.read_log(where)
        ]
        space.store.trim_log(where)
        space.store.append(entries)


def unclaimed(space: Workspace, queue: Queue, limit: int = _AT_ONCE) -> list[str]:
    """The ids of those that have waited longest."""
    if not (total := count(space, queue)):
        return []
    entries = space.store.read_log(LogFilter(space.name, "unchecked", queue), limit, max(0, total - limit))
    return [entry.id for entry in entries if abs(clock.now() - entry.at) >= _CLAIM]


def records(space: Workspace, queue: Queue, ids: Sequence[str]) -> list[Record]:
    """Those that are still waiting. Entries whose record has gone are dropped."""
    entries = space.store.read_log(LogFilter(space.name, "unchecked", queue, ids))
    stored = {record.id: record for record in space.store.find(space.own(ids=ids))}
    stored |= {entry.id: Record.model_validate(entry.data) for entry in entries if entry.data}
    if gone := [entry.id for entry in entries if entry.id not in stored]:
        done(space, queue, gone)
    return [stored[entry.id] for entry in entries if entry.id in stored]


def place_of(space: Workspace) -> str:
    """The project as a folder or a name, since it may not be on record yet."""
    return str(space.project.root or space.project.name) if space.project else ""


def places(space: Workspace, ids: Sequence[str]) -> dict[str, str]:
    """Where each waiting message was handed over. It may be read from another project, or from none."""
    entries = space.store.read_log(LogFilter(space.name, "unchecked", MESSAGES, ids))
    return {entry.id: entry.cause_by for entry in entries}


def done(space: Workspace, queue: Queue, ids: Sequence[str]) -> int:
    """Returns how many were still waiting: another process may have been quicker."""
    return space.store.trim_log(LogFilter(space.name, "unchecked", queue, ids))


def count(space: Workspace, queue: Queue | None = None) -> int:
    return space.store.count_log(LogFilter(space.name, "unchecked", queue))
