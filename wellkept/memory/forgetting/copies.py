"""Cutting an erased fact or message out of the other records that repeat its words."""

from collections.abc import Collection

from wellkept.language.chunks import sentences
from wellkept.language.terms import terms
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.evidence import sentence_key, subject_terms, without
from wellkept.models.enums import FACT_KINDS, MemoryKind
from wellkept.models.links import Relation
from wellkept.models.records import ASSISTANT, LogEntry, LogFilter, Record, fingerprint

_MOST_LOOKED_UP = 10
_MUCH_THE_SAME = 0.45  # Of a fact's keywords.


def keep_hashes(space: Workspace, erased: Collection[Record]) -> None:
    """So that what is sent again stays out."""
    hashes = [record.fingerprint for record in erased if record.kind is MemoryKind.MESSAGE]
    for fact in (record for record in erased if record.kind in FACT_KINDS):
        quotes = fact.targets(Relation.DRAWN_FROM).values() or [fact.body[:1000]]
        hashes += [sentence_key(fact.speaker, quote) for quote in quotes]
    space.store.append(LogEntry(workspace=space.name, log="forgotten", id=key) for key in hashes)
    space.store.trim_log(LogFilter(space.name, "unchecked", ids=[record.id for record in erased]))


def erase_copies(space: Workspace, erased: Collection[Record]) -> list[str]:
    """After a delete, in its transaction. Returns warnings about other messages that seem to say the same."""
    facts = [record for record in erased if record.kind in FACT_KINDS]
    for fact in facts:
        quotes = fact.targets(Relation.DRAWN_FROM)
        for message in space.store.find(space.own(ids=list(quotes))):
            _cut_from_message(space, message, quotes[message.id])
    for message in (record for record in erased if record.kind is MemoryKind.MESSAGE):
        _cut_from_digest(space, message, message.body)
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


def _cut_from_message(space: Workspace, message: Record, quote: str) -> None:
    """And from the other facts' quotations of it, and from what the assistant replied."""
    for other in space.store.find(space.own(linked_to=(Relation.DRAWN_FROM, [message.id]))):
        if quote in (own := other.targets(Relation.DRAWN_FROM)[message.id]):
            other.link(Relation.DRAWN_FROM, message.id, without(own, [quote]) or other.body)
            space.store.save(other)
    rest = without(message.body, [quote])
    _cut_from_digest(space, message, quote)
    _rewrite(space, message, rest)
    telling = set(terms(quote)) - set(terms(rest))
    following = space.own(
        kinds=[MemoryKind.MESSAGE], positions=[(message.thread or "", (message.position or 0) + 1)]
    )
    for reply in space.store.find(following):
        if reply.speaker == ASSISTANT and (
            echoes := [one for one in sentences(reply.body) if telling & set(terms(one))]
        ):
            _cut_from_digest(space, reply, " ".join(echoes))
            _rewrite(space, reply, without(reply.body, echoes))


def _cut_from_digest(space: Workspace, message: Record, text: str) -> None:
    """A digest holds parts of requests and of the last reply. One that shares a sentence's words goes."""
    if not (session := message.details.session_id):
        return
    said = [
        words for sentence in sentences(text) if (words := set(terms(sentence[:100]))) and len(words) > 1
    ] or [set(terms(text))]
    for digest in space.store.find(space.own(ids=[fingerprint("digest", session)])):
        if not (kept := digest.said.digest):
            continue
        parts = [set(terms(part)) for part in [*kept.asked, kept.last_reply]]
        if any(2 * len(words & part) > len(words) for words in said for part in parts):
            space.store.delete(space.own(ids=[digest.id]))


def _rewrite(space: Workspace, message: Record, text: str) -> None:
    message.body = text
    if text:
        space.save(message, index=True)
    else:
        space.store.delete(space.own(ids=[message.id]))
        space.store.append([LogEntry(workspace=space.name, log="forgotten", id=message.fingerprint)])
