"""Texts to unit vectors."""

import functools
from typing import Protocol

import numpy as np

from wellkept.inference.files import ModelFiles
from wellkept.inference.network import Network, Vector

_MAX_TOKENS = 256
_MAX_CHARACTERS = 4000  # More than the tokens can hold; spares the tokenizer the rest.


class Embedder(Protocol):
    def embed(self, text: str) -> Vector:
        """A float32 vector of length 1."""


class OnnxEmbedder:
    def __init__(self, files: ModelFiles) -> None:
        self._network = Network(files, _MAX_TOKENS)
        # A new fact is embedded for the index, and again to find the facts that it may change.
        self._recent = functools.lru_cache(maxsize=512)(self._embed)

    def embed(self, text: str) -> Vector:
        return self._recent(text[:_MAX_CHARACTERS].replace("_", " "))  # get_user reads as two words.

    def _embed(self, text: str) -> Vector:
        vector = self._network.run(text).mean(axis=0)
        return np.asarray(vector / np.linalg.norm(vector), dtype=np.float32)
