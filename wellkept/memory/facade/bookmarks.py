"""The ids of the messages that an integration has learnt from."""

from collections.abc import Sequence
from dataclasses import replace

from wellkept.memory.core.workspace import Workspace
from wellkept.models.records import LogEntry, LogFilter

_MOST_KEPT = 20_000


class Bookmarks:
    def __init__(self, space: Workspace, reader: str) -> None:
        self._space, self._reader = space, reader
        self._log = LogFilter(space.name, "seen", reader)

    def seen(self, ids: Sequence[str]) -> set[str]:
        """Those of the ids that were marked."""
        return {entry.id for entry in self._space.store.read_log(replace(self._log, ids=ids))}

    def mark(self, ids: Sequence[str]) -> None:
        space = self._space
        with space.writing(index=False):
            space.store.append(
                LogEntry(workspace=space.name, log="seen", topic=self._reader, id=x) for x in ids
            )
            space.store.trim_log(self._log, keep=_MOST_KEPT)
