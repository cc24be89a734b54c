"""The data files, and the scores that a search of some notes would give."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from wellkept import Memory
from wellkept.inference.embedder import Embedder
from wellkept.inference.network import Vector
from wellkept.inference.task_map import note_score
from wellkept.language.identifiers import exact_names, exact_terms, share_named
from wellkept.language.terms import query_terms, terms
from wellkept.store import bm25

DATA = Path(__file__).parent / "data"


@dataclass(frozen=True)
class Note:
    text: str
    project: int
    prompts: tuple[str, ...]  # Each needs this note.


def read_notes(name: str) -> list[Note]:
    notes, project = [], -1
    for line in (DATA / name).read_text("utf-8").splitlines():
        if line.startswith("# "):
            project += 1
        else:
            text, *prompts = line.split("\t")
            notes.append(Note(text, project, tuple(prompts)))
    return notes


def read_no_note_prompts() -> list[str]:
    lines = (DATA / "no_note.tsv").read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("# ")]


@cache
def embed(text: str) -> Vector:
    return _embedder().embed(text)


def embed_all(texts: Sequence[str]) -> Vector:
    return np.stack([embed(text) for text in texts])


def search(prompt: str, vector: Vector, notes: Sequence[str]) -> list[float]:
    """Each note's score. It uses the store's arithmetic without a database, as training needs many stores."""
    held = [_indexed(note) for note in notes]
    postings = [
        np.array([i for i, (_, words) in enumerate(held) if term in words], dtype=np.int64)
        for term in query_terms(prompt) + exact_terms(prompt)
    ]
    usual_length = sum(length for length, _ in held) / len(held)
    names = exact_names(prompt)
    scores: list[float] = (embed_all(notes) @ vector).tolist()
    for i, share in zip(*bm25.rank(postings, len(notes)), strict=True):
        exact = share_named(names, notes[i]) if names else 0.0
        scores[i] = note_score(scores[i], bm25.adjust(share, held[i][0], usual_length), exact)
    return scores


@cache
def _indexed(note: str) -> tuple[int, frozenset[str]]:
    words = terms(note)
    return len(words), frozenset(words + exact_terms(note))


@cache
def _embedder() -> Embedder:
    with tempfile.TemporaryDirectory() as folder, Memory(folder) as memory:
        embedder = memory._base.engine.embedder.get(wait=True)  # noqa: SLF001
    if embedder is None:
        raise SystemExit("The embedder is missing: run `wellkept models download`.")
    return embedder
