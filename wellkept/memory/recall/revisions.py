"""Two messages that give different figures for one thing: "the budget is 500", and later "make it 800"."""

import re
from collections.abc import Sequence

from wellkept.inference.judge import OUTDATES_UNSURE
from wellkept.memory.recall.query import Query
from wellkept.memory.recall.turns import TurnHits
from wellkept.models.enums import MemoryKind
from wellkept.models.records import ASSISTANT, Hit

_FIGURE = re.compile(r"(?<![\w./-])\d[\d,.:]*")
_LONGEST = 300  # A longer message gives many values, and most of them still hold.
_LEADS, _MOST_READ = 2, 2
_SOON_AFTER = 6  # Turns. So close, a revision need not name its subject.
_ABOUT_AS_STRONG = 0.7


def revisions_first(ranked: Sequence[TurnHits], wanted: list[TurnHits], query: Query) -> dict[str, str]:
    """Moves a revision in `wanted` ahead of what it revises. Returns, by each revised message, its revision.

    `ranked` also has the turns that were too weak to be wanted for their own words.
    """
    asks, engine = query.asks, query.space.engine
    if asks.about_the_past or asks.for_an_earlier_value or query.as_of or engine.role == "hook":
        return {}
    revised = {}
    for turn in wanted[:_LEADS]:
        if not (old := _statement(turn)):
            continue
        later = [(other, new) for other in ranked if (new := _statement(other)) and _may_revise(old, new)]
        for other, new in sorted(
            later[:_MOST_READ], key=lambda pair: (pair[1].at, pair[1].position or 0), reverse=True
        ):
            reader = engine.readers.get()
            if (
                reader
                and reader.reads(old.passage)
                and reader.outdates(old.passage, new.passage) >= OUTDATES_UNSURE
            ):
                revised[old.id] = new.id
                if other not in wanted[: wanted.index(turn)]:
                    wanted[:] = [one for one in wanted if one is not other]
                    wanted.insert(wanted.index(turn), other)
                break
    return revised


def _statement(turn: TurnHits) -> Hit | None:
    """The turn's message, if it is a person's, is short and gives a figure."""
    hit = next((hit for hit in turn.hits if hit.kind is MemoryKind.MESSAGE), None)
    short = hit and hit.speaker != ASSISTANT and not hit.part and len(hit.passage) <= _LONGEST
    return hit if hit and short and _FIGURE.search(hit.passage) else None


def _may_revise(old: Hit, new: Hit) -> bool:
    gap = (new.position or 0) - (old.position or 0)
    later = gap > 0 if new.thread == old.thread else new.at > old.at
    close = (
        new.thread == old.thread and gap <= _SOON_AFTER
    ) or new.strength >= _ABOUT_AS_STRONG * old.strength
    differs = not set(_FIGURE.findall(new.passage)) <= set(_FIGURE.findall(old.passage))
    return later and close and differs and new.speaker == old.speaker
