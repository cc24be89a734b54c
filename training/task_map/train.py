"""Writes the weights: python -m training.task_map.train"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np

from training.task_map.examples import Note, embed, embed_all, read_no_note_prompts, read_notes, search
from wellkept.inference.network import Vector
from wellkept.inference.task_map import TaskMap, closeness, gate_inputs

WEIGHTS = Path(__file__).parents[2] / "wellkept" / "inference" / "weights" / "task_map.npz"
SEED = 0
FOLDS = 5
RIDGE = 1.0
STRIDE = 3.0  # Ridge regression shortens the moves, and ranking is best when they are longer again.
WORDING_PENALTY = 0.3
STORE_SIZES = (1, 3, 10, 40, 150, 500)
# Project work whose note is not stored. It looks like any other task, so at full weight it would silence
# the tasks whose note is only loosely worded like them.
MISSING_NOTE_WEIGHT = 0.25


def fit_map(notes: Sequence[Note]) -> tuple[Vector, Vector]:
    """Kernel ridge regression from a prompt to what sets its note apart from the project's other notes."""
    projects = {note.project for note in notes}
    centres = {p: embed_all([n.text for n in notes if n.project == p]).mean(axis=0) for p in projects}
    anchors = np.stack([embed_all(note.prompts).mean(axis=0) for note in notes])
    anchors /= np.linalg.norm(anchors, axis=1, keepdims=True)
    near = closeness(embed_all(_prompts(notes)), anchors).astype(np.float64)
    wanted = np.stack([embed(note.text) - centres[note.project] for note in notes for _ in note.prompts])
    moves = np.linalg.solve(near.T @ near + RIDGE * closeness(anchors, anchors), near.T @ wanted)
    return anchors, (STRIDE * moves).astype(np.float32)


def fit_wording(notes: Sequence[Note], no_note: Sequence[str]) -> Vector:
    prompts = _prompts(notes)
    vectors = embed_all([*prompts, *no_note])
    labels = np.arange(len(vectors)) < len(prompts)
    weights = np.where(labels, len(no_note) / len(prompts), 1)
    return _logistic(np.c_[vectors, np.ones(len(vectors))], labels, weights, WORDING_PENALTY)


def fit_gate(notes: Sequence[Note], no_note: Sequence[str]) -> Vector:
    inputs, labels, weights = map(np.array, zip(*_gate_examples(notes, no_note), strict=True))
    weights[labels] *= weights[~labels].sum() / weights[labels].sum()
    return _logistic(inputs, labels, weights, 0.01)


def _gate_examples(notes: Sequence[Note], no_note: Sequence[str]) -> Iterator[tuple[Vector, bool, float]]:
    """Each is scored by a map that never saw its project, or the gate would expect scores too good."""
    random = Random(SEED)
    missing_weight = MISSING_NOTE_WEIGHT * len(no_note) / len(_prompts(notes))
    for fold in range(FOLDS):
        seen = [note for note in notes if note.project % FOLDS != fold]
        unseen = [note for note in notes if note.project % FOLDS == fold]
        wording = fit_wording(seen, [prompt for i, prompt in enumerate(no_note) if i % FOLDS != fold])
        model = TaskMap(*fit_map(seen), wording, gate=np.zeros(0, np.float32))
        for note in unseen:
            for prompt in note.prompts:
                size = random.choice(STORE_SIZES)
                others = _neighbours(note, notes, size, random)
                query = embed(prompt)
                moved = model.towards_notes(query)
                scores = search(prompt, moved, [note.text, *others[:-1]])
                if sum(score > scores[0] for score in scores) < 5:  # Otherwise passing is of no use.
                    yield gate_inputs(wording, query, scores, size), True, 1.0
                scores = search(prompt, moved, others)
                yield gate_inputs(wording, query, scores, size), False, missing_weight
        for prompt in no_note[fold::FOLDS]:
            query = embed(prompt)
            for size in STORE_SIZES:
                others = _neighbours(random.choice(unseen), notes, size, random)
                scores = search(prompt, model.towards_notes(query), others)
                yield gate_inputs(wording, query, scores, size), False, 1 / len(STORE_SIZES)


def _neighbours(note: Note, notes: Sequence[Note], count: int, random: Random) -> list[str]:
    """Other notes: first of its project, then of its fold, then any."""
    others = [other for other in notes if other is not note]
    random.shuffle(others)
    others.sort(key=lambda other: (other.project != note.project, (other.project - note.project) % FOLDS > 0))
    return [other.text for other in others[:count]]


def _prompts(notes: Sequence[Note]) -> list[str]:
    return [prompt for note in notes for prompt in note.prompts]


def _logistic(inputs: np.ndarray, labels: np.ndarray, weights: np.ndarray, penalty: float) -> Vector:
    """By Newton's method, which needs no learning rate."""
    fitted = np.zeros(inputs.shape[1])
    for _ in range(15):
        chances = 1 / (1 + np.exp(-inputs @ fitted))
        slope = inputs.T @ (weights * (chances - labels)) + penalty * fitted
        curve = (inputs.T * weights * chances * (1 - chances)) @ inputs + penalty * np.eye(len(fitted))
        fitted -= np.linalg.solve(curve, slope)
    return fitted.astype(np.float32)


def _as_bytes(table: Vector) -> tuple[np.ndarray, Vector]:
    scale = np.abs(table).max(axis=1, keepdims=True) / 127
    return np.round(table / scale).astype(np.int8), scale


def main() -> None:
    notes, no_note = read_notes("notes.tsv"), read_no_note_prompts()
    (anchors, anchors_scale), (moves, moves_scale) = map(_as_bytes, fit_map(notes))
    gate = fit_gate(notes, no_note)
    np.savez_compressed(
        WEIGHTS,
        anchors=anchors,
        anchors_scale=anchors_scale,
        moves=moves,
        moves_scale=moves_scale,
        wording=fit_wording(notes, no_note),
        gate=gate,
    )
    print(f"{len(notes)} notes, {len(_prompts(notes))} prompts that need one, {len(no_note)} that need none")
    print(f"Gate weights for wording, best score, log of notes, and bias: {gate.round(3)}")


if __name__ == "__main__":
    main()
