"""Looking through memories, conversations and tools."""

import io
from typing import Literal

from wellkept.language.chunks import shorten
from wellkept.memory.facade import Memory
from wellkept.models import limits
from wellkept.models.arguments import Count, Name, Query, When
from wellkept.models.entries import MemoryEntry, Page
from wellkept.models.enums import MemoryKind, MemoryState
from wellkept.models.errors import NotFoundError
from wellkept.server.dashboard.views.cards import PAGE, card, listing
from wellkept.tools.definition import Reply, tool

_MOST_SUBJECTS, _TOOLS_ON_A_PAGE = 12, 20
_LONG_TEXT = 4000  # Characters of a text that is there to be read, and not only to be recognised.


@tool("reads", takes_project=True)
def overview(memory: Memory) -> Reply:
    status, names, chosen = memory.status(), memory.projects.names(), memory.project.name
    return {
        "workspace": memory.workspace,
        "workspaces": sorted({memory.workspace, *memory.workspaces()}),
        "projects": names,
        "project": memory.projects.get(chosen).model_dump(mode="json") if chosen in names else None,
        "counts": status.counts,
        "warnings": status.warnings,
        "read_only": memory.read_only,
        "logs_decisions": bool(memory.settings.decision_log),
    }


@tool("reads", takes_project=True)
def memories(
    memory: Memory,
    query: Query | None = None,
    kind: MemoryKind | None = None,
    state: MemoryState | None = None,
    tag: Name | None = None,
    pinned: bool | None = None,
    offset: Count = 0,
) -> Reply:
    page = memory.browsing.browse(
        query, kind=kind, state=state, tag=tag, pinned=pinned, limit=PAGE, offset=offset
    )
    everything = memory.in_project("*")
    holds_any = page.memories or any(
        everything.browsing.browse(kind=one, limit=1).memories for one in (None, MemoryKind.MESSAGE)
    )
    return listing(memory, page, _LONG_TEXT if kind is MemoryKind.TASK else 400) | {
        "store_is_empty": not holds_any
    }


@tool("reads", takes_project=True)
def export(
    memory: Memory,
    format: Literal["jsonl", "markdown"] = "jsonl",
    query: Query | None = None,
    kind: MemoryKind | None = None,
    state: MemoryState | None = None,
    tag: Name | None = None,
    only_listed: bool = False,
) -> Reply:
    file, markdown = io.StringIO(), format == "markdown"
    if only_listed:
        memory.browsing.export_matching(file, query, kind=kind, state=state, tag=tag, markdown=markdown)
    else:
        memory.export(file, markdown=markdown)
    return {"text": file.getvalue()}


@tool("reads")
def detail(memory: Memory, memory_id: Name) -> Reply:
    if not (entry := memory.get(memory_id)):
        raise NotFoundError(memory_id)
    others = memory.history(memory_id)
    position = next((at for at, other in enumerate(others) if other.id == entry.superseded_by), len(others))
    versions = [*others[:position][-PAGE:], entry, *others[position:][:PAGE]]
    timeline = [
        card(memory, version)
        | {"said_in": [shorten(text, 600) for text in memory.browsing.sources(version.id)[:3]]}
        for version in versions
    ]
    return card(memory, entry, limits.TEXT) | {
        "timeline": timeline,
        "subjects": memory.subjects.named_in([entry.id])[:_MOST_SUBJECTS],
        "digest": memory.browsing.digest(entry.id),
        "has_conversation": bool(memory.browsing.around(entry.id, 1)),
    }


@tool("reads", takes_project=True)
def conversations(
    memory: Memory,
    query: Query | None = None,
    since: When | None = None,
    until: When | None = None,
    offset: Count = 0,
) -> Reply:
    page = memory.browsing.conversations(query, since=since, until=until, limit=PAGE, offset=offset)
    return listing(memory, page, _LONG_TEXT)


@tool("reads")
def conversation(memory: Memory, memory_id: Name, offset: Count = 0) -> Reply:
    return listing(memory, memory.browsing.conversation(memory_id, limit=PAGE, offset=offset), _LONG_TEXT)


@tool("reads", takes_project=True)
def tools(memory: Memory, query: Query | None = None, offset: Count = 0) -> Reply:
    found: list[MemoryEntry] = []
    page = Page(memories=[], more=True)
    while page.more:
        page = memory.browsing.browse(
            query, kind="tool", state=MemoryState.ACTIVE, limit=PAGE, offset=len(found)
        )
        found += page.memories
    if not query:  # Most programs are run once or twice, and would bury the rest.
        views = (memory.in_project(project or "*") for project in {entry.project for entry in found})
        calls_of = {one.id: one.statistics.calls for view in views for one in view.tools.guidelines()}
        found.sort(key=lambda entry: calls_of.get(entry.id, 0), reverse=True)
    page.memories, page.more = found[offset:][:_TOOLS_ON_A_PAGE], len(found) > offset + _TOOLS_ON_A_PAGE
    reply = listing(memory, page, _LONG_TEXT)
    for entry, shown in zip(page.memories, reply["memories"], strict=True):
        own = memory.in_project(entry.project or "*").tools
        calls = own.calls(entry.query)
        # The stored text may be behind its calls, as after an import.
        shown["response"] = shorten(own.guidelines([entry.query])[0].text, _LONG_TEXT)
        shown["calls"] = [{"success": call.success, "seconds": call.time_cost} for call in calls]
    return reply
