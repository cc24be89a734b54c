"""The two tools of the one habit: recall before work, and record what lasts."""

from typing import Annotated

from wellkept.memory.facade import Memory
from wellkept.models.arguments import (
    Kinds,
    Name,
    Names,
    Paths,
    Query,
    Texts,
    TimeLike,
    TokenBudget,
    TopK,
    When,
)
from wellkept.tools import replies
from wellkept.tools.definition import Reply, described, tool


@tool("reads", takes_project=True)
def recall_memory(
    memory: Memory,
    query: Annotated[Query | None, described("The task, question or error. Omit it for a briefing")] = None,
    kinds: Kinds | None = None,
    since: Annotated[When | None, described("A date, or words such as '3 days ago'")] = None,
    until: When | None = None,
    top_k: TopK | None = None,
    tokens: TokenBudget = 800,
    now: TimeLike | None = None,
) -> Reply:
    """Call this before any task. It gives what matters from project notes, facts about the user, past
    conversations, lessons and answers. Verify one that has `check`; trust what one is `maybe_outdated_by`."""
    found = memory.recall(query, kinds=kinds, since=since, until=until, top_k=top_k, tokens=tokens, now=now)
    return replies.plain(found)


@tool("adds", takes_project=True)
def record_project_memory(
    memory: Memory,
    content: Annotated[Texts, described("Notes that each stand alone: 'We use pnpm, not npm.'")],
    about: Annotated[Name | None, described("A subject with one value, such as 'release owner'")] = None,
    files: Annotated[Paths | None, described("Paths whose change should prompt a check")] = None,
    pinned: Annotated[bool | None, described("Open every conversation with it")] = None,
    replaces: Annotated[Names[Name] | None, described("Ids of the notes that this one outdates")] = None,
    at: TimeLike | None = None,
) -> Reply:
    """Store what lasts about this repository: conventions, decisions, gotchas, commands, owners. Recording
    a note again confirms it. Settle any `conflicts` with update_memory."""
    notes = memory.project.record(content, about=about, files=files, pinned=pinned, replaces=replaces, at=at)
    reply = replies.recorded(notes)
    del reply["new_messages"]
    return reply
