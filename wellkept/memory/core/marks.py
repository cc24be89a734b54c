"""What stays of something forgotten: a hash and the time, so that no import brings it back."""

from collections.abc import Collection, Iterable
from datetime import datetime

from wellkept.memory.core.workspace import Workspace
from wellkept.models.records import LogEntry, LogFilter, Record, fingerprint

_TOPIC = "marks"


def of(item: Record | LogEntry) -> str:
    if isinstance(item, Record):
        return fingerprint("memory", item.id)
    # A shell's call is entered once more under each program that it ran.
    return fingerprint(item.log, "" if item.log == "calls" else item.topic, item.id)


def of_label(digest: Record, label: str) -> str:
    return fingerprint("label", digest.id, label)


def is_one(entry: LogEntry) -> bool:
    return (entry.log, entry.topic) == ("forgotten", _TOPIC)


def read(space: Workspace, keys: Collection[str] | None = None) -> dict[str, datetime]:
    """When each was forgotten."""
    where = LogFilter(space.name, "forgotten", _TOPIC, None if keys is None else list(keys))
    return {entry.id: entry.at for entry in space.store.read_log(where)}


def write(space: Workspace, keys: Iterable[str], at: datetime) -> None:
    """Inside a transaction."""
    keys = list(keys)
    space.store.trim_log(LogFilter(space.name, "forgotten", _TOPIC, keys))
    space.store.append(
        LogEntry(workspace=space.name, log="forgotten", topic=_TOPIC, id=key, at=at) for key in keys
    )
