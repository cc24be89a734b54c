"""Answer memory, with agent-memory-sdk's methods."""

from typing import Annotated

from pydantic import Field

from wellkept.memory.answers.consolidate import consolidate
from wellkept.memory.answers.decide import Decider
from wellkept.memory.answers.remember import remember
from wellkept.memory.facade.threads import in_thread
from wellkept.memory.facade.views import Views
from wellkept.models import clock, limits, prompts
from wellkept.models.arguments import (
    Count,
    Metadata,
    Name,
    Query,
    ScopeLike,
    Scopes,
    Share,
    Tags,
    Text,
    TopK,
    TtlLike,
    TypeLike,
    checked,
    read_as,
)
from wellkept.models.decisions import MemoryDecision
from wellkept.models.entries import MemoryEntry
from wellkept.models.enums import MemoryKind, MemoryScope, MemoryType, Mode


class Answers(Views):
    _decider: Decider

    @checked
    def remember(
        self,
        query: Query,
        response: Text,
        *,
        content: Annotated[str, Field(max_length=limits.TEXT)] | None = None,
        type: TypeLike = MemoryType.CONVERSATION,
        scope: ScopeLike = MemoryScope.USER,
        metadata: Metadata | None = None,
        tags: Tags | None = None,
        confidence: Share = 1.0,
        requires_verification: bool = False,
        ttl: TtlLike | None = None,
        replaces: Name | None = None,
    ) -> MemoryEntry:
        """Store an answer. It supersedes `replaces`, and any answer to the same text in the same scope.

        An answer with the scope `project` is replayed only in its project. An exact repeat is stored once.
        Credentials are masked, and the entry's `warnings` say so.
        """
        space = self._space
        masker = space.masker()
        record = space.new(
            kind=MemoryKind.ANSWER,
            at=space.present(),
            cue=masker.text(query).strip(),
            body=masker.answer(query, response),
            type=type,
            scope=scope,
            tags=list(dict.fromkeys(masker.json(tags or []))),
            confidence=confidence,
            expires_at=None if ttl is None else clock.now() + clock.parse_ttl(ttl),
            metadata=masker.json(metadata or {}),
        )
        if content and content != response:
            record.details.content = masker.text(content)
        record.details.requires_verification = requires_verification
        return MemoryEntry.of(remember(space, record, replaces), masker.warnings)

    @checked
    def resolve(
        self,
        query: Query,
        *,
        mode: Annotated[Mode | str, read_as(Mode)] = Mode.AUTO,
        top_k: TopK = 3,
        scope: Scopes | None = None,
        enable_verify: bool = True,
        longest_replay: Count | None = None,
    ) -> MemoryDecision:
        """Decide whether to replay a stored answer, restore it as context, verify it, or use none.

        An answer of more than `longest_replay` characters is restored instead of replayed.
        """
        space, scopes = self._space, [MemoryScope(one) for one in scope or ()]

        return self._decider.resolve(space, query, Mode(mode), top_k, scopes, enable_verify, longest_replay)

    @checked
    def consolidate(self, similarity_threshold: Share = 0.95, *, dry_run: bool = False) -> list[MemoryEntry]:
        """Merge answers whose responses are equal, where one would replay for the other's question.

        Returns each group's survivor. The others, in its `metadata["consolidated_from"]`, are superseded.
        `similarity_threshold` is agent-memory-sdk's, and has no effect: similarity proves no duplicate.
        """
        return [MemoryEntry.of(record) for record in consolidate(self._base, dry_run)]

    def format_restore_context(self, decision: MemoryDecision) -> str:
        """Markdown for a prompt; empty if the decision has no context."""
        return prompts.restore_context(decision)

    def format_verify_context(self, decision: MemoryDecision) -> str:
        """Markdown for a prompt; empty unless the action is verify."""
        return prompts.verify_context(decision)

    aremember = in_thread(remember)
    aresolve = in_thread(resolve)
    aconsolidate = in_thread(consolidate)
