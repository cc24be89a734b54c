"""The stored facts that are nearest to new ones, so that their writer can say which are replaced."""

from collections.abc import Sequence

from wellkept.language.chunks import shorten
from wellkept.memory.core.workspace import Workspace, is_relevant
from wellkept.memory.facts.marks import live_marks
from wellkept.memory.facts.neighbours import compared_passages
from wellkept.models.personal import Fact
from wellkept.models.records import ACTIVE, Record

_MOST_SEARCHED, _MOST_FOR_ONE, _MOST_SHOWN = 20, 3, 10
_NEAR = 0.35  # Cosine.
_BEHIND_THE_NEAREST = 0.2
_SHOWN_CHARACTERS = 400


def similar(space: Workspace, written: Sequence[Record], marked: Sequence[str]) -> list[Fact]:
    """Outside a transaction. `marked` has the ids that the write put in doubt, which come first."""
    new = {fact.id for fact in written}
    near = [one for fact in written[:_MOST_SEARCHED] for one in _nearest(space, fact, new)]
    ids = [*marked, *(key for _, key in sorted(near, reverse=True))]
    ids = [key for key in dict.fromkeys(ids) if key not in new][:_MOST_SHOWN]
    found = space.store.find(space.own(ids=ids, states=ACTIVE)) if ids else []
    marks = live_marks(space, found)
    return [_shown(fact, marks.get(fact.id)) for fact in sorted(found, key=lambda fact: ids.index(fact.id))]


def _nearest(space: Workspace, fact: Record, new: set[str]) -> list[tuple[float, str]]:
    """Among those that `replaces` could name."""
    where = space.own(kinds=[fact.kind], projects=list({fact.project, None}), states=ACTIVE)
    strengths: dict[str, float] = {}
    for passage in compared_passages(fact):
        for hit in space.search(passage, where, _MOST_FOR_ONE + min(len(new), 50), [], for_write=True):
            if hit.id not in new and is_relevant(hit, _NEAR):
                strengths[hit.id] = max(hit.strength, strengths.get(hit.id, 0))
    ranked = sorted(((strength, key) for key, strength in strengths.items()), reverse=True)
    return [one for one in ranked[:_MOST_FOR_ONE] if one[0] >= ranked[0][0] - _BEHIND_THE_NEAREST]


def _shown(record: Record, marked_by: str | None) -> Fact:
    fact = Fact.of(record, shorten(record.body, _SHOWN_CHARACTERS))
    fact.maybe_outdated_by, fact.truncated = marked_by, fact.content != record.body or None
    return fact
