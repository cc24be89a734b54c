"""Fitting the ranker. The sorts share their weights, and each departs from them as far as its examples show
that it must. So a signal that only chats have taught, such as a named time, holds for all.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from training.ranker.examples import HELD_OUT, ONE_WILL_DO, Example, all_scenes, examples
from wellkept import Memory
from wellkept.inference.network import Vector
from wellkept.inference.ranker import Sort

_SHARED_PENALTY, _OWN_PENALTY = 0.5, 10.0
_BIAS_SIZE = 0.005
_STEPS, _LONGEST_STEP = 16, 2.0


def train(outside: Path, target: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, Memory(folder, timezone="UTC") as memory:
        taught = [scene for scene in all_scenes(outside) if scene.writer not in HELD_OUT]
        np.savez(target, **fit([one for scene in taught for one in examples(memory, scene)]))


def fit(taught: Sequence[Example]) -> dict[str, Vector]:
    which = _fit([one for one in taught if any(one.needed)])
    # Whether any is needed is a choice too: between the likeliest match and a row of noughts.
    choices = [
        Example(sort, np.stack([best, 0 * best]), [any(needed), not any(needed)])
        for sort, features, needed in taught
        if len(best := features[np.argmax(features @ which[sort])])
    ]
    return {"which": which, "any": _fit(choices)}


def _fit(taught: Sequence[Example]) -> Vector:
    """A softmax over each example's rows, by Newton's method. Row 0 of the weights is the shared one."""
    width = taught[0].features.shape[1]
    weights = np.zeros((1 + len(Sort), width))
    # By each feature's size where it is not nought, or those that are 0 or 1 would get off lightly.
    rows = np.concatenate([one.features[:5] for one in taught])
    sizes = (rows**2).sum(axis=0) / np.maximum((rows != 0).sum(axis=0), 1)
    sizes[-1] = _BIAS_SIZE
    penalties = np.kron([_SHARED_PENALTY] + [_OWN_PENALTY] * len(Sort), sizes + _BIAS_SIZE)
    by_sort = {sort: _Choices([one for one in taught if one.sort is sort]) for sort in Sort}
    for _ in range(_STEPS):
        slope, curve = penalties * weights.ravel(), np.diag(penalties)
        for sort, choices in by_sort.items():
            own_slope, own_curve = choices.derivatives(weights[0] + weights[1 + sort])
            used = np.isin(np.arange(len(weights)), (0, 1 + sort))
            slope += np.kron(used, own_slope)
            curve += np.kron(np.outer(used, used), own_curve)
        step = np.linalg.solve(curve, slope).reshape(weights.shape)
        weights -= step * min(1, _LONGEST_STEP / np.abs(step).max())
    return (weights[0] + weights[1:]).astype(np.float32)


class _Choices:
    def __init__(self, taught: Sequence[Example]) -> None:
        self._rows = np.concatenate([one.features for one in taught]).astype(np.float64)
        self._sizes = np.array([len(one.needed) for one in taught])
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._needed = np.concatenate([one.needed for one in taught])
        self._one_will_do = taught[0].sort in ONE_WILL_DO

    def derivatives(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = self._rows @ weights
        shares = np.exp(scores - np.maximum.reduceat(scores, self._starts).repeat(self._sizes))
        shares /= np.add.reduceat(shares, self._starts).repeat(self._sizes)
        expected = np.add.reduceat(weighted := self._rows * shares[:, None], self._starts)
        wanted = self._needed * (shares if self._one_will_do else 1.0)
        wanted /= np.add.reduceat(wanted, self._starts).repeat(self._sizes)
        return expected.sum(axis=0) - wanted @ self._rows, weighted.T @ self._rows - expected.T @ expected
