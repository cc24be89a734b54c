"""Checking a stored fact against the workspace, and acting on what it changes."""

import itertools
import re
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from wellkept.inference.judge import Judge
from wellkept.memory.core import history
from wellkept.memory.core.assist import Assistant
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts import assisted
from wellkept.memory.facts.attributes import search_hint
from wellkept.memory.facts.change import LONGEST, Effect, effect
from wellkept.memory.facts.claims import read_claim
from wellkept.memory.facts.endings import states_a_change
from wellkept.memory.facts.records import happened, in_order, valid_from
from wellkept.memory.facts.storing import retire
from wellkept.models.enums import MemoryState
from wellkept.models.links import Relation
from wellkept.models.personal import Conflict, Fact, Recorded
from wellkept.models.records import ASSISTANT, Hit, LogEntry, LogFilter, Record

_CANDIDATES = 8
_MOST_LINKS = 3
_SITTING = timedelta(hours=1)
_MOST_JUDGED = 2
_JUDGED_IN_CHAT = 0.65
_MOST_CAUGHT_UP = 200
_WORTH_ASKING, _MOST_ASKED = 0.4, 30  # For the LLM.


class Link(NamedTuple):
    older: str
    newer: str
    effect: Effect


def check_later(space: Workspace, facts: Sequence[Record]) -> None:
    """Inside a transaction. For facts whose check has to wait, as during a download."""
    space.store.append(LogEntry(workspace=space.name, log="unchecked", id=fact.id) for fact in facts)


def catch_up_to_read(space: Workspace) -> None:
    catch_up(space, Recorded(), wait=True)


def finish(
    space: Workspace, facts: Sequence[Record], result: Recorded, assistant: Assistant, missing: str
) -> None:
    """After the commit: look for what the facts change, and complete the reply."""
    catch_up(space, result, wait=False)
    reconcile(space, facts, result, assistant)
    space.engine.index_soon()
    if missing and facts:
        result.warnings.append(f"The full check for changes comes later: {missing}.")
    retired = {fact.id: fact for fact in result.superseded}
    result.memories = [retired.get(fact.id) or Fact.of(fact) for fact in facts]


def catch_up(space: Workspace, result: Recorded, *, wait: bool) -> None:
    """Check the facts that were stored while a model was missing."""
    queue = LogFilter(space.name, "unchecked", "")
    if space.read_only or not (waiting := space.store.read_log(queue, _MOST_CAUGHT_UP)):
        return
    engine = space.engine
    if wait and engine.wait_for_models:
        engine.judge.fetch()
    if engine.embedder.get(wait=wait and engine.wait_for_models) and not engine.judge.problem:
        ids = [entry.id for entry in waiting]
        reconcile(space, sorted(space.store.find(space.own(ids=ids)), key=valid_from), result)
        space.store.trim_log(LogFilter(space.name, "unchecked", "", ids))


def reconcile(
    space: Workspace, facts: Sequence[Record], result: Recorded, assistant: Assistant | None = None
) -> None:
    """Adds what was superseded, and the open conflicts, to `result`."""
    links = {link[:2]: link for fact in facts if _takes_part(fact) for link in _links(space, fact)}
    if assistant and assistant.available:
        links |= {link[:2]: link for link in _second_opinions(space, assistant, [*links.values()])}
    links = {pair: link for pair, link in links.items() if link.effect}
    if not links:
        return
    with space.writing(index=False):
        # Read again: another process may have changed them while they were being compared.
        found = space.store.find(space.own(ids=[one for pair in links for one in pair]))
        records = {record.id: record for record in found}
        pairs = [
            (records[older], records[newer], strength)
            for older, newer, strength in links.values()
            if {older, newer} <= records.keys() and history.may_conflict(records[older], records[newer])
        ]
        for older, newer, strength in sorted(pairs, key=lambda pair: (-pair[2], in_order(pair[1]))):
            if strength is Effect.CHANGE:
                _retire(space, older, newer, result)
            elif older.state is newer.state is MemoryState.ACTIVE:
                _link(space, older, newer, strength, result)


def _second_opinions(space: Workspace, assistant: Assistant, links: Sequence[Link]) -> list[Link]:
    """The LLM settles the pairs that the local steps left open."""
    doubtful = [link for link in links if link.effect < Effect.CHANGE][:_MOST_ASKED]
    texts = {r.id: r.body for r in space.store.find(space.own(ids=[one for x in doubtful for one in x[:2]]))}
    doubtful = [link for link in doubtful if {link.older, link.newer} <= texts.keys()]
    verdicts = assisted.compare(assistant, [(texts[link.older], texts[link.newer]) for link in doubtful])
    return [doubtful[number]._replace(effect=verdict) for number, verdict in verdicts.items()]


