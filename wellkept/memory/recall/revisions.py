"""Two messages that give different figures for one thing: "the budget is 500", and later "make it 800"."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from wellkept.language.figures import figures, with_figures
from wellkept.language.terms import terms
from wellkept.memory.core.staleness import Bar, Verdict, verdict
from wellkept.memory.recall.matches import Match
from wellkept.memory.recall.query import Query
from wellkept.models.enums import MemoryKind
from wellkept.models.errors import ModelError
from wellkept.models.records import ASSISTANT, DIGEST_POSITION, Hit

_LEADS, _MOST_READ = 5, 4
_SOON_AFTER = 6  # Turns. So close, a short revision need not name its subject.
_SHORT = 80  # Characters.
_ON_THE_SUBJECT = 0.3  # Of the earlier one's strength.


class _Statement(NamedTuple):
    match: Match
    hit: Hit
    sentence: str


def revisions_first(query: Query, wanted: list[Match], ranked: Sequence[Match]) -> dict[str, str]:
    """Puts revisions ahead of what they revise in `wanted`. Returns each revised message's latest one."""
    if query.asks.about_the_past or query.asks.for_an_earlier_value or query.as_of:
        return {}
    leads = [one for match in wanted[:_LEADS] if (one := _statement(query, match))]
    if not (old := max(leads, key=lambda one: one.hit.strength, default=None)):
        return {}
    with suppress(ModelError):
        later = sorted(_revisions(query, old, ranked), key=lambda one: (one.hit.at, one.hit.position or 0))
        for new in later:
            wanted[:] = [new.match, *(one for one in wanted if one.hit.id != new.match.hit.id)]
        return {old.hit.id: later[-1].hit.id} if later else {}
    return {}


def _revisions(query: Query, old: _Statement, ranked: Sequence[Match]) -> Iterator[_Statement]:
    """They may be too weak as matches to be wanted for their own words."""
    engine = query.space.engine
    strongest = sorted(ranked, key=lambda one: (_is_soon(old.hit, one.hit), one.hit.strength), reverse=True)
    statements = (_statement(query, match) for match in strongest if _may_follow(old.hit, match.hit))
    differing = (new for new in statements if new and not figures(new.sentence) <= figures(old.sentence))
    for new in islice(differing, _MOST_READ):
        cosine = 1.0
        if not _is_soon(old.hit, new.hit) and (embedder := engine.embedder.get()):
            cosine = float(embedder.embed(old.sentence) @ embedder.embed(new.sentence))
        if verdict(engine, old.sentence, new.sentence, Bar.MESSAGE, cosine, wait=False) >= Verdict.MAYBE:
            yield new


def _statement(query: Query, match: Match) -> _Statement | None:
    """Of a person's message, the sentence with a figure that has most of the query's words."""
    hit = next((hit for hit in match.hits if hit.kind is MemoryKind.MESSAGE), None)
    if not hit or hit.speaker == ASSISTANT or hit.position == DIGEST_POSITION:
        return None
    asked = set(terms(query.question.keywords[:2000]))
    sentence = max(with_figures(hit.passage), key=lambda one: len(asked & set(terms(one))), default=None)
    return _Statement(match, hit, sentence) if sentence else None


def _may_follow(old: Hit, new: Hit) -> bool:
    is_later = (new.position or 0) > (old.position or 0) if new.thread == old.thread else new.at > old.at
    is_close = _is_soon(old, new) or new.strength >= _ON_THE_SUBJECT * old.strength
    return is_later and is_close and new.speaker == old.speaker


def _is_soon(old: Hit, new: Hit) -> bool:
    gap = (new.position or 0) - (old.position or 0)
    return new.thread == old.thread and 0 < gap <= _SOON_AFTER and not new.part and len(new.passage) <= _SHORT
