"""The tools of task memory and tool memory."""

from typing import Annotated

from wellkept.language.chunks import shorten
from wellkept.memory.facade import Memory
from wellkept.models.arguments import Name, Names, Query, Share, TopK
from wellkept.models.messages import Messages, shown_with
from wellkept.models.tasks import NewLessons
from wellkept.models.tool_calls import ToolCalls
from wellkept.tools import replies
from wellkept.tools.definition import Reply, described, tool

_Run = Annotated[Messages | None, shown_with("tool_calls", "tool_call_id")]


@tool("adds", takes_project=True)
def record_task_trajectory(
    memory: Memory,
    task: Annotated[Query | None, described("What was to be done. Runs of one task are compared")] = None,
    messages: Annotated[
        _Run, described("The run with its tool calls, in OpenAI's or Anthropic's form")
    ] = None,
    score: Annotated[Share | None, described("0 failed, 0.6 partial, 1 succeeded")] = None,
    lessons: NewLessons | None = None,
) -> Reply:
    """After a task, learn from it: give the run with its score, your own lessons, or both."""
    return replies.results(memory.tasks.record(messages, score, task=task, lessons=lessons))


@tool("destroys")
def prune_task_memory(
    memory: Memory, min_uses: int = 5, min_utility: Share = 0.5, dry_run: bool = False
) -> Reply:
    """When asked to tidy up, erase the lessons that were often used and seldom of help."""
    pruned = memory.tasks.prune(min_uses, min_utility, dry_run=dry_run)
    listed = replies.fit(replies.clip(replies.plain(lesson), 500) for lesson in pruned)
    return {"pruned_count": len(pruned), "dry_run": dry_run} | listed


@tool("reads", takes_project=True)
def retrieve_task_memory(
    memory: Memory,
    query: Query | None = None,
    messages: Annotated[Messages | None, shown_with(), described("Or the conversation so far")] = None,
    top_k: TopK = 5,
) -> Reply:
    """Before a task, recall what worked and what failed in similar ones."""
    reply = replies.results(memory.tasks.retrieve(query, messages=messages, top_k=top_k))
    if len(reply["prompt_context"]) > replies.PAGE:
        reply |= {"prompt_context": shorten(reply["prompt_context"], replies.PAGE), "truncated": True}
    return reply


@tool("adds", takes_project=True)
def record_tool_calls(memory: Memory, calls: ToolCalls) -> Reply:
    """After using tools where no hook logs them, log how the calls went."""
    return replies.clip(replies.plain(memory.tools.record(calls)), replies.PAGE)


@tool("reads", takes_project=True)
def tool_guidelines(memory: Memory, tool_names: Names[Name] | None = None) -> Reply:
    """Before using a tool, see its success rate, its cost, its known errors and what cured them."""
    return replies.fit(map(replies.plain, memory.tools.guidelines(tool_names)), "guidelines")
