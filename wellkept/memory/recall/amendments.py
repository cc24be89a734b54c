"""Conversations, or commits, on one subject. The later has the last word."""

from dataclasses import replace

from wellkept.memory.core import history
from wellkept.memory.recall.matches import Match
from wellkept.memory.recall.query import Query
from wellkept.models.enums import FACT_KINDS, MemoryKind, MemoryState, MemoryType
from wellkept.models.records import Hit, Record

_COMPARED, _SAME_SUBJECT, _STANDS_OUT = 80, 0.62, 0.15  # Messages, and two strengths.
_RIVAL, _FILLER = 0.3, 0.04  # Shares of the likeliest commit's chance.


def digest_of(query: Query, thread: str | None) -> Record | None:
    where = query.where([MemoryKind.MESSAGE], threads=[thread], types=[MemoryType.SUMMARY])
    return next(iter(query.space.store.find(where, 1)), None) if thread else None


def counterpart(query: Query, digest: Record) -> Record | None:
    """The conversation whose note has replaced one of this one's. Else one that is surely on its subject."""
    space, known = query.space, [digest.thread or "", *query.without_threads]
    replaced = space.beside(
        digest, kinds=FACT_KINDS, threads=[digest.thread], states=[MemoryState.SUPERSEDED]
    )
    for note in space.store.find(replaced):
        for latest in history.successors(space, note)[-1:]:
            if latest.thread not in known and (amending := digest_of(query, latest.thread)):
                return amending
    where = replace(query.where([MemoryKind.MESSAGE]), projects=[digest.project])
    hits = [hit for hit in query.search(where, _COMPARED, digest.body) if hit.thread not in known]
    strengths = {hit.thread: hit.strength for hit in sorted(hits, key=lambda hit: hit.strength) if hit.thread}
    nearest, second = [*sorted(strengths.values(), reverse=True), 0, 0][:2]
    stands_out = nearest >= max(_SAME_SUBJECT, second + _STANDS_OUT)
    return digest_of(query, max(strengths, key=strengths.__getitem__)) if stands_out else None


def amendments_first(query: Query, wanted: list[Match], ranked: list[Match]) -> dict[str, str]:
    """Puts the best conversation and its counterpart together in `wanted`, the later first.

    Returns the id of the later one, by the earlier one's thread.
    """
    lead = next((one for one in wanted[:2] if one.is_a_transcript), None)
    if not (lead and (digest := digest_of(query, lead.hit.thread)) and (other := counterpart(query, digest))):
        return {}
    partner = next((one for one in ranked if one.hit.thread == other.thread and one.is_a_transcript), None)
    partner = partner or Match([Hit.beside(other, other.body)])
    at = min(wanted.index(one) for one in (lead, partner) if one in wanted)
    wanted[:] = [one for one in wanted if one not in (lead, partner)]
    earlier, later = sorted((digest, other), key=lambda one: one.at)
    wanted[at:at] = [lead, partner] if later is digest else [partner, lead]
    return {earlier.thread or "": later.id}


def later_commits_first(wanted: list[Match]) -> None:
    """Among those that fit about as well. A log has something near to every query, and that is left out."""
    commits = [one for one in wanted if one.hit.kind is MemoryKind.COMMIT]
    wanted[:] = [one for one in wanted if one not in commits or one.chance >= _FILLER * commits[0].chance]
    rivals = [one for one in commits if one.chance >= _RIVAL * commits[0].chance][:3]
    latest_first = iter(sorted(rivals, key=lambda one: one.hit.at, reverse=True))
    wanted[:] = [next(latest_first) if one in rivals else one for one in wanted]
