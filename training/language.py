"""A score for each token that tells English from other languages in the Latin script.

A linear model on the publisher's token embeddings, in which the pieces of foreign words lie together.
So a few sentences of each language are enough, and every token gets a score.
"""

from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from training import sources
from training.base import model_files, text_ids
from training.deberta import WIDTH, Deberta
from wellkept.inference.readable import DOUBT_TOKENS, prose

_PENALTY, _TERSE_COPIES = 3e-3, 10
# A text is foreign when its score passes 1. This is the slope of the log odds there.
_STEEPNESS = 3


def english(outside: Path, held_out: bool) -> list[str]:
    texts = [text for _, text in sources.written_rows("statements.tsv", held_out)]
    texts += [text for row in sources.written_rows("changes.tsv", held_out) for text in row[:2]]
    texts += [row["text"] for row in sources.prompts(outside, held_out)]
    return texts + [line for lines in sources.rule_books(outside, held_out) for line in lines]


def foreign(held_out: bool) -> list[str]:
    return [text for _, text in sources.written_rows("languages.tsv", held_out)]


def train(outside: Path, target: Path) -> None:
    table = Deberta(model_files().folder).weight("embeddings.word_embeddings.weight")
    table = functional.pad(functional.layer_norm(table, (WIDTH,)), (0, 1), value=1.0)

    def features(texts: list[str]) -> torch.Tensor:
        rows = [text_ids(prose(text)) for text in texts]
        return torch.stack([table[ids].sum(0) / (len(ids) + DOUBT_TOKENS) for ids in rows])

    terse = [text for (text,) in sources.all_rows("terse.tsv")]
    readable, unreadable = features(english(outside, False) + terse * _TERSE_COPIES), features(foreign(False))
    weights = torch.zeros(WIDTH + 1, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        # Turning English down is the worse error, since nearly all text is English.
        total = 4 * functional.softplus(_STEEPNESS * (readable @ weights - 1)).mean()
        total += functional.softplus(_STEEPNESS * (1 - unreadable @ weights)).mean()
        total += _PENALTY * _STEEPNESS**2 * weights.square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    np.savez_compressed(target, foreignness=(table @ weights).detach().round(decimals=1).half().numpy())
