"""Texts to unit vectors."""

import functools
import re
from typing import Protocol

import numpy as np

from wellkept.inference.files import POOLING, ModelFiles, PinnedFiles
from wellkept.inference.network import Network, Vector

_MAX_TOKENS = 256
_MAX_CHARACTERS = 4000  # More than the tokens can hold; spares the tokenizer the rest.
_CLS_POOLING = re.compile(r'"pooling_mode_cls_token":\s*true')
_STRANGERS = [
    "I take the bus to work.",
    "How do I rename a branch?",
    "The soup needs more salt.",
    "Who won the match?",
    "My knee hurts in cold weather.",
    "Invoices are due within thirty days.",
    "Where is the nearest station?",
    "The server ran out of memory.",
    "She paints landscapes.",
    "What causes the tides?",
    "We adopted a kitten.",
    "Book a table for two.",
    "Interest rates rose again.",
    "Is the film worth seeing?",
    "The roof leaks.",
    "I never learnt to swim.",
]


class Embedder(Protocol):
    def embed(self, text: str) -> Vector:
        """A float32 vector of length 1."""


class OnnxEmbedder:
    def __init__(self, files: ModelFiles) -> None:
        self._network = Network(files, _MAX_TOKENS)
        pooling = files.folder / POOLING
        self._first_token = pooling.is_file() and bool(_CLS_POOLING.search(pooling.read_text("utf-8")))
        self._centre: Vector | float = 0.0
        if not isinstance(files, PinnedFiles):
            # Many models put all texts close together. The thresholds expect strangers near 0.
            centre = np.mean([self._embed(text) for text in _STRANGERS], axis=0)
            self._centre = centre if centre @ centre > 0.3 else 0.0
        # A new fact is embedded for the index, and again to find the facts that it may change.
        self._recent = functools.lru_cache(maxsize=512)(self._embed)

    def embed(self, text: str) -> Vector:
        return self._recent(text[:_MAX_CHARACTERS].replace("_", " "))  # get_user reads as two words.

    def _embed(self, text: str) -> Vector:
        vector = self._network.run(text)
        if vector.ndim == 2:  # One for each token.
            vector = vector[0] if self._first_token else vector.mean(axis=0)
        centred = vector / np.linalg.norm(vector) - self._centre
        return np.asarray(centred / np.linalg.norm(centred), dtype=np.float32)
