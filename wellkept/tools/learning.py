"""The tools of task memory and tool memory."""

from wellkept.memory.facade import Memory
from wellkept.memory.text.chunks import shorten
from wellkept.models.arguments import Name, Names, Query, TopK
from wellkept.models.tasks import NewLessons
from wellkept.models.tool_calls import ToolCalls
from wellkept.tools import replies
from wellkept.tools.definition import Reply, tool


@tool("adds")
def record_task_trajectory(memory: Memory, lessons: NewLessons) -> Reply:
    """After a task, store what it taught you."""
    return replies.results(memory.tasks.record(lessons=lessons))


@tool("reads")
def retrieve_task_memory(memory: Memory, query: Query, top_k: TopK = 5) -> Reply:
    """Before a task, recall what worked and what failed in similar ones."""
    reply = replies.results(memory.tasks.retrieve(query, top_k=top_k))
    if len(reply["prompt_context"]) > replies.PAGE:
        reply |= {"prompt_context": shorten(reply["prompt_context"], replies.PAGE), "truncated": True}
    return reply


@tool("adds")
def record_tool_calls(memory: Memory, calls: ToolCalls) -> Reply:
    """Log how tool calls went, failures above all, so that their guidelines improve."""
    return replies.clip(replies.plain(memory.tools.record(calls)), replies.PAGE)


@tool("reads")
def tool_guidelines(memory: Memory, tool_names: Names[Name] | None = None) -> Reply:
    """Before using a tool, see its success rate, its cost, its known errors and what cured them."""
    return replies.fit(map(replies.plain, memory.tools.guidelines(tool_names)), "guidelines")
