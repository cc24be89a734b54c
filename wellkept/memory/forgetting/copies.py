"""Cutting an erased fact out of the messages that stated it."""

from collections.abc import Collection

from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.evidence import sentence_key, subject_terms, without
from wellkept.models.enums import FACT_KINDS, MemoryKind
from wellkept.models.links import Relation
from wellkept.models.records import LogEntry, LogFilter, Record

_MOST_LOOKED_UP = 10
_MUCH_THE_SAME = 0.45  # Of a fact's keywords.


def erase_copies(space: Workspace, erased: Collection[Record]) -> list[str]:
    """After a delete, in its transaction. Only hashes are kept, so that what is sent again stays out.

    Returns warnings about other messages that seem to say the same.
    """
    hashes = [record.fingerprint for record in erased if record.kind is MemoryKind.MESSAGE]
    facts = [record for record in erased if record.kind in FACT_KINDS]
    for fact in facts:
        quotes = fact.targets(Relation.DRAWN_FROM)
        hashes += [sentence_key(fact.speaker, quote) for quote in quotes.values() or [fact.body[:1000]]]
        for message in space.store.find(space.own(ids=list(quotes))):
            message.body = without(message.body, [quotes[message.id]])
            if message.body:
                space.save(message, index=True)
            else:
                space.store.delete(space.own(ids=[message.id]))
                hashes.append(message.fingerprint)
    space.store.append(LogEntry(workspace=space.name, log="forgotten", id=key) for key in hashes)
    space.store.trim_log(LogFilter(space.name, "unchecked", ids=[record.id for record in erased]))
    messages = space.own(kinds=[MemoryKind.MESSAGE])
    echoes = {
        hit.id
        for fact in facts[:_MOST_LOOKED_UP]
        for hit in space.store.search(messages, subject_terms(fact.body), None, 5)
        if hit.keyword >= _MUCH_THE_SAME
    }
    if not echoes:
        return []
    return [f"These messages use much the same words, and were kept: {', '.join(sorted(echoes))}."]
