"""What the dashboard reads. Its actions are the ordinary tools."""

from wellkept.language.chunks import shorten
from wellkept.memory.facade import Memory
from wellkept.models import limits
from wellkept.models.arguments import Count, Name, Names, Query
from wellkept.models.entries import MemoryEntry
from wellkept.models.enums import MemoryKind, MemoryState
from wellkept.models.errors import NotFoundError
from wellkept.tools import manage, replies
from wellkept.tools.definition import Reply, tool

_PAGE = 50
_ON_A_CARD = {
    "id",
    "kind",
    "tags",
    "at",
    "valid_until",
    "speaker",
    "author",
    "confidence",
    "state",
    "project",
}


@tool("reads")
def overview(memory: Memory) -> Reply:
    status = memory.status()
    return {
        "workspace": memory.workspace,
        "workspaces": sorted({memory.workspace, *memory.workspaces()}),
        "counts": status.counts,
        "warnings": status.warnings,
        "read_only": memory.read_only,
        "logs_decisions": bool(memory.settings.decision_log),
    }


@tool("reads")
def memories(
    memory: Memory,
    query: Query | None = None,
    kind: MemoryKind | None = None,
    state: MemoryState | None = None,
    tag: Name | None = None,
    offset: Count = 0,
) -> Reply:
    page = memory.browse(query, kind=kind, state=state, tag=tag, limit=_PAGE, offset=offset)
    return {
        "memories": [_card(memory, entry) for entry in page.memories],
        "more": page.more,
        "warnings": page.warnings,
    }


@tool("reads")
def detail(memory: Memory, memory_id: Name) -> Reply:
    if not (entry := memory.get(memory_id)):
        raise NotFoundError(memory_id)
    others = memory.history(memory_id)
    position = next((at for at, other in enumerate(others) if other.id == entry.superseded_by), len(others))
    versions = [*others[:position][-_PAGE:], entry, *others[position:][:_PAGE]]
    timeline = [
        _card(memory, version) | {"said_in": [shorten(text, 600) for text in memory.sources(version.id)[:3]]}
        for version in versions
    ]
    return _card(memory, entry, limits.TEXT) | {"timeline": timeline}


@tool("reads")
def review(memory: Memory) -> Reply:
    pairs = [
        {"older": _card(memory, older), "newer": _card(memory, newest)}
        for newest, *others in memory.duplicates()
        for older in others
    ]
    conflicts = [*memory.project.conflicts(), *memory.personal.conflicts()]
    return {"conflicts": [*map(replies.plain, conflicts)], "duplicates": pairs}


@tool("changes")
def merge(memory: Memory, memory_ids: Names[Name]) -> Reply:
    return _card(memory, memory.merge(memory_ids))


@tool("reads")
def ask(memory: Memory, query: Query) -> Reply:
    trial = memory.as_trial()
    decision = trial.resolve(query)
    candidates = [
        {
            "id": one.entry.id,
            "query": shorten(one.entry.query, 400),
            "response": shorten(one.entry.response, 600),
        }
        | {"score": one.semantic_score, "differences": one.differences}
        for one in decision.context or decision.near_misses
    ]
    facts = [*map(replies.plain, trial.personal.retrieve(query).memories)]
    shown = decision.model_dump(mode="json", include={"action", "reason", "scores", "warnings"})
    return shown | {"candidates": candidates, "facts": facts}


@tool("reads")
def tools(memory: Memory, offset: Count = 0) -> Reply:
    page = memory.browse(kind=MemoryKind.TOOL, state=MemoryState.ACTIVE, limit=20, offset=offset)
    listed = []
    for entry in page.memories:
        calls = memory.in_project(entry.project or "*").tools.calls(entry.query)
        times = [{"success": call.success, "seconds": call.time_cost} for call in calls]
        listed.append(_card(memory, entry, 4000) | {"calls": times})
    return {"memories": listed, "more": page.more}


@tool("reads")
def decisions(memory: Memory, offset: Count = 0) -> Reply:
    found = memory.decisions(_PAGE + 1, offset)
    listed = [
        one.model_dump(mode="json", exclude={"memory"}) | {"memory": one.memory and _card(memory, one.memory)}
        for one in found[:_PAGE]
    ]
    return {"memories": listed, "more": len(found) > _PAGE}


def _card(memory: Memory, entry: MemoryEntry, size: int = 400) -> Reply:
    card: Reply = entry.model_dump(mode="json", include=_ON_A_CARD)
    card |= {"query": shorten(entry.query, size), "response": shorten(entry.response, size)}
    card["because"] = entry.superseded_because
    if entry.kind is MemoryKind.TASK and (lesson := memory.tasks.get(entry.id)):
        card["lesson"] = lesson.model_dump(exclude={"id", "when_to_use", "content"})
    return card


_ACTIONS = (merge, manage.update_memory, manage.forget_memory, manage.report_outcome)
VIEWS = {view.name: view for view in (overview, memories, detail, review, ask, tools, decisions, *_ACTIONS)}
