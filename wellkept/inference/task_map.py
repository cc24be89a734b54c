"""Moves a prompt's vector towards the project notes that it needs, and tells project work from other talk.

The weights fit only the default embedder. training/task_map holds the data and the model card.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from wellkept.inference.network import Vector
from wellkept.inference.trained import load_weights

_SHARPNESS = 3.0


@dataclass(frozen=True)
class TaskMap:
    anchors: Vector  # One row for each kind of task.
    moves: Vector  # For each anchor, where the notes for such a task lie.
    wording: Vector  # The bias is last.

    def towards_notes(self, query: Vector) -> Vector:
        """The unit vector to search the notes with."""
        moved = query + closeness(query, self.anchors) @ self.moves
        return np.asarray(moved / np.linalg.norm(moved), dtype=np.float32)

    def about_work(self, query: Vector) -> float:
        """Log-odds that it is worded like project work, and not like small talk or a general question."""
        return float(query @ self.wording[:-1] + self.wording[-1])


def closeness(query: Vector, anchors: Vector) -> Vector:
    """Falls quickly with distance, so that a prompt unlike any in training is hardly moved."""
    return np.asarray(np.exp(_SHARPNESS * (query @ anchors.T - 1)), dtype=np.float32)


@cache
def task_map() -> TaskMap:
    stored = load_weights("task_map")
    # The two tables are stored as bytes, with a scale for each row.
    anchors, moves = (stored[name] * stored[f"{name}_scale"] for name in ("anchors", "moves"))
    return TaskMap(anchors, moves, stored["wording"])
