"""Closed sets of names. Each accepts its values in any letter case."""

from enum import StrEnum, auto
from typing import Self


class Choice(StrEnum):
    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        name = str(value).strip().upper().replace("-", "_").replace(" ", "_")
        return cls.__members__.get(name)


class MemoryAction(Choice):
    REPLAY = auto()
    RESTORE = auto()
    VERIFY = auto()
    NONE = auto()


class MemoryType(Choice):
    CONVERSATION = auto()
    FACT = auto()
    WORKFLOW = auto()
    TOOL_OUTPUT = auto()
    DOCUMENT = auto()
    SUMMARY = auto()
    CODE = auto()
    PREFERENCE = auto()


class MemoryScope(Choice):
    SESSION = auto()
    USER = auto()
    PROJECT = auto()
    WORKSPACE = auto()
    TEAM = auto()
    GLOBAL = auto()


class MemoryState(Choice):
    ACTIVE = auto()
    ARCHIVED = auto()
    EXPIRED = auto()
    SUPERSEDED = auto()
    SUGGESTED = auto()  # Perhaps worth keeping. It is not recalled until somebody makes it active.
    DELETED = auto()  # Part of agent-memory-sdk's enum. Never stored: forgetting removes the row.


class MemoryKind(Choice):
    ANSWER = auto()
    PERSONAL = auto()
    MESSAGE = auto()  # What was said, kept as evidence for personal facts.
    TASK = auto()
    TOOL = auto()
    PROJECT = auto()
    COMMIT = auto()


FACT_KINDS = (MemoryKind.PERSONAL, MemoryKind.PROJECT)  # They share history, conflicts and undo.
HISTORY_KINDS = (MemoryKind.MESSAGE, MemoryKind.COMMIT)  # They are many, and are listed only by name.
LISTED_KINDS = tuple(kind for kind in MemoryKind if kind not in HISTORY_KINDS)


class Mode(Choice):
    AUTO = auto()
    REPLAY = auto()
    RESTORE = auto()
    VERIFY = auto()
