"""A plan: each record and log entry that forgetting would erase or cut, and why."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from wellkept.memory.core import marks
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.forgetting.mentions import Mentions
from wellkept.models.erasure import Reason
from wellkept.models.records import LogEntry, LogFilter, LogName, Record


@dataclass
class Step:
    record: Record
    because: Reason
    words: list[str] = field(default_factory=list)  # Those that matched, or that are cut.
    after: Record | None = None  # What is left of a record that is only cut.


@dataclass
class Plan:
    steps: dict[str, Step] = field(default_factory=dict)  # By the record's id.
    entries: dict[tuple[LogName, str, str], LogEntry] = field(default_factory=dict)
    mentions: Mentions | None = None
    # Digests and guidelines that name the subject. They are written again from what is left.
    summaries: list[str] = field(default_factory=list)
    in_reach: Callable[[Record], bool] = lambda _: True  # Whether a fact may go with its messages.
    marks: Collection[str] = ()  # In an import, those of what was forgotten.
    spared: set[str] = field(default_factory=set)  # A record's id, or an entry's mark.
    shown: set[str] | None = None  # If there was a preview, nothing else may change.
    near: list[str] = field(default_factory=list)  # Records that have the subject's words in another form.
    remains: list[str] = field(default_factory=list)

    @property
    def erased(self) -> dict[str, Record]:
        return {key: step.record for key, step in self.steps.items() if not step.after}

    def stays(self, key: str) -> bool:
        return key in self.spared or (self.shown is not None and key not in self.shown)

    def erase(self, record: Record, because: Reason, words: Sequence[str] = ()) -> None:
        if record.id not in self.steps and not self.stays(record.id):
            self.steps[record.id] = Step(record, because, list(words))

    def erase_entries(self, entries: Collection[LogEntry]) -> None:
        for entry in entries:
            if entry.log == "activity" or not self.stays(marks.of(entry)):
                self.entries[entry.log, entry.topic, entry.id] = entry


class Holdings(Protocol):
    """What a plan is made for: a workspace, or the contents of a file that is being imported."""

    def find(self, **conditions: Any) -> list[Record]: ...

    def log(
        self, log: LogName, topic: str | None = None, causes: Sequence[str] | None = None
    ) -> list[LogEntry]: ...


@dataclass
class InStore:
    space: Workspace

    def find(self, **conditions: Any) -> list[Record]:
        return self.space.store.find(self.space.own(**conditions))

    def log(
        self, log: LogName, topic: str | None = None, causes: Sequence[str] | None = None
    ) -> list[LogEntry]:
        return self.space.store.read_log(LogFilter(self.space.name, log, topic, causes=causes))


class InFile:
    def __init__(self, items: Sequence[Record | LogEntry]) -> None:
        self._records = [item for item in items if isinstance(item, Record)]
        self._entries = [item for item in items if isinstance(item, LogEntry)]

    def find(self, **conditions: Any) -> list[Record]:
        found = self._records
        if linked := conditions.pop("linked_to", None):
            targets = set(linked[1])
            found = [one for one in found if not targets.isdisjoint(one.targets(linked[0]))]
        if (positions := conditions.pop("positions", None)) is not None:
            wanted = set(positions)
            found = [one for one in found if (one.thread, one.position) in wanted]
        for name, values in conditions.items():  # Such as `ids` and `threads`.
            wanted = set(values)
            found = [one for one in found if getattr(one, name.removesuffix("s")) in wanted]
        return found

    def log(
        self, log: LogName, topic: str | None = None, causes: Sequence[str] | None = None
    ) -> list[LogEntry]:
        wanted = set(causes or ())
        return [
            entry
            for entry in self._entries
            if entry.log == log
            and topic in (None, entry.topic)
            and (causes is None or entry.cause_by in wanted)
        ]
