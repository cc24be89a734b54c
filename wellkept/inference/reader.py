"""A trained reader: a low-rank adapter for the judge's model, and a head. `training/` makes them."""

import numpy as np

from wellkept.inference.network import Vector, softmax
from wellkept.inference.trained import load_weights


class Reader:
    def __init__(self, name: str) -> None:
        weights = load_weights(name)
        self._head = {key: weights.pop(key) for key in list(weights) if key.startswith("head_")}
        self.adapter: dict[str, Vector] = weights

    def classify(self, vector: Vector) -> list[float]:
        """The probability of each class."""
        hidden = _gelu(vector @ self._head["head_hidden"] + self._head["head_hidden_bias"])
        return softmax(hidden @ self._head["head_output"] + self._head["head_output_bias"])


def neutral_adapter(like: dict[str, Vector]) -> dict[str, Vector]:
    """An adapter of rank one that adds nothing, which leaves the publisher's model."""
    return {
        name: np.zeros_like(matrix[:, :1] if name.endswith("_down") else matrix[:1], order="C")
        for name, matrix in like.items()
    }


def _gelu(values: Vector) -> Vector:
    curve = np.tanh(np.sqrt(2 / np.pi) * (values + 0.044715 * values**3))
    return np.asarray(values * (1 + curve) / 2, dtype=np.float32)
