"""ReMe's task, personal and tool flows. Each takes the memory of the request's workspace."""

import json
from typing import Any

from pydantic import ValidationError

from wellkept.integrations.reme import bodies
from wellkept.integrations.reme.bodies import Envelope
from wellkept.memory.facade import Memory
from wellkept.models import limits
from wellkept.models.arguments import explain
from wellkept.models.enums import MemoryKind
from wellkept.models.errors import InvalidInputError
from wellkept.models.records import ASSISTANT
from wellkept.models.tasks import Learnt
from wellkept.models.tool_calls import ToolCall

Objects = list[dict[str, Any]]


def summary_task_memory(memory: Memory, body: bodies.Summary) -> Envelope:
    """Learn lessons from scored runs."""
    learnt = [_learn(memory, run) for run in body.trajectories if run.messages]
    found = memory.reme.get([lesson.id for one in learnt for lesson in one.memories])
    warnings = list(dict.fromkeys(warning for one in learnt for warning in one.warnings))
    answer = json.dumps(found, ensure_ascii=False) if found else ""
    return _reply(answer, warnings, memory_list=found, **updated(0, len(found)))


def retrieve_task_memory(memory: Memory, body: bodies.Question) -> Envelope:
    """The lessons for a task, as numbered blocks."""
    found, warnings = _lessons(memory, body)
    blocks = (
        f"Memory {number} :\n When to use: {one['when_to_use']}\n Content: {_marked(one)}\n"
        for number, one in enumerate(found, 1)
    )
    return _reply("\n".join(blocks), warnings, memory_list=found)


def retrieve_task_memory_simple(memory: Memory, body: bodies.Question) -> Envelope:
    """The lessons for a task, as a list."""
    found, warnings = _lessons(memory, body)
    bullets = "".join(f"- {one['when_to_use']} {_marked(one)}\n" for one in found)
    answer = f"Previous Memory\n{bullets}\nThese are notes from earlier tasks. Use those that apply."
    return _reply(answer if found else "", warnings, memory_list=found)


def record_task_memory(memory: Memory, body: bodies.Usage) -> Envelope:
    """Count a use of each lesson, and whether it helped. The stored counts are used, not the client's."""
    ids = [str(one.get("memory_id") or "") for one in body.memory_dicts]
    if not all(ids):
        raise InvalidInputError(f"memory_dicts[{ids.index('')}]: has no memory_id.")
    entries = filter(None, map(memory.get, dict.fromkeys(one[: limits.NAME] for one in ids if one.strip())))
    known = [one.id for one in entries if one.kind is MemoryKind.TASK and one.workspace == memory.workspace]
    if ids and not known:
        raise InvalidInputError("memory_dicts: none of these lessons is in this workspace.")
    memory.report_outcome(known, body.update_utility)
    warnings = [f"No lesson has the id {one[:80]!r}." for one in ids if one not in known]
    found = memory.reme.get([one for one in ids if one in known])
    return _reply(
        "", warnings, memory_list=found, deleted_memory_ids=known, **updated(len(known), len(known))
    )


def delete_task_memory(memory: Memory, body: bodies.Pruning) -> Envelope:
    """Erase the lessons that are often used and seldom help."""
    require_workspace(body)
    ids = [lesson.id for lesson in memory.tasks.prune(max(1, body.freq_threshold), body.utility_threshold)]
    return _reply("", [], deleted_memory_ids=ids, **updated(len(ids), 0))


def summary_personal_memory(memory: Memory, body: bodies.Conversations) -> Envelope:
    """Draw facts from conversations."""
    said = [*(message for run in body.trajectories for message in run.messages), *body.messages]
    new = [
        m.model_copy(update={"name": m.name or body.user_name})
        for m in said
        if not m.metadata.get("memorized")
    ]
    if not new:
        return _reply("", [], memory_list=[], deleted_memory_ids=[], **updated(0, 0))
    result = memory.personal.record(messages=new)
    found = memory.reme.get([fact.id for fact in result.memories if not fact.superseded_by])
    retired = [fact.id for fact in result.superseded]
    counts = updated(len(retired), len(found))
    return _reply("", result.warnings, memory_list=found, deleted_memory_ids=retired, **counts)


def retrieve_personal_memory(memory: Memory, body: bodies.Question) -> Envelope:
    """What is known about the user that bears on the query."""
    recalled = memory.personal.retrieve(body.query, top_k=min(2 * body.top_k, limits.TOP_K))
    facts = {fact.id: fact for fact in recalled.memories if fact.speaker != ASSISTANT}
    found = memory.reme.get(list(facts)[: body.top_k], body.query)
    for one in found:
        fact = facts[one["memory_id"]]
        one["content"] = fact.content + (" (may be outdated)" if fact.maybe_outdated_by else "")
        if fact.kind is MemoryKind.MESSAGE:  # Its stored text may hold words that are out of date.
            one["when_to_use"] = one["metadata"]["keywords"] = one["metadata"]["source_message"] = (
                fact.content
            )
    answer = "\n".join(one["content"] for one in found)
    return _reply(answer, recalled.warnings, memory_list=found)


