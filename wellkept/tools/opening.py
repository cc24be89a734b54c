"""get_memory: one memory, several, or a whole conversation."""

from typing import Annotated

from wellkept.language.chunks import shorten
from wellkept.memory.facade import Memory
from wellkept.models import limits
from wellkept.models.arguments import Count, Query
from wellkept.models.entries import MemoryEntry
from wellkept.models.enums import MemoryKind, MemoryState, MemoryType
from wellkept.models.errors import InvalidInputError, NotFoundError
from wellkept.models.records import digest_id, short_id
from wellkept.tools import replies
from wellkept.tools.definition import Reply, described, tool

_MOST_IDS, _MOST_VERSIONS = 50, 20


@tool("reads")
def get_memory(
    memory: Memory, memory_id: Annotated[Query, described("Or several, with commas")], offset: Count = 0
) -> Reply:
    """When a listed note, commit or conversation bears on your task, open it whole, from `offset`."""
    is_one = "," not in memory_id or (len(memory_id) <= limits.NAME and memory.get(memory_id))
    ids = [memory_id] if is_one else list(dict.fromkeys(filter(None, map(str.strip, memory_id.split(",")))))
    if not 0 < len(ids) <= _MOST_IDS or (offset and not is_one):
        raise InvalidInputError(f"memory_id: give 1 to {_MOST_IDS} ids, and only one with `offset`.")
    found = {given: memory.get(given) for given in ids}
    entries = [entry for entry in found.values() if entry]
    if is_one and not entries:
        return {"error": str(NotFoundError(memory_id))}
    if is_one:
        reply = _one(memory, entries[0], offset)
    else:
        share = replies.BUDGET // max(1, sum(map(_is_a_conversation, entries)))
        reply = replies.fit((_among_others(memory, one, share) for one in entries), budget=2 * replies.BUDGET)
        if missing := [given for given, entry in found.items() if not entry]:
            reply["not_found"] = missing
    if not offset:
        memory.agent().opened([entry.id for entry in entries])
    return reply


def _one(memory: Memory, entry: MemoryEntry, offset: int) -> Reply:
    if _is_a_conversation(entry):
        reply = entry.to_dict() | _commits(memory, entry) | _messages(memory, entry, offset, replies.BUDGET)
    else:
        reply = _page(entry, offset) | _cautions(memory, entry)
        if around := memory.browsing.around(entry.id):
            reply["around"] = [
                {"id": one.id, "speaker": one.speaker or "user", "at": one.at.isoformat()}
                | {"content": shorten(one.response, 600)}
                for one in around
            ]
    versions = memory.history(entry.id)
    reply["history"] = [
        {
            "id": old.id,
            "state": old.state.value,
            "at": old.at.isoformat(),
            "response": shorten(old.response, 300),
        }
        for old in versions[-_MOST_VERSIONS:]
    ]
    if len(versions) > _MOST_VERSIONS:
        reply["history_omitted"] = len(versions) - _MOST_VERSIONS
    return reply


def _among_others(memory: Memory, entry: MemoryEntry, room: int) -> Reply:
    reply: Reply = {"id": entry.id, "kind": entry.kind.value, "at": entry.at.isoformat(timespec="seconds")}
    optional = {"title": entry.title, "query": entry.query, "about": entry.about, "commit": entry.commit}
    if entry.state is not MemoryState.ACTIVE:
        optional |= {"state": entry.state.value, "superseded_by": entry.superseded_by}
    reply |= {name: value for name, value in optional.items() if value}
    if _is_a_conversation(entry):
        return reply | _commits(memory, entry) | _messages(memory, entry, 0, room)
    return replies.clip(reply | {"response": entry.response}, replies.PAGE) | _cautions(memory, entry)


def _page(entry: MemoryEntry, offset: int) -> Reply:
    metadata, end = replies.dumps(entry.metadata), offset + replies.PAGE
    length = max(len(entry.response), len(entry.content), len(entry.query), len(metadata))
    if offset >= length:
        raise InvalidInputError(f"offset: the text has only {length} characters.")
    reply = replies.clip(entry.to_dict(), replies.PAGE)
    reply |= {"response": entry.response[offset:end], "content": entry.content[offset:end]}
    if len(entry.query) > replies.PAGE:
        reply["query"] = entry.query[offset:end]
    if len(metadata) > replies.PAGE:
        reply["metadata_json"] = metadata[offset:end]
    if end < length:
        reply |= {"truncated": True, "next_offset": end, "length": length}
    return reply


def _messages(memory: Memory, entry: MemoryEntry, offset: int, room: int) -> Reply:
    """A page holds whole messages, and at least one. Here `offset` counts messages."""
    shown: list[Reply] = []
    more = True
    while more:
        page = memory.browsing.conversation(entry.id, limit=limits.TOP_K, offset=offset)
        if offset and not page.memories and not shown:
            raise InvalidInputError("offset: the conversation has no messages from there on.")
        for message in page.memories:
            if message.state is MemoryState.ACTIVE:  # Else the user took it back.
                item = {"speaker": message.speaker or "user", "content": message.response}
                if (room := room - len(replies.dumps(item))) < 0 and shown:
                    return {"messages": shown, "truncated": True, "next_offset": offset}
                shown.append(item)
            offset += 1
        more = page.more
    return {"messages": shown}


def _commits(memory: Memory, conversation: MemoryEntry) -> Reply:
    made = memory.browsing.made_with(conversation.id)
    return (
        {"commits": [{"id": short_id(one.id), "commit": one.commit, "title": one.title} for one in made]}
        if made
        else {}
    )


def _cautions(memory: Memory, entry: MemoryEntry) -> Reply:
    """Why it may not hold, and the conversation that it came from."""
    fact = memory.project.get(entry.id)
    makers = memory.browsing.made_with(entry.id) if entry.commit else []
    session_id = makers[0].session_id if makers else entry.session_id
    found = {
        "check": fact and fact.check,
        "maybe_outdated_by": fact and fact.maybe_outdated_by,
        "conversation_id": session_id and short_id(digest_id(session_id)),
    }
    return {name: value for name, value in found.items() if value}


def _is_a_conversation(entry: MemoryEntry) -> bool:
    return entry.kind is MemoryKind.MESSAGE and entry.type is MemoryType.SUMMARY
