"""Models that a program supplies in place of ours."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from wellkept.inference.embedder import Embedder
from wellkept.inference.files import SUPPLIED, NoFiles
from wellkept.inference.judge import Inference
from wellkept.inference.lazy import LazyModel


class Encoder(Protocol):
    """An embedder. A model of sentence-transformers fits as it is.

    If it has a `name`, the store tells its vectors from others by that, and otherwise by its class.
    """

    def encode(self, texts: list[str], /) -> Any:
        """One vector for each text, as an array or as lists of numbers."""


class Entailment(Protocol):
    """A judge of whether two questions may mean the same. If so, the later answer stops the earlier."""

    def weigh(self, premise: str, hypothesis: str, /) -> Sequence[float]:
        """The probabilities of contradiction, entailment and neither, in that order."""


class SuppliedJudge:
    def __init__(self, model: Entailment) -> None:
        self._model = model

    def weigh(self, premise: str, hypothesis: str) -> Inference:
        return Inference(*self._model.weigh(premise, hypothesis))


def supplied_embedder(encoder: Encoder) -> LazyModel[Embedder]:
    def encode(texts: Sequence[str]) -> list[Any]:
        return list(np.asarray(encoder.encode(list(texts)), dtype=np.float32))

    return LazyModel(_named_after(encoder), lambda _: Embedder(encode), offline=True, progress=False)


def supplied_judge(model: Entailment) -> LazyModel[SuppliedJudge]:
    return LazyModel(_named_after(model), lambda _: SuppliedJudge(model), offline=True, progress=False)


def _named_after(model: object) -> NoFiles:
    return NoFiles(f"{SUPPLIED}{getattr(model, 'name', None) or type(model).__name__}")