def add_tool_call_result(memory: Memory, body: bodies.CallResults) -> Envelope:
    """Log tool calls. Identical repeats and calls with no arguments count."""
    calls, problems = [], []
    for number, given in enumerate(body.tool_call_results):
        try:
            calls.append(ToolCall.model_validate(given))
        except ValidationError as error:
            problems.append(f"tool_call_results[{number}] was left out: {explain(error)}")
    if not calls:
        raise InvalidInputError(problems[0] if problems else "tool_call_results: is empty.")
    names = list(dict.fromkeys(call.tool_name for call in calls))
    known = [one.id for one in memory.tools.guidelines(names) if one.id]
    result = memory.tools.record(calls)
    return _reply(
        f"Processed {len(names)} tool(s): {len(known)} updated, {len(names) - len(known)} newly created",
        result.warnings + problems[:20],
        memory_list=memory.reme.get([one.id for one in memory.tools.guidelines(names) if one.id]),
        deleted_memory_ids=known,
        validation_stats={
            "total_input": len(body.tool_call_results),
            "valid": len(calls),
            "filtered": len(problems),
        },
        deduplication_stats={"total_new": len(calls), "deduplicated": 0, "added": len(calls)},
        **updated(len(known), len(names)),
    )


def summary_tool_memory(memory: Memory, body: bodies.ToolNames) -> Envelope:
    """The tools' guidelines, which are always current."""
    found, text = _guidelines(memory, body)
    answer = f"Processed {len(found)} tool(s): {len(found)} summarized, 0 skipped\n\n{text}"
    ids = [one["memory_id"] for one in found]
    return _reply(answer, [], memory_list=found, deleted_memory_ids=ids, **updated(len(ids), len(ids)))


def retrieve_tool_memory(memory: Memory, body: bodies.ToolNames) -> Envelope:
    """The tools' guidelines and recent calls."""
    found, text = _guidelines(memory, body)
    return _reply(f"Retrieved {len(found)} tool memory(ies):\n\n{text}", [], memory_list=found)


def updated(deleted: int, inserted: int) -> dict[str, Any]:
    return {"update_result": {"deleted_count": deleted, "inserted_count": inserted}}


def require_workspace(body: bodies.Body) -> None:
    if not body.workspace_id.strip():
        raise InvalidInputError("workspace_id: must not be blank when memories are deleted or replaced.")


def _reply(answer: str, warnings: list[str], **metadata: Any) -> Envelope:
    return Envelope(answer=answer, metadata=metadata | ({"warnings": warnings} if warnings else {}))


def _learn(memory: Memory, run: bodies.Trajectory) -> Learnt:
    task = str(run.metadata.get("query") or "").strip() or None
    texts = [message.text for message in run.messages if message.text.strip()]
    worded = len(texts) > 1 and all(len(text.split()) >= 4 for text in texts)
    if worded and all(m.role == "user" and isinstance(m.content, str) for m in run.messages):
        # ReMe's AgentScope class sends a lesson this way: the reasoning, then each point.
        lesson = {"when_to_use": task or texts[0], "content": "\n".join(texts[1:])}
        return memory.tasks.record(score=run.score, lessons=[lesson])
    return memory.tasks.record(run.messages, run.score, task=task)


def _lessons(memory: Memory, body: bodies.Question) -> tuple[Objects, list[str]]:
    if not body.query.strip():
        raise InvalidInputError("query: must not be blank.")
    advice = memory.tasks.retrieve(body.query, top_k=body.top_k)
    return memory.reme.get([lesson.id for lesson in advice.memories], body.query), advice.warnings


def _marked(lesson: dict[str, Any]) -> str:
    failed = lesson["metadata"]["outcome"] == "failure"
    return f"Warning: {lesson['content']}" if failed else str(lesson["content"])


def _guidelines(memory: Memory, body: bodies.ToolNames) -> tuple[Objects, str]:
    if not (names := [name for name in body.tool_names.split(",") if name.strip()]):
        raise InvalidInputError("tool_names: name at least one tool.")
    if not (found := memory.reme.get([one.id for one in memory.tools.guidelines(names) if one.id])):
        raise InvalidInputError("No matching tool memories found")
    return found, "\n\n---\n\n".join(f"Tool: {one['when_to_use']}\n{one['content']}" for one in found)
