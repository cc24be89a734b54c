"""What an LLM adds to tool memory: a verdict on each result, and advice in plain words."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field

from wellkept.language.arguments import Generaliser, as_text
from wellkept.language.chunks import shorten
from wellkept.memory.core.assist import Assistant, require_grounded
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.tool_use.guideline import write_guideline
from wellkept.memory.tool_use.log import KEPT_CALLS, read_calls
from wellkept.models.tool_calls import ToolCall

_MOST_TOOLS, _MOST_CALLS, _MOST_WORDS = 5, 20, 70
_PROMPT = """You review how an AI agent's calls to one tool went. `summary` covers the tool's whole history,
and `calls` are the latest. List in `useless` the numbers of the calls whose output was empty, off the
point, or an error in disguise. In `advice`, tell the agent in at most 60 words how to call the tool well.
Say only what the calls show, and leave out counts, ids and names."""


class Review(BaseModel):
    useless: list[int]
    advice: Annotated[str, Field(max_length=700)]


def review(assistant: Assistant, space: Workspace, calls: Sequence[ToolCall]) -> dict[str, str]:
    """Marks the calls as useful or not, and returns advice for each of the first few tools."""
    names = list(dict.fromkeys(call.tool_name for call in calls)) if assistant.available else []
    return {
        name: _review(
            assistant,
            read_calls(space, name, space.named_project),
            [call for call in calls if call.tool_name == name],
        )
        for name in names[:_MOST_TOOLS]
    }


def _review(assistant: Assistant, earlier: list[ToolCall], new: list[ToolCall]) -> str:
    latest = new[-_MOST_CALLS:]
    data = {
        "summary": write_guideline(new[0].tool_name, (earlier + new)[-KEPT_CALLS:]),
        "calls": [
            {
                "number": number,
                "input": shorten(as_text(call.input), 400),
                "output": shorten(as_text(call.output), 400),
                "success": call.success,
            }
            for number, call in enumerate(latest)
        ],
    }

    def check(reply: Review) -> None:
        if len(reply.advice.split()) > _MOST_WORDS or not set(reply.useless) <= set(range(len(latest))):
            raise ValueError("its advice was too long, or it named a call that does not exist")
        require_grounded(reply.advice, as_text(data))

    if not (reply := assistant.ask("review tool calls", _PROMPT, data, Review, check)):
        return ""
    for number, call in enumerate(latest):
        call.useful = number not in reply.useless
    return " ".join(Generaliser(call.input for call in latest).text(reply.advice).split())
