"""Comparing new facts with the stored ones: retiring what is surely outdated, and marking what may be."""

from collections.abc import Sequence
from contextlib import nullcontext

from wellkept.memory.core import history
from wellkept.memory.core.assist import Assistant
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts import assisted, waiting
from wellkept.memory.facts.change import (
    Effect,
    Pair,
    compare_with_neighbours,
    compare_with_the_retired,
    may_retire,
)
from wellkept.memory.facts.records import in_order, is_in_the_timeline, valid_from
from wellkept.memory.facts.retired import bring_back
from wellkept.memory.facts.storing import retire
from wellkept.models.enums import MemoryState
from wellkept.models.links import IN_DOUBT, Relation
from wellkept.models.personal import Conflict, Fact, Recorded
from wellkept.models.records import Record


def compare(space: Workspace, facts: Sequence[Record], result: Recorded, shift: waiting.Shift) -> None:
    """After a write. Adds what was superseded, and the open conflicts, to `result`."""
    compare_waiting(space, [fact.id for fact in facts], result, shift)
    if shift.left_some:
        reason = shift.problem or "there is much to read"
        result.warnings.append(f"All is stored. The full check for facts and changes comes later: {reason}.")
        space.engine.worker.wake()


def compare_waiting(space: Workspace, ids: Sequence[str], result: Recorded, shift: waiting.Shift) -> None:
    assistant, wait = Assistant(space, result.warnings), shift.wait_for_models
    shift.work(space, waiting.FACTS, ids, lambda facts: _compare(space, facts, assistant, result, wait))


def _compare(
    space: Workspace, facts: list[Record], assistant: Assistant, result: Recorded, wait: bool
) -> None:
    """Takes the facts off the queue."""
    space.engine.embedder.get(wait=wait)
    facts.sort(key=in_order)
    found = [pair for fact in facts for pair in compare_with_neighbours(space, fact, wait)]
    retired = [pair for fact in facts for pair in compare_with_the_retired(space, fact, wait)]
    strongest = {_ids(pair): pair for pair in [*sorted(found, key=lambda pair: pair.effect), *retired]}
    reviewed = set(map(_ids, retired))
    pairs = assisted.second_opinions(assistant, list(strongest.values()))
    pairs = [pair for pair in pairs if pair.effect or _ids(pair) in reviewed]
    with space.writing(index=False) if pairs else nullcontext():
        waiting.done(space, waiting.FACTS, [fact.id for fact in facts])
        if pairs:
            _apply(space, pairs, reviewed, result)


def _ids(pair: Pair) -> tuple[str, str]:
    return pair.older.id, pair.newer.id


def _apply(space: Workspace, pairs: Sequence[Pair], reviewed: set[tuple[str, str]], result: Recorded) -> None:
    # Read again: another process may have changed them while they were being compared.
    ids = [fact.id for pair in pairs for fact in (pair.older, pair.newer)]
    stored = {record.id: record for record in space.store.find(space.own(ids=ids))}
    for pair in sorted(pairs, key=lambda pair: (-pair.effect, in_order(pair.newer))):
        older, newer = stored.get(pair.older.id), stored.get(pair.newer.id)
        if not (older and newer and (older.body, newer.body) == (pair.older.body, pair.newer.body)):
            continue
        if _ids(pair) in reviewed and older.details.superseded_because == "inferred":
            _review(space, older, newer, pair.effect)
        if not (
            history.may_conflict(older, newer) and is_in_the_timeline(older) and is_in_the_timeline(newer)
        ):
            continue
        if pair.effect is Effect.CHANGE and may_retire(older):
            _retire(space, older, newer, result)
        elif not older.state is newer.state is MemoryState.ACTIVE:
            continue
        elif pair.effect >= Effect.MAYBE:
            _mark(space, older, newer, result)
        elif pair.effect:
            older.link(Relation.FOLLOWED_BY, newer.id, IN_DOUBT if pair.effect is Effect.SLIGHT_DOUBT else "")
            space.store.save(older)


def _review(space: Workspace, older: Record, corrected: Record, effect: Effect) -> None:
    """Bring a retired fact back, unless the corrected text outdates it too."""
    if older.superseded_by == corrected.id:
        if effect < Effect.CHANGE:
            bring_back(space, older)
    elif effect < Effect.MAYBE and corrected.state is MemoryState.ACTIVE:
        # `replaces` does not say whether its successor was wrong all along, or has since changed.
        older.details.requires_verification = True
        bring_back(space, older)


def _retire(space: Workspace, older: Record, newer: Record, result: Recorded) -> None:
    ended = max(in_order(newer)[0], valid_from(older))
    active = older.state is MemoryState.ACTIVE
    if not (active or (older.valid_until and ended < older.valid_until)):
        return
    if older.id not in {later.id for later in history.successors(space, newer)}:
        retire(space, older, newer, "inferred", ended)
        if active:
            result.superseded.append(Fact.of(older))


def _mark(space: Workspace, older: Record, newer: Record, result: Recorded) -> None:
    is_new = newer.id not in older.targets(Relation.CONFLICTS_WITH)
    older.link(Relation.CONFLICTS_WITH, newer.id)
    older.link(Relation.MAYBE_OUTDATED_BY, newer.id)
    space.store.save(older)
    if is_new or not any(conflict.older.id == older.id for conflict in result.conflicts):
        result.conflicts.append(Conflict(older=Fact.of(older), newer=Fact.of(newer), likely_change=True))
