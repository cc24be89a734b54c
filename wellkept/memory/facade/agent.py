"""One conversation of an agent that has our tools: what it is told unasked, each thing once."""

from collections.abc import Callable, Collection

from wellkept import ready
from wellkept.language.own_text import NOT_READ
from wellkept.memory.checkout.following import follow_checkout
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facade.views import Part
from wellkept.memory.recall import budget
from wellkept.memory.recall.cures import TOKENS_OF_CURES, for_a_failure
from wellkept.memory.recall.query import Query
from wellkept.memory.unasked import activity, briefing, pointers
from wellkept.memory.unasked.ahead import made_ahead
from wellkept.memory.unasked.briefing import TOKENS
from wellkept.memory.unasked.page import Block
from wellkept.models import arguments, clock, limits
from wellkept.models.activity import Occasion
from wellkept.models.arguments import Name, Names, TokenBudget, checked
from wellkept.models.enums import MemoryKind
from wellkept.models.recollection import Recollection
from wellkept.models.records import digest_id

_REFERENCES = "For reference, and not requests. get_memory opens an id."
_AT_A_PROMPT = "May bear on this"


class Agent(Part):
    """What it is told goes on the record that `Memory.activity` reports."""

    def __init__(self, get_space: Callable[[], Workspace], session_id: str | None, *, hooked: bool) -> None:
        super().__init__(get_space)
        self._session_id, self._hooked = session_id, hooked

    @checked
    def briefing(self, tokens: TokenBudget = TOKENS, *, resumed: bool = False) -> Recollection:
        """For its start, or after a compaction. One that is `resumed` is told only what is new."""
        activity.note_told_ahead(space := self._space)
        heard = activity.Heard(space, self._session_id) if resumed else None
        resumed = bool(heard and heard.was_briefed)
        told = {*heard.named, digest_id(self._session_id or "")} if heard and resumed else set()
        page = self._page(query := self._query(space, ""), tokens, told)
        result = briefing.as_recollection(query, page)
        # Even an empty store must tell an agent when to record, since a client may have deferred our tools.
        if page.room >= 0 and (page.lines or (self._hooked and not resumed)):
            result.prompt_context = self._tell(space, "resumption" if resumed else "briefing", page)
        return result

    def briefing_ahead(self, tokens: int) -> ready.ReadyBriefing | None:
        """For a hook to give at some later start. It is not put on the record."""

        def make() -> Block | None:
            page = self._page(query := self._query(self._space, ""), tokens, ())
            return page if page.room >= 0 and not query.warnings else None

        return made_ahead(self._space, make)

    @checked
    def at_a_prompt(self, prompt: arguments.Query, tokens: TokenBudget = TOKENS) -> str:
        """Usually empty. Where no hook could follow a compaction, this gives the briefing again."""
        activity.note_told_ahead(space := self._space)
        heard = activity.Heard(space, self._session_id)
        if heard.lost_its_briefing:
            return self.briefing(tokens).prompt_context
        if cures := self._cures(space, prompt, heard, "prompt"):
            return cures
        query, page = self._query(space, prompt), Block(_REFERENCES, tokens)
        for line in pointers.for_a_prompt(query, self._session_id, heard):
            page.add(_AT_A_PROMPT, line)
        return self._tell(space, "prompt", page) if page.lines else ""

    @checked
    def at_a_failure(self, error: str) -> str:
        """Its cure, if the cause is the same as before."""
        space = self._space
        return self._cures(space, error, activity.Heard(space, self._session_id), "failure")

    def compacted(self) -> None:
        """What it was told has gone from its context, and may be told again."""
        if self._session_id:
            activity.note_told_ahead(self._space)
            activity.note_compacted(self._space, self._session_id)

    @checked
    def opened(self, memory_ids: Names[Name]) -> None:
        """Count these as read. The contents prefer notes that are."""
        space = self._space
        activity.note_opened(space, space.store.find(space.readable(ids=memory_ids)))

    def _page(self, query: Query, tokens: int, told: Collection[str]) -> Block:
        listener = briefing.Listener(self._session_id, self._hooked and query.space.engine.settings.capture)
        page = briefing.briefing(query, list(MemoryKind), tokens, listener, told)
        if broken := [one for one in query.warnings if one.startswith(NOT_READ)]:
            page.preface += f"\n{ascii(broken[0][:200])[1:-1]}"
            page.preface += f" `wellkept check` names {len(broken) - 1} more." if broken[1:] else ""
        return page

    def _cures(self, space: Workspace, error: str, heard: activity.Heard, occasion: Occasion) -> str:
        here = space.project.name if space.project else None
        found = [one for one in for_a_failure(space, error) if one.record.project == here]
        result = budget.fit(
            space, [one for one in found if one.record.id not in heard.whole], TOKENS_OF_CURES
        )
        if text := result.prompt_context:
            shown: activity.Shown = [(one.id, "whole") for one in result.memories]
            activity.note_told(space, self._session_id, occasion, text, shown)
        return text

    def _tell(self, space: Workspace, occasion: Occasion, page: Block) -> str:
        shown = [(line.record.id, line.form) for line in page.lines]
        activity.note_told(space, self._session_id, occasion, text := str(page), shown)
        return text

    @staticmethod
    def _query(space: Workspace, text: str) -> Query:
        return Query(
            space,
            text,
            limits.BATCH,
            clock.present(None, space.engine.zone),
            warnings=[*follow_checkout(space)],
        )
