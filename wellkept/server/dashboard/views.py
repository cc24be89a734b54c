"""What the dashboard reads. Its actions are the ordinary tools."""

from dataclasses import replace
from itertools import islice

from wellkept.language.chunks import shorten
from wellkept.memory.answers import journal
from wellkept.memory.answers.consolidate import duplicates
from wellkept.memory.core import history
from wellkept.memory.core.workspace import Workspace, is_relevant
from wellkept.memory.facade import Memory
from wellkept.models import limits
from wellkept.models.arguments import Count, Name, Query
from wellkept.models.enums import MemoryKind, MemoryState
from wellkept.models.errors import NotFoundError
from wellkept.models.records import ACTIVE, Record
from wellkept.models.tasks import Lesson
from wellkept.tools import manage, replies
from wellkept.tools.definition import Reply, tool

_PAGE, _MOST_FOUND = 50, 200
_NOT_MESSAGES = [kind for kind in MemoryKind if kind is not MemoryKind.MESSAGE]


@tool("reads")
def overview(memory: Memory) -> Reply:
    status = memory.status()
    return {
        "workspace": memory.workspace,
        "workspaces": sorted({memory.workspace, *memory._workspaces()}),
        "counts": status.counts,
        "warnings": status.warnings,
        "read_only": bool(memory._space.read_only),
        "logs_decisions": bool(memory._space.engine.settings.decision_log),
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
    space, warnings = memory._space, list[str]()
    where = space.own(
        kinds=[kind] if kind else _NOT_MESSAGES, states=state and [state], tags=[tag] if tag else ()
    )
    if query:
        hits = [hit for hit in space.search(query, where, _MOST_FOUND, warnings) if is_relevant(hit, 0.25)]
        found = [record for _, record in space.load(hits[offset : offset + _PAGE + 1])]
    else:
        found = space.store.find(where, _PAGE + 1, offset)
    return {"memories": [*map(_card, found[:_PAGE])], "more": len(found) > _PAGE, "warnings": warnings}


@tool("reads")
def detail(memory: Memory, memory_id: Name) -> Reply:
    space = memory._space
    if not (record := space.get(memory_id)):
        raise NotFoundError(memory_id)
    versions = [
        *reversed(history.predecessors(space, record)[:50]),
        record,
        *history.successors(space, record)[:50],
    ]
    timeline = [_card(version) | {"said_in": _sources(space, version)} for version in versions]
    return _card(record, limits.TEXT) | {"timeline": timeline}


@tool("reads")
def review(memory: Memory) -> Reply:
    pairs = [
        {"older": _card(older), "newer": _card(group[0])}
        for group in islice(duplicates(memory._space, 0.95, among=500), 10)
        for older in group[1:]
    ]
    return {"conflicts": [*map(replies.plain, memory.personal.conflicts())], "duplicates": pairs}


@tool("reads")
def ask(memory: Memory, query: Query) -> Reply:
    trial = memory.in_workspace(memory.workspace)
    trial._space = replace(trial._space, read_only="a trial is neither counted nor logged")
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
    space = memory._space
    found = space.store.find(space.own(kinds=[MemoryKind.TOOL], states=ACTIVE), 21, offset)
    listed = [
        _card(record, 4000)
        | {"calls": [{"success": c.success, "seconds": c.time_cost} for c in memory.tools.calls(record.cue)]}
        for record in found[:20]
    ]
    return {"memories": listed, "more": len(found) > 20}


@tool("reads")
def decisions(memory: Memory, offset: Count = 0) -> Reply:
    space = memory._space
    entries = space.store.read_log(journal.log_of(space), _PAGE + 1, offset)[::-1]
    firsts = {entry.id: next(iter(entry.data.get("matched", ())), "") for entry in entries[:_PAGE]}
    named = {record.id: record for record in space.store.find(space.readable(ids=list(firsts.values())))}
    listed = [
        {"id": entry.id, "at": entry.at.isoformat(), "query": entry.text, **entry.data}
        | {"memory": record and _card(record), "wrong": bool(record and journal.was_reported(entry, record))}
        for entry in entries[:_PAGE]
        for record in [named.get(firsts[entry.id])]
    ]
    return {"memories": listed, "more": len(entries) > _PAGE}


def _card(record: Record, size: int = 400) -> Reply:
    card: Reply = record.model_dump(
        mode="json", include={"id", "kind", "tags", "at", "valid_until", "speaker", "author", "confidence"}
    )
    card |= {"query": shorten(record.cue, size), "response": shorten(record.body, size)}
    card |= {"state": record.current_state.value, "because": record.details.get("superseded_because")}
    if record.kind is MemoryKind.TASK:
        card["lesson"] = Lesson.of(record).model_dump(exclude={"id", "when_to_use", "content"})
    return card


def _sources(space: Workspace, record: Record) -> list[str]:
    """The messages that it was drawn from, or its own words where those were not kept."""
    quotes = dict(islice(record.details.get("sources", {}).items(), 3))
    kept = {message.id: message.body for message in space.store.find(space.readable(ids=list(quotes)))}
    return [shorten(kept.get(key, quote), 600) for key, quote in quotes.items()]


_ACTIONS = (manage.update_memory, manage.forget_memory, manage.report_outcome)
VIEWS = {view.name: view for view in (overview, memories, detail, review, ask, tools, decisions, *_ACTIONS)}
