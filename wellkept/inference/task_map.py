"""Moves a prompt's vector towards the project notes that it needs, and says whether any note matters.

The weights fit only the default embedder. training/task_map holds the data and the model card.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from wellkept.inference.network import Vector
from wellkept.inference.trained import load_weights

KEYWORD_WEIGHT = 0.25
EXACT_WEIGHT = 0.3
LEAST_CHANCE = 0.25  # Low, as a missed note costs more than a needless one.
# The gate has seen only prompts about code, so it has no say over a note that is plainly close.
CLOSE_SCORE = 0.45
# Wording alone would pass any task, even in a store whose few notes are about something else.
LEAST_SCORE = 0.18
_SHARPNESS = 3.0
_MOST_NOTES = 500  # The largest store in training.


@dataclass(frozen=True)
class TaskMap:
    anchors: Vector  # One row for each kind of task.
    moves: Vector  # For each anchor, where the notes for such a task lie.
    wording: Vector  # Tells project work from small talk and general questions. The bias is last.
    gate: Vector  # A weight for each of `gate_inputs`.

    def towards_notes(self, query: Vector) -> Vector:
        """The unit vector to search the notes with."""
        moved = query + closeness(query, self.anchors) @ self.moves
        return np.asarray(moved / np.linalg.norm(moved), dtype=np.float32)

    def any_note_matters(self, query: Vector, scores: Sequence[float], notes: int) -> bool:
        """Takes the unmoved vector, the best hits' `note_score`, and how many notes were searched."""
        if len(scores) == 0 or max(scores) < LEAST_SCORE:
            return False
        return bool(max(scores) >= CLOSE_SCORE) or self.chance(query, scores, notes) >= LEAST_CHANCE

    def chance(self, query: Vector, scores: Sequence[float], notes: int) -> float:
        """From 0 to 1, for at least one score."""
        return 0.5 + 0.5 * math.tanh(float(self.gate @ gate_inputs(self.wording, query, scores, notes)) / 2)


def note_score(similarity: float, keyword: float, exact: float) -> float:
    """What notes are ranked by. `similarity` is the cosine with the moved vector."""
    return similarity + KEYWORD_WEIGHT * keyword + EXACT_WEIGHT * exact


def closeness(query: Vector, anchors: Vector) -> Vector:
    """Falls quickly with distance, so that a prompt unlike any in training is hardly moved."""
    return np.asarray(np.exp(_SHARPNESS * (query @ anchors.T - 1)), dtype=np.float32)


def gate_inputs(wording: Vector, query: Vector, scores: Sequence[float], notes: int) -> Vector:
    # The best of many notes is closer by chance than the best of few.
    size = math.log(min(max(notes, 1), _MOST_NOTES))
    return np.array([query @ wording[:-1] + wording[-1], max(scores), size, 1], dtype=np.float32)


@cache
def task_map() -> TaskMap:
    stored = load_weights("task_map")
    # The two tables are stored as bytes, with a scale for each row.
    anchors, moves = (stored[name] * stored[f"{name}_scale"] for name in ("anchors", "moves"))
    return TaskMap(anchors, moves, stored["wording"], stored["gate"])
