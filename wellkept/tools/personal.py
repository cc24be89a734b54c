"""The tools of personal memory."""

from typing import Annotated

from wellkept.memory.facade import Memory
from wellkept.models.arguments import Query, Texts, TimeLike, TopK
from wellkept.tools import replies
from wellkept.tools.definition import Reply, about, tool


@tool("adds")
def record_personal_memory(
    memory: Memory,
    content: Annotated[Texts, about("Facts, one short sentence each")],
    at: Annotated[TimeLike | None, about("When it was said, in ISO form. Default: now")] = None,
) -> Reply:
    """Store lasting facts about the user: preferences, circumstances, changes."""
    return replies.results(memory.personal.record(content, at=at))


@tool("reads")
def retrieve_personal_memory(memory: Memory, query: Query, top_k: TopK = 5) -> Reply:
    """Recall dated facts about the user. Call it before advice or choices that may depend on them."""
    return replies.results(memory.personal.retrieve(query, top_k=top_k))
