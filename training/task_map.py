"""The task map: from a developer's prompt to the project notes that it needs."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from training import sources
from training.base import embedder, logistic
from wellkept.inference.network import Vector
from wellkept.inference.task_map import closeness

_DATA = sources.DATA / "tasks"
_RIDGE, _WORDING_PENALTY = 0.1, 0.3
_STRIDE = 3.0  # Ridge regression shortens the moves, and ranking is best when they are longer again.


class Note(NamedTuple):
    project: int
    vector: Vector
    prompts: Vector  # One row for each prompt that needs it.


def train(outside: Path, target: Path) -> None:
    notes = read_notes()
    (anchors, anchors_scale), (moves, moves_scale) = map(_as_bytes, fit_map(notes))
    tables = {"anchors": anchors, "anchors_scale": anchors_scale, "moves": moves, "moves_scale": moves_scale}
    np.savez_compressed(target, wording=_fit_wording(notes), **tables)


def read_notes() -> list[Note]:
    """Each file has a writer of its own. A line that starts with `# ` begins a project."""
    notes, project = [], 0
    for path in sorted(_DATA.glob("notes_*.tsv")):
        for line in filter(None, path.read_text("utf-8").splitlines()):
            if line.startswith("# "):
                project += 1
            else:
                vector, *prompts = embedder().embed_all(line.split("\t"))
                notes.append(Note(project, vector, np.stack(prompts)))
    return notes


def fit_map(notes: Sequence[Note]) -> tuple[Vector, Vector]:
    """Kernel ridge regression from a prompt to what sets its note apart from the project's other notes."""
    projects = {note.project for note in notes}
    centres = {one: np.mean([n.vector for n in notes if n.project == one], axis=0) for one in projects}
    anchors = np.stack([note.prompts.mean(axis=0) for note in notes])
    anchors /= np.linalg.norm(anchors, axis=1, keepdims=True)
    near = closeness(np.concatenate([note.prompts for note in notes]), anchors).astype(np.float64)
    wanted = np.stack([note.vector - centres[note.project] for note in notes for _ in note.prompts])
    moves = np.linalg.solve(near.T @ near + _RIDGE * closeness(anchors, anchors), near.T @ wanted)
    return anchors, (_STRIDE * moves).astype(np.float32)


def _fit_wording(notes: Sequence[Note]) -> Vector:
    lines = (_DATA / "no_note.tsv").read_text("utf-8").splitlines()
    others = np.stack(embedder().embed_all([line for line in lines if not line.startswith("# ")]))
    vectors = np.concatenate([*(note.prompts for note in notes), others])
    labels = np.arange(len(vectors)) < len(vectors) - len(others)
    weights = np.where(labels, len(others) / labels.sum(), 1)
    return logistic(np.c_[vectors, np.ones(len(vectors))], labels, weights, _WORDING_PENALTY)


def _as_bytes(table: Vector) -> tuple[np.ndarray, Vector]:
    scale = np.abs(table).max(axis=1, keepdims=True) / 127
    return np.round(table / scale).astype(np.int8), scale
