"""Texts to unit vectors."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from wellkept.inference.files import POOLING, ModelFiles, PinnedFiles
from wellkept.inference.network import Network, Vector

_MAX_TOKENS = 256
_MAX_CHARACTERS = 4000  # More than the tokens can hold; spares the tokenizer the rest.
_REMEMBERED = 512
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


Encode = Callable[[Sequence[str]], Sequence[Vector]]


class Embedder:
    """Gives float32 vectors of length 1. One that calls an endpoint may raise ModelError."""

    def __init__(self, encode: Encode, *, calibrate: bool = True) -> None:
        self._encode = encode
        self._centre: Vector | float = 0.0
        # A new fact is embedded for the index, and again to find the facts that it may change.
        self._recent: dict[str, Vector] = {}
        self._examples: dict[tuple[str, ...], Vector] = {}
        if calibrate:  # Many models put all texts close together. The thresholds expect strangers near 0.
            centre = np.mean([_unit(vector) for vector in encode(_STRANGERS)], axis=0)
            self._centre = centre if centre @ centre > 0.3 else 0.0

    def embed(self, text: str) -> Vector:
        return self.embed_all([text])[0]

    def examples(self, texts: tuple[str, ...]) -> Vector:
        """One row for each of some fixed texts that others are compared with. They are embedded once."""
        if texts not in self._examples:
            self._examples[texts] = np.stack(self.embed_all(texts))
        return self._examples[texts]

    def embed_all(self, texts: Sequence[str]) -> list[Vector]:
        texts = [text[:_MAX_CHARACTERS].replace("_", " ") or " " for text in texts]  # get_user is two words.
        recent = self._recent
        if missing := [text for text in dict.fromkeys(texts) if text not in recent]:
            for text, vector in zip(missing, self._encode(missing), strict=True):
                recent[text] = _unit(_unit(vector) - self._centre)
        if len(recent) > _REMEMBERED:
            self._recent = {}
        return [recent[text] for text in texts]


def onnx_embedder(files: ModelFiles) -> Embedder:
    network = Network(files, _MAX_TOKENS)
    pooling = files.folder / POOLING
    first_token = pooling.is_file() and bool(_CLS_POOLING.search(pooling.read_text("utf-8")))

    def pooled(output: Vector) -> Vector:
        return output if output.ndim == 1 else output[0].copy() if first_token else output.mean(axis=0)

    return Embedder(
        lambda texts: [pooled(network.run(text)) for text in texts],
        calibrate=not isinstance(files, PinnedFiles),
    )


def _unit(vector: Vector) -> Vector:
    return np.asarray(vector / (np.linalg.norm(vector) or 1), dtype=np.float32)
