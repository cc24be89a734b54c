"""The steps of a search that are the same on every database."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellkept.models.enums import MemoryKind
from wellkept.models.records import Hit
from wellkept.store import bm25

_KINDS = {kind.value: kind for kind in MemoryKind}


def first_passing(
    ranked: bm25.Keys, limit: int, passing: Callable[[list[int]], Iterable[tuple[Any, int]]]
) -> list[int]:
    """The best passage of each of the first `limit` records that pass the filter.

    `passing` gives the record and the key of those passages that do, in the order given.
    """
    best: dict[Any, int] = {}
    start, size = 0, limit + limit // 2
    while start < len(ranked) and len(best) < limit:
        for memory, passage in passing(ranked[start : start + size].tolist()):
            best.setdefault(memory, passage)
        start, size = start + size, size * 4
    return list(best.values())[:limit]


def best_hits(
    found: list[Any], keys: bm25.Keys, shares: NDArray[np.float64], usual_length: float
) -> list[Hit]:
    """One for each record. A row is a passage's key and length, then a Hit's fields up to `vector`."""
    chosen = np.sort([-1, *(row[0] for row in found)])
    matched = chosen.take(chosen.searchsorted(keys), mode="clip") == keys  # Far quicker than np.isin.
    share_of = dict(zip(keys[matched].tolist(), shares[matched].tolist(), strict=True))
    best: dict[tuple[str, str], Hit] = {}
    for passage, length, workspace, memory_id, kind, *rest in found:
        hit = Hit(workspace, memory_id, _KINDS[kind], *rest)
        hit.keyword = bm25.adjust(share_of.get(passage, 0.0), length, usual_length)
        if not (rival := best.get((workspace, memory_id))) or hit.strength > rival.strength:
            best[workspace, memory_id] = hit
    return list(best.values())
