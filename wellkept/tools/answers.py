"""The tools of answer memory, with agent-memory-sdk's names and reply keys."""

from typing import Annotated

from wellkept.language.chunks import shorten
from wellkept.memory.facade import Memory
from wellkept.models import prompts
from wellkept.models.arguments import (
    Metadata,
    Name,
    Query,
    Scopes,
    Share,
    Tags,
    Text,
    TopK,
    TtlLike,
    as_string,
)
from wellkept.models.decisions import MemoryDecision, RetrievalResult
from wellkept.models.entries import MemoryEntry
from wellkept.models.enums import MemoryAction, MemoryScope, MemoryType, Mode
from wellkept.tools import replies
from wellkept.tools.definition import Reply, described, tool

_INSTRUCTIONS = {
    MemoryAction.REPLAY: "Give `response` as the answer.",
    MemoryAction.RESTORE: "Work out a fresh answer. `context` may help, but mind the `differences`.",
    MemoryAction.VERIFY: "Check that `memory` still holds. Then call remember_memory with the right answer.",
    MemoryAction.NONE: "Memory has nothing on this. Answer from scratch.",
}
_IF_REWORDED = {
    MemoryAction.RESTORE: "Mind the `differences`. If an answer in `context` fits as it is, give it and call "
    "report_outcome (helpful, with this query) so that it replays. Otherwise work out a fresh one.",
    MemoryAction.VERIFY: "Judge by the `differences` whether `memory` answers this, and check that it still "
    "holds. Then call remember_memory with the right answer.",
}
_CONTEXT_CHARACTERS = 10_000


@tool("adds", takes_project=True)
def remember_memory(
    memory: Memory,
    query: Annotated[Query, described("The question, worded to stand alone")],
    response: Text,
    memory_type: MemoryType = MemoryType.CONVERSATION,
    scope: MemoryScope = MemoryScope.USER,
    tags: Tags | None = None,
    confidence: Annotated[Share, described("0 to 1")] = 1.0,
    requires_verification: Annotated[bool, described("Never replay it unchecked")] = False,
    ttl: Annotated[TtlLike | None, described("Lifetime, such as 12h or 30d")] = None,
    metadata_json: Annotated[Metadata | None, as_string] = None,
    replaces: Annotated[Name | None, described("Id of a memory that this supersedes")] = None,
) -> Reply:
    """Store an answer for reuse. Call it after solving something that may be asked again.
    A new answer to the same question supersedes the old one."""
    return replies.entry(
        memory.remember(
            query,
            response,
            type=memory_type,
            scope=scope,
            tags=tags,
            confidence=confidence,
            requires_verification=requires_verification,
            ttl=ttl,
            metadata=metadata_json,
            replaces=replaces,
        )
    )


@tool("reads", takes_project=True)
def resolve_memory(
    memory: Memory,
    query: Query,
    mode: Mode = Mode.AUTO,
    top_k: TopK = 3,
    scope: Scopes | None = None,
    enable_verify: bool = True,
    explain: bool = False,
) -> Reply:
    """Before answering, check whether the question was answered already. `action` is replay (the same
    question: reuse the answer), restore (a related one: see `differences`), verify (may be out of date) or
    none."""
    decision = memory.resolve(
        query, mode=mode, top_k=top_k, scope=scope, enable_verify=enable_verify, longest_replay=replies.PAGE
    )
    reply = decision_reply(decision)
    return reply | {"scores": decision.scores, "explanation": decision.explain()} if explain else reply


@tool("changes")
def consolidate_memories(memory: Memory, dry_run: bool = False) -> Reply:
    """When asked to tidy up, merge duplicate answers. To undo, set a merged one's state to active."""
    survivors = memory.consolidate(dry_run=dry_run)
    merged = replies.fit((replies.entry(survivor, 500) for survivor in survivors), "summaries")
    return {"consolidated_count": len(survivors), "dry_run": dry_run} | merged


def decision_reply(decision: MemoryDecision) -> Reply:
    instructions = _INSTRUCTIONS | _IF_REWORDED if decision.differences else _INSTRUCTIONS
    reply: Reply = {
        "action": decision.action.value,
        "confidence": round(decision.confidence, 4),
        "reason": decision.reason,
        "query": shorten(decision.query, replies.PREVIEW),
        "instruction": instructions[decision.action],
        "differences": decision.differences,
        "warnings": decision.warnings,
    }
    if entry := decision.memory:
        reply["memory_id"] = entry.id
    if entry and decision.action is MemoryAction.REPLAY:
        reply["response"] = entry.response
        reply["matched_query"] = shorten(entry.query, replies.PREVIEW)
        reply |= {"stored_at": entry.at.isoformat(), "times_reused": entry.access_count}
    elif entry:
        reply["memory"] = replies.entry(entry, _CONTEXT_CHARACTERS)
        reply["prompt_context"] = prompts.verify_context(decision, _CONTEXT_CHARACTERS)
        if isinstance(later := decision.context[0].outdated_by, MemoryEntry):
            reply["maybe_outdated_by"] = replies.entry(later, replies.PREVIEW)
        elif later:
            reply["maybe_outdated_by"] = replies.clip(replies.plain(later))
    elif decision.context:
        size = max(500, _CONTEXT_CHARACTERS // len(decision.context))
        reply |= replies.fit((_context(result, size) for result in decision.context), "context", replies.PAGE)
        shown = decision.model_copy(update={"context": decision.context[: len(reply["context"])]})
        reply["prompt_context"] = prompts.restore_context(shown, size)
    elif decision.near_misses:
        reply["near_misses"] = [
            {"score": round(result.final_score, 4), "prior_query": shorten(result.entry.query, 200)}
            for result in decision.near_misses
        ]
    return reply


def _context(result: RetrievalResult, size: int) -> Reply:
    entry = result.entry
    item: Reply = {
        "memory_id": entry.id,
        "score": round(result.final_score, 4),
        "type": entry.type.value,
        "prior_query": entry.query,
        "prior_response": prompts.excerpt(result, size),
        "tags": entry.tags,
        "differences": result.differences,
    }
    if result.caution:
        item["caution"] = result.caution
    if len(entry.response) > size:
        item["truncated"] = True
    return replies.clip(item, size)
