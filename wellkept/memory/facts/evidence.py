"""The link between a fact and the messages that it was drawn from."""

import re
from collections.abc import Sequence

from wellkept.language.terms import query_terms
from wellkept.memory.core.identity import question_key
from wellkept.memory.core.workspace import Workspace
from wellkept.models.enums import MemoryKind
from wellkept.models.links import Relation
from wellkept.models.records import Record, fingerprint


def sentence_key(speaker: str | None, sentence: str) -> str:
    return fingerprint(speaker or "", question_key(sentence))


def without(text: str, quotes: Sequence[str]) -> str:
    """The text with an ellipsis for each quote; empty if no words are left."""
    for quote in quotes:
        text = re.sub(rf"{re.escape(quote)}(?!(?<=[a-z])[a-z])[.!]*", "…", text)
    return text if not quotes or re.search(r"\w", text) else ""


def text_without(message: Record, stale: Sequence[Record]) -> str:
    """The message without the words that these facts were drawn from."""
    quotes = [fact.targets(Relation.DRAWN_FROM).get(message.id) for fact in stale]
    return without(message.body, [quote for quote in quotes if quote])


def stated_in(space: Workspace, message: Record) -> list[Record]:
    """The facts that a message states, whether or not it was the first to."""
    if message.kind is not MemoryKind.MESSAGE:
        return []
    return space.store.find(space.beside(message, linked_to=(Relation.DRAWN_FROM, [message.id])))


def sources(space: Workspace, fact: Record) -> list[str]:
    quotes = fact.targets(Relation.DRAWN_FROM)
    kept = {message.id: message.body for message in space.store.find(space.beside(fact, ids=list(quotes)))}
    return [kept.get(message_id, quote) for message_id, quote in quotes.items()]


def first_stated_in(fact: Record, message: Record) -> bool:
    return (fact.thread, fact.position) == (message.thread, message.position)


def subject_terms(fact: str) -> list[str]:
    """Agents write "the user has…" for what was said as "I have…"."""
    return [term for term in query_terms(fact[:1000]) if term != "user"]
