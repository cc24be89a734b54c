"""The screen: a small network on two notes, which says whether the change reader need be asked."""

from functools import cache
from itertools import permutations
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch.nn import functional

from training import change_examples, plain_examples, sources
from training.base import embedder
from training.change_examples import Pair
from training.questions import word_rows
from wellkept.inference.network import Vector
from wellkept.inference.screen import vector_features
from wellkept.inference.trained import WORD_FEATURES

_SEED, _HIDDEN, _EPOCHS, _BATCH, _DROPOUT = 13, 64, 12, 128, 0.3
_RATE, _WORD_RATE = 5e-4, 1e-2
_MISSED_CHANGE = 3.0  # How much more it costs than a needless reading.


def requests(outside: Path, held_out: bool) -> list[Pair]:
    """Questions and passing remarks, each with its nearest. They state nothing, so none outdates another."""
    texts = [text for label, text in sources.written_rows("statements.tsv", held_out) if label == "N"]
    texts += [query for _, query in sources.written_rows("questions.tsv", held_out)]
    texts += [case.question for case in change_examples.writers_cases(held_out)]
    said = sources.prompts(outside, held_out) + sources.memora(outside, held_out)
    texts += [row["text"] for row in said if not row["keep"] and len(row["text"]) < 200]
    random = Random(_SEED)
    texts = [random.choice([text, text.lower().rstrip(".?")]) for text in dict.fromkeys(texts) if text]
    pairs = [Pair(older, newer, 0.0) for near in sources.neighbours(texts, 2) for older, newer, _ in near]
    rows = sources.written_rows("requests.tsv", held_out)  # Each row is on one topic.
    return pairs + [Pair(*pair, 0.0) for row in rows for pair in random.sample([*permutations(row, 2)], 12)]


def train(outside: Path, target: Path) -> None:
    torch.manual_seed(_SEED)
    random = Random(_SEED)
    pairs = (
        change_examples.epoch(outside, random) + plain_examples.epoch(random) + change_examples.terse(random)
    )
    pairs += change_examples.personal_strangers(held_out=False) + 2 * requests(outside, held_out=False)
    inputs = torch.tensor(np.array([vector_features(*_vectors(pair)) for pair in pairs]))
    changed = torch.tensor([float(pair.target > 0) for pair in pairs])
    hidden, output = torch.nn.Linear(inputs.shape[1], _HIDDEN), torch.nn.Linear(_HIDDEN, 1)
    network = torch.nn.Sequential(torch.nn.Dropout(_DROPOUT), hidden, torch.nn.ReLU(), output)
    older, newer = (torch.zeros(WORD_FEATURES, requires_grad=True) for _ in range(2))
    groups = [{"params": network.parameters()}, {"params": [older, newer], "lr": _WORD_RATE}]
    optimizer = torch.optim.AdamW(groups, lr=_RATE, weight_decay=0.5)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, _EPOCHS)
    for _ in range(_EPOCHS):
        for batch in torch.randperm(len(pairs)).split(_BATCH):
            odds = network(inputs[batch])[:, 0]
            odds += word_rows([pairs[number].older for number in batch]) @ older
            odds += word_rows([pairs[number].newer for number in batch]) @ newer
            weight = torch.tensor(_MISSED_CHANGE)
            functional.binary_cross_entropy_with_logits(odds, changed[batch], pos_weight=weight).backward()
            optimizer.step()
            optimizer.zero_grad()
        schedule.step()
    weights = {
        "hidden": hidden.weight,
        "hidden_bias": hidden.bias,
        "output": output.weight[0],
        "output_bias": output.bias[0],
        "older": older,
        "newer": newer,
    }
    np.savez(target, **{name: tensor.detach().half().numpy() for name, tensor in weights.items()})


def _vectors(pair: Pair) -> list[Vector]:
    return [_vector(pair.older), _vector(pair.newer)]


@cache
def _vector(text: str) -> Vector:
    return embedder().embed(text)
