"""The question reader: a linear model of what a query asks for, on its words and its vector."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training import sources
from training.base import embedder
from wellkept.inference.trained import WORD_FEATURES, word_features

_PENALTY = 0.1
_VECTOR_SCALE = 5.0  # So that the penalty weighs on a unit vector about as it does on the words.


def examples(held_out: bool) -> list[tuple[str, list[bool]]]:
    """Each query, with its labels in the order of the fields of `Asks`."""
    rows = sources.written_rows("questions.tsv", held_out)
    return [(query, [letter in labels for letter in "PHWG"]) for labels, query in rows]


def word_rows(texts: list[str]) -> Tensor:
    rows = torch.zeros(len(texts), WORD_FEATURES)
    for row, text in zip(rows, texts, strict=True):
        row[word_features(text)] = 1
    return rows


def train(outside: Path, target: Path) -> None:
    queries, labels = map(list, zip(*examples(held_out=False), strict=True))
    words, wanted = word_rows(queries), torch.tensor(labels).float()
    vectors = torch.tensor(np.array(embedder().embed_all(queries))) * _VECTOR_SCALE
    both = _fit(torch.cat([words, vectors], dim=1), wanted)
    weights = {
        "words_alone": _fit(words, wanted),
        "words": both[:WORD_FEATURES],
        "vector": both[WORD_FEATURES:] * _VECTOR_SCALE,
    }
    np.savez_compressed(target, **{name: tensor.half().numpy() for name, tensor in weights.items()})


def _fit(inputs: Tensor, wanted: Tensor) -> Tensor:
    """It needs no bias, since every text has the features of its start and its end."""
    weights = torch.zeros(inputs.shape[1], wanted.shape[1], requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        total = functional.binary_cross_entropy_with_logits(inputs @ weights, wanted, reduction="sum")
        total += _PENALTY * weights.square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    return weights.detach()
