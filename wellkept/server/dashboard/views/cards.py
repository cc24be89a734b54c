"""Memories as the dashboard lists them."""

from collections.abc import Iterable

from wellkept.language.chunks import shorten
from wellkept.memory.facade import Memory
from wellkept.models.entries import MemoryEntry, Page
from wellkept.models.enums import MemoryKind, MemoryState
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
    "updated_at",
    "title",
    "avoid",
    "shared",
    "commit",
}


def card(memory: Memory, entry: MemoryEntry, size: int = 400) -> Reply:
    shown: Reply = entry.model_dump(mode="json", include=_ON_A_CARD)
    shown |= {"query": shorten(entry.query, size), "response": shorten(entry.response, size)}
    shown["because"] = entry.superseded_because
    if entry.kind is MemoryKind.TASK and (lesson := memory.tasks.get(entry.id)):
        shown["lesson"] = lesson.model_dump(exclude={"id", "when_to_use", "content"})
    if (
        entry.kind is MemoryKind.PROJECT
        and entry.state is MemoryState.ACTIVE
        and (note := memory.project.get(entry.id))
    ):
        shown["check"] = note.check
    return shown


def cards(memory: Memory, entries: Iterable[MemoryEntry], size: int = 400) -> list[Reply]:
    return [card(memory, entry, size) for entry in entries]


def listing(memory: Memory, page: Page, size: int = 400) -> Reply:
    listed = cards(memory, page.memories, size)
    for shown in listed:
        found_by = page.found_by.get(shown["id"])
        shown |= {"is_related": shown["id"] in page.related, "found_by": found_by and found_by.model_dump()}
    return {"memories": listed} | page.model_dump(include={"more", "warnings", "matching"})
