"""BM25 from posting lists, so that a workspace's scores depend on its own texts and on no other's.

Passages are short, so a term counts once however often it appears.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.int64]

# A term in more passages than this says little, and only its newest passages are read.
MOST_POSTINGS = 2000
_K1, _B = 1.2, 0.4


def rank(postings: Sequence[Keys], passages: int) -> tuple[Keys, NDArray[np.float64]]:
    """Passages by the share of the query's weight that they hold, best first, then newest first."""
    if not postings:
        return np.empty(0, np.int64), np.empty(0)
    weights = np.array([_weight(len(keys), passages) for keys in postings])
    keys, indexes = np.unique(np.concatenate(postings), return_inverse=True)
    shares = np.bincount(indexes, np.repeat(weights / weights.sum(), [len(keys) for keys in postings]))
    order = np.argsort(shares, kind="stable")[::-1]
    return keys[order], shares[order].astype(np.float64)


def adjust(share: float, length: int, usual_length: float) -> float:
    """Discount a long passage, which holds more terms by chance."""
    return min(1.0, share * (_K1 + 1) / (1 + _K1 * (1 - _B + _B * length / usual_length)))


def _weight(found_in: int, passages: int) -> float:
    if found_in >= MOST_POSTINGS:  # The list was cut, so the true count is unknown, and larger.
        found_in = max(found_in, passages // 10)
    # In a store of three notes, a word that is in none is hardly rarer than one that is in two.
    passages = max(passages, found_in) + 20
    return math.log(1 + (passages - found_in + 0.5) / (found_in + 0.5))
