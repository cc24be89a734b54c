"""The link between a fact and the messages that it was drawn from.

A fact's `details["sources"]` maps each message's id to the words that it was drawn from.
"""

import re
from collections.abc import Collection, Sequence

from wellkept.language.terms import query_terms
from wellkept.memory.core.identity import question_key
from wellkept.memory.core.workspace import Workspace
from wellkept.models.enums import MemoryKind
from wellkept.models.records import LogEntry, LogFilter, Record, fingerprint


def sentence_key(speaker: str | None, sentence: str) -> str:
    return fingerprint(speaker or "", question_key(sentence))


def without(text: str, quotes: Sequence[str]) -> str:
    """The text with an ellipsis for each quote; empty if no words are left."""
    for quote in quotes:
        text = re.sub(rf"{re.escape(quote)}(?!(?<=[a-z])[a-z])[.!]*", "…", text)
    return text if not quotes or re.search(r"\w", text) else ""


def text_without(message: Record, stale: Sequence[Record]) -> str:
    """The message without the words that these facts were drawn from."""
    return without(
        message.body, [q for fact in stale if (q := fact.details.get("sources", {}).get(message.id))]
    )


def drawn_from(space: Workspace, messages: Sequence[Record]) -> list[Record]:
    """The facts that these messages were the first to state."""
    positions = [(m.thread, m.position) for m in messages if m.kind is MemoryKind.MESSAGE and m.thread]
    return (
        space.store.find(space.readable(kinds=[MemoryKind.PERSONAL], positions=positions))
        if positions
        else []
    )


def stated_in(space: Workspace, message: Record) -> list[Record]:
    """The facts that a message states, whether or not it was the first to."""
    repeated = message.details.get("repeats")
    return drawn_from(space, [message]) + (space.store.find(space.readable(ids=repeated)) if repeated else [])


def subject_terms(fact: str) -> list[str]:
    """Agents write "the user has…" for what was said as "I have…"."""
    return [term for term in query_terms(fact[:1000]) if term != "user"]


def erase_copies(space: Workspace, erased: Collection[Record]) -> list[str]:
    """After a delete, in its transaction: cut facts out of their messages, and keep only hashes.

    Returns warnings about other messages that seem to say the same.
    """
    hashes = [record.fingerprint for record in erased if record.kind is MemoryKind.MESSAGE]
    facts = [record for record in erased if record.kind is MemoryKind.PERSONAL]
    for fact in facts:
        sources: dict[str, str] = fact.details.get("sources", {})
        hashes += [sentence_key(fact.speaker, quote) for quote in sources.values() or [fact.body[:1000]]]
        for message in space.store.find(space.own(ids=list(sources))):
            message.body = without(message.body, [sources[message.id]])
            if message.body:
                space.save(message, index=True)
            else:
                space.store.delete(space.own(ids=[message.id]))
                hashes.append(message.fingerprint)
    space.store.append(LogEntry(workspace=space.name, log="forgotten", id=key) for key in hashes)
    space.store.trim_log(LogFilter(space.name, "unchecked", "", [fact.id for fact in facts]))
    echoes = {
        hit.id
        for fact in facts[:10]
        for hit in space.store.search(
            space.own(kinds=[MemoryKind.MESSAGE]), subject_terms(fact.body), None, 5
        )
        if hit.keyword >= 0.45
    }
    return (
        [f"These messages use much the same words, and were kept: {', '.join(sorted(echoes))}."]
        if echoes
        else []
    )
