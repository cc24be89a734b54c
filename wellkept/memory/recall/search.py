"""A recall, step by step."""

import math
from collections.abc import Sequence

from wellkept.inference import ranker
from wellkept.inference.ranker import ASKED, NEGLIGIBLE, Sort
from wellkept.memory.facts import waiting
from wellkept.memory.recall import recap
from wellkept.memory.recall.candidates import Candidate
from wellkept.memory.recall.cures import cures_for
from wellkept.memory.recall.features import features_of, is_in_time
from wellkept.memory.recall.intent import Intent
from wellkept.memory.recall.linked import follow_links
from wellkept.memory.recall.matches import SAID, Match, gather
from wellkept.memory.recall.query import Query
from wellkept.memory.recall.showing import show, with_its_check
from wellkept.memory.recall.touching import touching, with_its_file
from wellkept.models.enums import FACT_KINDS, MemoryKind
from wellkept.models.records import Filter

_NEAR_MISS = 0.35  # Of the best match's strength.


def search(query: Query, kinds: Sequence[MemoryKind], *, with_links: bool = True) -> list[Candidate]:
    """What matters of those kinds, in the order in which it should be read. It writes nothing."""
    _note_unchecked_facts(query, kinds)
    # 1. A pasted error has its cure, and a path has what touched it. Both are looked up exactly.
    found = (cures_for(query) if MemoryKind.TASK in kinds else []) + touching(query, kinds)
    # 2. A query that has no topic finds nothing more, and one that names only a time finds what is dated so.
    if query.intent is Intent.RECAP:
        found += _of_that_time(query, kinds)
    elif query.intent is Intent.TOPIC:
        # 3. Gather one list of matches, and give each its chance of being needed.
        matches = rank(query, query.where(kinds))
        # 4. Show those that reach the cut-off, each as it holds now, after whatever may outdate it.
        found = with_its_file(query, kinds, show(query, matches, found))
        # 5. Follow one link from the best result.
        found = follow_links(query, found) if with_links else found
    # 6. Say which notes should be checked against the files that they speak of.
    return [with_its_check(query.space, candidate) for candidate in found[: query.top_k]]


def rank(query: Query, where: Filter) -> list[Match]:
    """The likeliest first."""
    ranked = []
    for sort, matches in gather(query, where).items():
        any_at_all, chances = ranker.chances(sort, features_of(query, sort, matches))
        # Beside the user's work address, their private one lets the reader tell which is meant. And a
        # caller who wants nothing but lessons has room for more of them.
        with_near_misses = sort is Sort.FACT or list(where.kinds or ()) == [MemoryKind.TASK]
        near = _NEAR_MISS * max(match.hit.strength for match in matches) if with_near_misses else math.inf
        for match, chance in zip(matches, chances, strict=True):
            is_negligible = chance < NEGLIGIBLE * any_at_all / len(matches) and match.hit.strength < near
            match.chance, match.is_wanted = chance, any_at_all >= ASKED and not is_negligible
        ranked += matches
    return sorted(ranked, key=lambda match: (match.chance, match.hit.at), reverse=True)


def _note_unchecked_facts(query: Query, kinds: Sequence[MemoryKind]) -> None:
    if any(kind in FACT_KINDS for kind in kinds) and waiting.unclaimed(query.space, waiting.FACTS, 1):
        query.warnings.append("Some notes have not been compared with the others yet, so check their dates.")
        query.space.engine.worker.wake()


def _of_that_time(query: Query, kinds: Sequence[MemoryKind]) -> list[Candidate]:
    said = [kind for kind in kinds if kind in SAID]
    others = [kind for kind in kinds if kind not in (*SAID, MemoryKind.TOOL)]
    if MemoryKind.MESSAGE in kinds and (digests := recap.digests(query)):  # They sum the messages up.
        facts = [kind for kind in said if kind is MemoryKind.PERSONAL]
        return digests + recap.dated(query, [*facts, *others])
    matches = [match for match in rank(query, query.where(said)) if is_in_time(query, match)]
    for match in matches:
        match.is_wanted = True
    return show(query, matches) + recap.dated(query, others)
