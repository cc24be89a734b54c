"""Reading by relevance, across all kinds. Each method is a thin caller of the recall pipeline."""

from datetime import datetime

from wellkept.memory.conversations.reading import read_before_a_read
from wellkept.memory.conversations.suggestions import offer
from wellkept.memory.facade.threads import in_thread
from wellkept.memory.facade.views import Views
from wellkept.memory.recall import budget, pipeline
from wellkept.memory.recall import query as reading
from wellkept.memory.recall.briefing import briefing
from wellkept.memory.recall.everything import ASKED, UNASKED, everything
from wellkept.memory.recall.intent import Intent
from wellkept.memory.recall.matches import Matches
from wellkept.models import clock
from wellkept.models.arguments import (
    Kinds,
    Name,
    Query,
    Tags,
    TimeLike,
    TokenBudget,
    TopK,
    When,
    checked,
)
from wellkept.models.entries import Found, SearchResults
from wellkept.models.enums import MemoryKind
from wellkept.models.recollection import Recollection

_IN_A_BRIEFING, _UNASKED = 20, 6  # How many memories at most.


class Reading(Views):
    @checked
    def recall(
        self,
        query: Query | None = None,
        *,
        kinds: Kinds | None = None,
        since: When | None = None,
        until: When | None = None,
        top_k: TopK | None = None,
        tokens: TokenBudget = 800,
        now: TimeLike | None = None,
    ) -> Recollection:
        """What matters for a task or a question, of every kind, ranked together. Nothing if nothing does.

        Args:
            query: Without one, the result is a briefing for the start of a conversation.
            kinds: Only these.
            since: A time, a date, or words such as "3 days ago" or "last week".
            until: The same. A date or a stretch counts up to its end.
            top_k: At most so many results. The default is 8, or 20 beside the pinned ones in a briefing.
            tokens: The most that `prompt_context` may take, at 3.5 bytes a token.
            now: What "last week" counts from.
        """
        asked = self._query(query or "", top_k or (8 if query else _IN_A_BRIEFING), since, until, now)
        chosen = [MemoryKind(kind) for kind in kinds or MemoryKind]
        read_before_a_read(asked.space)
        found, opening = (everything(asked, chosen, ASKED), []) if query else ([], briefing(asked, chosen))
        result = budget.fit(asked.space, found, opening, tokens)
        result.warnings = list(dict.fromkeys(asked.warnings))
        return result

    @checked
    def context(
        self,
        prompt: Query | None = None,
        *,
        tokens: TokenBudget = 600,
        with_briefing: bool = True,
        session_id: Name | None = None,
    ) -> str:
        """Notes to put before a prompt: the briefing, and what bears on the prompt. Empty if there are none.

        Nobody asked for these, so they must be closer than those of `recall`. With the client's
        `session_id`, a briefing has that conversation's own digest, and a prompt brings up its suggestions.
        """
        trial, kinds = self.as_trial(), list(MemoryKind)
        asked = trial._query(prompt or "", _UNASKED)
        found = everything(asked, kinds, UNASKED) if prompt else []
        opening = briefing(trial._query("", _IN_A_BRIEFING), kinds, session_id) if with_briefing else []
        if prompt and session_id:  # What was said in this conversation is in the prompt already.
            found = [
                one
                for one in found
                if one.record.kind is not MemoryKind.MESSAGE or one.record.details.session_id != session_id
            ]
        notes = budget.fit(asked.space, found, opening, tokens).prompt_context
        offers = (
            offer(self._base, session_id)
            if prompt and session_id and asked.intent is not Intent.NOTHING
            else ""
        )
        return "\n\n".join(filter(None, [notes, offers]))

    @checked
    def search(
        self,
        query: Query,
        *,
        kinds: Kinds | None = None,
        tags: Tags | None = None,
        since: When | None = None,
        until: When | None = None,
        top_k: TopK = 10,
    ) -> SearchResults:
        """Active memories by meaning and keywords. A result has all of `tags`. Strangers are left out."""
        asked = self._query(query, top_k, since, until)
        asked.tags = tags or ()
        found = [
            Found(
                **{
                    name: getattr(one.record, name)
                    for name in ("id", "kind", "workspace", "tags", "at", "project")
                },
                query=one.record.cue,
                content=one.text,
                is_excerpt=one.is_excerpt,
                score=round(one.hit.score if one.hit else 0, 4),
            )
            for one in pipeline.run(asked, [Matches([MemoryKind(kind) for kind in kinds or ()] or None)])
        ]
        return SearchResults(memories=found, warnings=asked.warnings)

    arecall = in_thread(recall)
    asearch = in_thread(search)

    def _query(
        self,
        text: str,
        top_k: int,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        now: datetime | str | None = None,
    ) -> reading.Query:
        space = self._space
        present = clock.present(now, space.engine.zone)
        first = clock.parse_stretch(since, present)[0] if since else None
        last = clock.parse_stretch(until, present)[1] if until else None
        return reading.Query(space, text, top_k, present, first, last)