def _takes_part(fact: Record) -> bool:
    """A retired fact still does, so that one that arrives late finds its place in the timeline."""
    return fact.current_state is MemoryState.ACTIVE or fact.details.superseded_because == "inferred"


def _links(space: Workspace, fact: Record) -> list[Link]:
    where = space.own(
        kinds=[fact.kind], projects=[fact.project], states=[MemoryState.ACTIVE, MemoryState.SUPERSEDED]
    )
    if len(fact.body) > LONGEST or (claim := read_claim(fact.body)).unsettled:
        return []
    if not (claim.is_statement or space.engine.chat or search_hint(claim) or states_a_change(claim)):
        return []
    hits = space.search(
        fact.body, where, _CANDIDATES, [], keywords=f"{fact.body} {search_hint(claim)}", for_write=True
    )
    judgings = itertools.count(1)

    def get_judge() -> Judge | None:
        return space.engine.judge.get() if next(judgings) <= _MOST_JUDGED else None

    links = []
    embedder = space.engine.embedder.get() if all(hit.similarity is not None for hit in hits) else None
    for hit, other in space.load([h for h in hits if h.id != fact.id and _same_person(space, h, fact)]):
        if not _takes_part(other) or (fact.fact.origin and other.fact.origin):
            continue
        older, newer = sorted((fact, other), key=in_order)
        similarity = hit.similarity or 0.0
        in_chat = bool(fact.thread or other.thread)  # Which is full of loosely related remarks.
        # "It does not work" is not undone by the next remark of the same sitting, unless that says so.
        old, new = read_claim(older.body[:LONGEST]), read_claim(newer.body[:LONGEST])
        in_passing = old.negated and newer.at - older.at < _SITTING and not old.roots <= new.roots
        worth_judging = states_a_change(new) or not in_passing
        strength = effect(
            older.body,
            newer.body,
            similarity,
            embedder,
            get_judge if worth_judging and (not in_chat or similarity >= _JUDGED_IN_CHAT) else lambda: None,
        )
        if strength is Effect.CHANGE and (_said_together(older, newer) or _yet_to_come(newer)):
            strength = Effect.CONFLICT
        together = strength is Effect.SAME_SUBJECT and newer.at - older.at <= _SITTING
        if together or (in_chat and strength <= Effect.CONFLICT):
            strength = Effect.NONE
        if strength or similarity >= _WORTH_ASKING:
            links.append((strength, similarity, Link(older.id, newer.id, strength)))
    ranked = [link for *_, link in sorted(links, reverse=True)]
    return [link for place, link in enumerate(ranked) if place < _MOST_LINKS or link.effect is Effect.CHANGE]


def _same_person(space: Workspace, hit: Hit, fact: Record) -> bool:
    """A fact with no speaker is about the user, and so is a lone speaker's."""
    if hit.speaker == fact.speaker or (hit.speaker and fact.speaker):
        return hit.speaker == fact.speaker
    return len(set(space.store.speakers([space.name])) - {ASSISTANT}) == 1


def _yet_to_come(fact: Record) -> bool:
    begins = re.search(r"(?i)\b(?:from|starting|as of)\b", fact.body) and happened(fact)
    return bool(begins and begins[0] > fact.at.date() and not states_a_change(read_claim(fact.body)))


def _said_together(older: Record, newer: Record) -> bool:
    """Two facts of one breath are both meant, unless the second says that it is a change."""
    return (older.at, older.position) == (newer.at, newer.position) and not states_a_change(
        read_claim(newer.body)
    )


def _retire(space: Workspace, older: Record, newer: Record, result: Recorded) -> None:
    ended = max(in_order(newer)[0], valid_from(older))
    active = older.state is MemoryState.ACTIVE
    if not _takes_part(older) or not (active or (older.valid_until and ended < older.valid_until)):
        return
    if older.id not in {later.id for later in history.successors(space, newer)}:
        retire(space, older, newer, "inferred", ended)
        if active:
            result.superseded.append(Fact.of(older))


def _link(space: Workspace, older: Record, newer: Record, strength: Effect, result: Recorded) -> None:
    # Without a sign of change, what is said in one sitting is all meant, and recall keeps its order.
    later = strength is Effect.LIKELY_CHANGE or newer.at - older.at > _SITTING
    if later:
        older.link(Relation.FOLLOWED_BY, newer.id)
    if strength >= Effect.CONFLICT:
        older.link(Relation.CONFLICTS_WITH, newer.id)
    if strength is Effect.LIKELY_CHANGE:
        older.link(Relation.MAYBE_OUTDATED_BY, newer.id)
    space.store.save(older)
    if strength >= Effect.CONFLICT:
        likely = strength is Effect.LIKELY_CHANGE
        result.conflicts.append(Conflict(older=Fact.of(older), newer=Fact.of(newer), likely_change=likely))
