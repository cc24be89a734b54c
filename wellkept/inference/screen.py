"""Whether a pair of notes is worth the change reader's time, by their vectors and their words."""

from functools import cache
from typing import NamedTuple

import numpy as np

from wellkept.inference.network import Vector
from wellkept.inference.trained import load_weights, word_features

CROWD = 5  # The neighbour of this rank shows how near unrelated notes come.
_WEIGHT_OF_A_LEAD, _LEAST_LOG_ODDS = 6.0, 1.0
_PLAINLY_NEAR, _PLAIN_LEAD = 0.8, 0.2  # Cosines. A note with many look-alikes cannot lead them by much.


class Note(NamedTuple):
    text: str
    vector: Vector  # The default embedder's.


def passes(odds: float, cosine: float, lead: float) -> bool:
    """Takes the pair's `log_odds`, or 0 with another embedder, and its lead in a search over the CROWDth
    neighbour.
    """
    lead = max(lead, _PLAIN_LEAD if cosine >= _PLAINLY_NEAR else 0)
    return odds + _WEIGHT_OF_A_LEAD * lead >= _LEAST_LOG_ODDS


def log_odds(older: Note, newer: Note) -> float:
    weights = _weights()
    hidden = weights["hidden"] @ vector_features(older.vector, newer.vector) + weights["hidden_bias"]
    words = (
        weights["older"][word_features(older.text)].sum() + weights["newer"][word_features(newer.text)].sum()
    )
    return float(weights["output"] @ np.maximum(hidden, 0) + weights["output_bias"] + words)


def vector_features(older: Vector, newer: Vector) -> Vector:
    """Scaled so that each is near 1 in size."""
    older, newer = older * len(older) ** 0.5, newer * len(newer) ** 0.5
    return np.concatenate([older, newer, older * newer, abs(older - newer)])


@cache
def _weights() -> dict[str, Vector]:
    return load_weights("screen")
