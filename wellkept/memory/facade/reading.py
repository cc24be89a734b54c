"""Reading by relevance, across all kinds. `recall` ranks and words its results, and `search` does not."""

import math
from datetime import datetime

from wellkept.memory.checkout.following import follow_checkout
from wellkept.memory.facade.threads import in_thread
from wellkept.memory.facade.views import Views
from wellkept.memory.recall import budget
from wellkept.memory.recall import query as reading
from wellkept.memory.recall.lookup import look_up
from wellkept.memory.recall.search import search
from wellkept.memory.unasked import briefing
from wellkept.memory.unasked.activity import report
from wellkept.models import clock, limits
from wellkept.models.activity import Activity
from wellkept.models.arguments import (
    Kinds,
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

_TOKENS, _UNASKED = 800, 6
_IN_A_CONTEXT = (MemoryKind.PROJECT, MemoryKind.PERSONAL, MemoryKind.TASK, MemoryKind.ANSWER)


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
        tokens: TokenBudget | None = None,
        now: TimeLike | None = None,
    ) -> Recollection:
        """What matters for a task or a question, of every kind, ranked together. Nothing if nothing does.

        Args:
            query: Without one, the result is a briefing for the start of a conversation.
            kinds: Only these.
            since: A time, a date, or words such as "3 days ago" or "last week".
            until: The same. A date or a stretch counts up to its end.
            top_k: At most so many results. The default is 8, or in a briefing as many as fit.
            tokens: The most that `prompt_context` may take, at 3.5 bytes a token. The default is 800, or
                2,400 for a briefing.
            now: What "last week" counts from.
        """
        asked = self._query(query or "", top_k or (8 if query else limits.BATCH), since, until, now)
        chosen = [MemoryKind(kind) for kind in kinds or MemoryKind]
        if not query:
            return briefing.as_recollection(
                asked, briefing.briefing(asked, chosen, tokens or briefing.TOKENS)
            )
        result = budget.fit(asked.space, search(asked, chosen), tokens or _TOKENS)
        result.warnings = list(dict.fromkeys(asked.warnings))
        return result

    @checked
    def context(self, prompt: Query | None = None, *, tokens: TokenBudget = 600) -> str:
        """For a prompt of your own: the notes that bear on it, and the briefing. Empty if there are none.

        The reader may have no tools to open a note with, so these are whole, where a hook gives titles.
        """
        follow_checkout(self._space)
        trial = self.as_trial()
        asked, space = trial._query(prompt or "", _UNASKED), trial._space
        here = space.project.name if space.project else None
        found = [
            one
            for one in (search(asked, _IN_A_CONTEXT) if prompt else ())
            if one.record.project == here
            or (one.record.kind is not MemoryKind.PROJECT and not one.record.project)
        ]
        notes = budget.fit(space, found, tokens)
        room = tokens - math.ceil((len(notes.prompt_context.encode()) + 2) / budget.BYTES_A_TOKEN)
        given = {one.id for one in notes.memories}
        page = briefing.briefing(trial._query("", limits.BATCH), list(MemoryKind), room, told=given)
        return "\n\n".join(filter(None, [notes.prompt_context, str(page) if page.lines else ""]))

    @checked
    def activity(self, since: When = "7 days ago") -> Activity:
        """What agents were told unasked, in which conversations and at what cost, and what they opened."""
        space = self._space
        return report(space, clock.parse_stretch(since, clock.present(None, space.engine.zone))[0])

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
            for one in look_up(asked, asked.where([MemoryKind(kind) for kind in kinds or ()] or None))
        ]
        return SearchResults(memories=found, warnings=list(dict.fromkeys(asked.warnings)))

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
        return reading.Query(space, text, top_k, present, first, last, warnings=[*follow_checkout(space)])
