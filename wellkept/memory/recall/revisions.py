"""Two messages that give different figures for one thing: "the budget is 500", and later "make it 800"."""

import re
from collections.abc import Sequence
from contextlib import suppress

from wellkept.memory.core.staleness import Bar, Verdict, verdict
from wellkept.memory.recall.matches import Match
from wellkept.memory.recall.query import Query
from wellkept.models.enums import MemoryKind
from wellkept.models.errors import ModelError
from wellkept.models.records import ASSISTANT, Hit

_FIGURE = re.compile(r"(?<![\w./-])\d[\d,.:]*")
_LONGEST = 300  # A longer message gives many values, and most of them still hold.
_LEADS, _MOST_READ = 2, 2
_SOON_AFTER = 6  # Turns. So close, a revision need not name its subject.
_ABOUT_AS_STRONG = 0.7


def revisions_first(query: Query, wanted: list[Match], ranked: Sequence[Match]) -> dict[str, str]:
    """Puts a revision ahead of what it revises in `wanted`. Returns each revised message's revision."""
    revised: dict[str, str] = {}
    if query.asks.about_the_past or query.asks.for_an_earlier_value or query.as_of:
        return revised
    for match in wanted[:_LEADS]:
        if (old := _statement(match)) and (found := _revision_of(query, old, ranked)):
            other, revised[old.id] = found
            if other not in wanted[: wanted.index(match)]:
                wanted[:] = [one for one in wanted if one is not other]
                wanted.insert(wanted.index(match), other)
    return revised


def _revision_of(query: Query, old: Hit, ranked: Sequence[Match]) -> tuple[Match, str] | None:
    """It may be too weak a match to be wanted for its own words."""
    later = [(other, new) for other in ranked if (new := _statement(other)) and _may_revise(old, new)]
    latest = sorted(later[:_MOST_READ], key=lambda pair: (pair[1].at, pair[1].position or 0), reverse=True)
    engine = query.space.engine
    with suppress(ModelError):
        for other, new in latest:
            if verdict(engine, old.passage, new.passage, Bar.MESSAGE, 0, wait=False) >= Verdict.MAYBE:
                return other, new.id
    return None


def _statement(match: Match) -> Hit | None:
    """Its message, if that is a person's, is short and gives a figure."""
    hit = next((hit for hit in match.hits if hit.kind is MemoryKind.MESSAGE), None)
    short = hit and hit.speaker != ASSISTANT and not hit.part and len(hit.passage) <= _LONGEST
    return hit if hit and short and _FIGURE.search(hit.passage) else None


def _may_revise(old: Hit, new: Hit) -> bool:
    gap = (new.position or 0) - (old.position or 0)
    later = gap > 0 if new.thread == old.thread else new.at > old.at
    soon = new.thread == old.thread and gap <= _SOON_AFTER
    differs = not set(_FIGURE.findall(new.passage)) <= set(_FIGURE.findall(old.passage))
    close = soon or new.strength >= _ABOUT_AS_STRONG * old.strength
    return later and close and differs and new.speaker == old.speaker
