"""Keeping out what was said while a project was excluded, though its transcript is read again afterwards."""

from collections.abc import Sequence
from datetime import datetime

from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects.exclusion import Exclusions
from wellkept.memory.transcripts.events import Called, Event, Said, Titled
from wellkept.models.records import LogEntry, LogFilter, fingerprint


class Sieve:
    """For one file. It goes by the lines' times, and by hashes of them, as some formats have no times."""

    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._time: datetime | None = None
        self._has_dropped = False  # Then the client's title may be made of those words.

    def allowed(self, events: Sequence[Event], exclusions: Exclusions, *, remember: bool) -> list[Event]:
        """With `remember`, what is dropped now stays out for good."""
        space, keys = self._space, list(map(_key, events))
        where = LogFilter(space.name, "seen", "excluded", list(filter(None, keys)))
        known = {entry.id for entry in space.store.read_log(where)}
        kept, new = [], []
        for event, key in zip(events, keys, strict=True):
            self._time = (event.at if isinstance(event, Said | Called) else None) or self._time
            if (
                key in known
                or exclusions.cover(self._time)
                or (self._has_dropped and isinstance(event, Titled))
            ):
                self._has_dropped = True
                new += [key] if key and key not in known else []
            else:
                kept.append(event)
        if new and remember:
            with space.writing(index=False):
                space.store.append(
                    LogEntry(workspace=space.name, log="seen", topic="excluded", id=key) for key in new
                )
        return kept


def _key(event: Event) -> str:
    """A result needs none: it is left out with its call."""
    if isinstance(event, Said | Called):
        return fingerprint("excluded", ascii(event.id))
    return fingerprint("excluded", ascii(event.text)) if isinstance(event, Titled) else ""
