"""Memories as the dashboard lists them."""

from collections.abc import Iterable

from wellkept.language.chunks import shorten
from wellkept.memory.facade import Memory
from wellkept.models.entries import MemoryEntry, Page
from wellkept.models.enums import MemoryKind
from wellkept.tools.definition import Reply

PAGE = 50
_ON_A_CARD = {
    "id",
    "kind",
    "type",
    "tags",
    "at",
    "valid_until",
    "speaker",
    "author",
    "confidence",
    "state",
    "project",
    "pinned",
    "about",
    "files",
    "origin",
    "session_id",
    "superseded_by",
}


def card(memory: Memory, entry: MemoryEntry, size: int = 400) -> Reply:
    shown: Reply = entry.model_dump(mode="json", include=_ON_A_CARD)
    shown |= {"query": shorten(entry.query, size), "response": shorten(entry.response, size)}
    shown["because"] = entry.superseded_because
    if entry.kind is MemoryKind.TASK and (lesson := memory.tasks.get(entry.id)):
        shown["lesson"] = lesson.model_dump(exclude={"id", "when_to_use", "content"})
    return shown


def cards(memory: Memory, entries: Iterable[MemoryEntry], size: int = 400) -> list[Reply]:
    return [card(memory, entry, size) for entry in entries]


def listing(memory: Memory, page: Page, size: int = 400) -> Reply:
    return {"memories": cards(memory, page.memories, size), "more": page.more, "warnings": page.warnings}
