"""The two tools of the one habit: recall before work, and record what lasts."""

from typing import Annotated

from wellkept.memory.facade import Memory
from wellkept.models.arguments import (
    Commands,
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
    tokens: TokenBudget | None = None,
    now: TimeLike | None = None,
) -> Reply:
    """Search project notes, facts about the user, past conversations, commits, lessons and answers, before
    a task that may have a history. A bare path gives what touched it.
    Verify one that has `check`; trust what one is `maybe_outdated_by`."""
    if not any((query, kinds, since, until, top_k, now)):
        return _briefing(memory, tokens)
    found = memory.recall(query, kinds=kinds, since=since, until=until, top_k=top_k, tokens=tokens, now=now)
    return replies.plain(found) | ({} if found.memories else {"message": "Nothing on record bears on this."})


def _briefing(memory: Memory, tokens: int | None) -> Reply:
    """A client with no hooks starts here. The contents would cost three times as much again as objects."""
    found = memory.agent().briefing(tokens) if tokens else memory.agent().briefing()
    found.memories = [one for one in found.memories if not one.truncated]
    return replies.plain(found)


@tool("adds", takes_project=True)
def record_project_memory(
    memory: Memory,
    content: Annotated[Texts, described("A note that stands alone, with exact values and the reason")],
    title: Annotated[Name | None, described("About eight words that name its subject")] = None,
    about: Annotated[Name | None, described("A subject with one value, such as 'release owner'")] = None,
    files: Annotated[Paths | None, described("Paths whose change should prompt a check")] = None,
    pinned: Annotated[bool | None, described("Open every conversation with it")] = None,
    replaces: Annotated[Names[Name] | None, described("Ids of the notes that this one outdates")] = None,
    at: TimeLike | None = None,
    conversation: Annotated[Name | None, described("Id of the past one that it comes from")] = None,
    avoid: Annotated[
        Commands | None, described("Beginnings of commands to stop, such as 'git add -A'")
    ] = None,
) -> Reply:
    """Call this when the user corrects you, states a rule or settles something about this repository.
    If the note outdates one in `similar`, record it again with `replaces`."""
    notes = memory.project.record(
        content,
        title=title,
        about=about,
        files=files,
        pinned=pinned,
        replaces=replaces,
        at=at,
        conversation=conversation,
        avoid=avoid,
    )
    reply = replies.recorded(notes)
    del reply["new_messages"]
    return reply
