"""The work that no caller waits for: the spool, the vectors, the readers' queue and old messages."""

import time
from contextlib import suppress
from datetime import timedelta

from filelock import FileLock, Timeout

from wellkept.memory.conversations.backlog import read_the_backlog
from wellkept.memory.core.batches import sweep_everywhere
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.waiting import Shift
from wellkept.memory.transcripts.spooled import drain
from wellkept.memory.unasked.activity import note_told_ahead
from wellkept.models import cancelling, clock
from wellkept.models.enums import MemoryKind

POLL_SECONDS = 1.0
_TURN_SECONDS = 1.0  # Then the spool is looked at again.
_TIDY_SECONDS = 3600


class Background:
    def __init__(self, space: Workspace) -> None:
        self._space, self._engine = space, space.engine
        self._tidy_at = 0.0

    def __call__(self) -> bool:
        """One turn. Returns whether there is more to do."""
        engine = self._engine
        note_told_ahead(self._space)
        drain(engine, _TURN_SECONDS)
        if time.monotonic() >= self._tidy_at and not self._space.read_only:
            self._tidy_at = time.monotonic() + _TIDY_SECONDS
            sweep_everywhere(self._space)
            drop_old_messages(self._space)
        workspaces = engine.store.waiting_workspaces()
        if not (workspaces or engine.store.unembedded(1)):
            return False
        if not engine.spool or engine.settings.database_url:
            return self._read_and_embed(workspaces)
        # Each open client has a server on this file, and one of them is enough.
        with suppress(Timeout), FileLock(engine.settings.dir / "worker.lock", timeout=0):
            return self._read_and_embed(workspaces)
        return False

    def _read_and_embed(self, workspaces: list[str]) -> bool:
        engine, model = self._engine, self._engine.embedder
        deadline, more = time.monotonic() + _TURN_SECONDS, False
        if engine.store.unembedded(1) and (embedder := model.get()):
            while (more := engine.indexer.step(model.name, embedder)) and time.monotonic() < deadline:
                cancelling.check()
        for name in workspaces:
            shift = Shift(_TURN_SECONDS)
            if not read_the_backlog(Workspace(engine, name), shift) and not shift.problem:
                return True
        return more


def drop_old_messages(space: Workspace) -> None:
    """By WELLKEPT_MESSAGE_DAYS. The facts that were drawn from them stay."""
    if not (days := space.engine.settings.message_days):
        return
    old, dropped = space.own(kinds=[MemoryKind.MESSAGE], until=clock.now() - timedelta(days=days)), 0
    while records := space.store.find(old, 100):
        dropped += space.store.delete(space.own(ids=[record.id for record in records]))
        cancelling.check()
        time.sleep(0.12)  # For other writers.
    if dropped:
        space.store.scrub()
