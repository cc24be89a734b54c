"""Large writes that block nobody.

The records go in over many short transactions, where no read sees them. The last transaction only closes
the batch, and so shows them all at once. A batch whose process died is swept away by the next one.
"""

import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Self

from wellkept.memory.core.passages import passages
from wellkept.memory.core.workspace import Workspace
from wellkept.models import cancelling, clock
from wellkept.models.errors import StoreError
from wellkept.models.records import LogEntry, LogFilter, Passage, Record

_SLICE = 1500  # Passages in one transaction: a few tenths of a second.
_PAUSE_SECONDS = 0.12  # SQLite's waiting writers try again every 0.1 seconds.
_SILENCE = timedelta(seconds=10)  # After it, a batch's process is taken for dead.
_ABANDONED = "abandoned"


def is_large(records: Sequence[Record]) -> bool:
    return sum(1 + len(record.body) // 300 for record in records) > _SLICE // 2


class Batch:
    """Leaving the `with` block before `publish` has committed takes the records out again."""

    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._entry = LogEntry(workspace=space.name, log="batches", id=uuid.uuid4().hex)
        self._own = LogFilter(space.name, "batches", "", [self._entry.id])
        self._open = False
        self.ids: set[str] = set()  # Of the records that it holds.

    def add(self, records: Sequence[Record], advance: Callable[[int], object] = lambda _: None) -> None:
        """Outside a transaction. A record whose id the workspace has already is passed over."""
        space, released = self._space, 0.0
        for part in _slices(records):
            time.sleep(max(0.0, released + _PAUSE_SECONDS - time.monotonic()))
            if not self._open:
                self._wait_for_a_turn()
            with space.writing(index=False):
                self._show_life()
                taken = {one.id for one in space.store.find(space.own(ids=[record.id for record, _ in part]))}
                for record, cut in part:
                    if record.id not in taken and record.id not in self.ids:
                        record.batch = self._entry.id
                        space.store.save(record, cut)
                        self.ids.add(record.id)
            released = time.monotonic()
            advance(len(part))

    def keep_alive(self) -> None:
        """Outside a transaction, while it waits for other batches to be filled."""
        if self._open:
            with self._space.writing(index=False):
                self._show_life()

    def publish(self) -> None:
        """Inside a transaction."""
        if self._open:
            self._show_life()
            self._space.store.trim_log(self._own)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure and self._open:
            with suppress(StoreError), self._space.writing(index=False):
                if self._space.store.trim_log(self._own):
                    self._space.store.append([self._entry.model_copy(update={"role": _ABANDONED})])
            self._space.engine.worker.wake()

    def _wait_for_a_turn(self) -> None:
        """Two batches at once could hold the same ids."""
        space = self._space
        while not self._open:
            cancelling.check()
            sweep(space)
            with space.writing(index=False):
                if not is_under_way(space):
                    self._open = bool(
                        space.store.append([self._entry.model_copy(update={"at": clock.now()})])
                    )
            time.sleep(0 if self._open else 0.5)

    def _show_life(self) -> None:
        store = self._space.store
        if [entry.role for entry in store.read_log(self._own)] != [""]:
            raise StoreError("This write was held up for so long that it was given up. Nothing was stored.")
        store.trim_log(self._own)
        store.append([self._entry.model_copy(update={"at": clock.now()})])


def sweep(space: Workspace) -> None:
    """Outside a transaction: delete what a batch that failed, or whose process died, has left."""
    store = space.store
    for seen in store.read_log(LogFilter(space.name, "batches")):
        own = LogFilter(space.name, "batches", "", [seen.id])
        if seen.role != _ABANDONED and abs(clock.now() - seen.at) < _SILENCE:
            continue
        with space.writing(index=False):
            if store.read_log(own) != [seen]:  # It has moved on meanwhile.
                continue
            store.trim_log(own)
            store.append([seen.model_copy(update={"role": _ABANDONED})])
        while left := store.find(space.own(batch=seen.id), _SLICE // 2):
            store.delete(space.own(batch=seen.id, ids=[record.id for record in left]))
            time.sleep(_PAUSE_SECONDS)
        store.trim_log(own)
        store.scrub()


def sweep_everywhere(space: Workspace) -> None:
    for name in space.store.workspaces():
        sweep(Workspace(space.engine, name))


def is_under_way(space: Workspace) -> bool:
    return bool(space.store.count_log(LogFilter(space.name, "batches")))


def _slices(records: Sequence[Record]) -> Iterator[list[tuple[Record, list[Passage]]]]:
    part, size = [], 0
    for record in records:
        cancelling.check()
        part.append((record, passages(record)))
        if (size := size + 1 + len(part[-1][1])) >= _SLICE:
            yield part
            part, size = [], 0
    if part:
        yield part
