"""Train the readers: python -m training.train OUTSIDE [--reader NAME]"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training import (
    change_examples,
    keeping_examples,
    language,
    open_examples,
    plain_examples,
    questions,
    screen,
    task_map,
)
from training.base import model_files, pair_ids
from training.deberta import WIDTH, Deberta
from training.ranker import fit as ranker

WEIGHTS = Path(__file__).parents[1] / "wellkept" / "inference" / "weights"
_SEED, _RANK, _BATCH_TOKENS = 13, 16, 640
_ADAPTER_RATE, _HEAD_RATE, _WARM_UP = 1e-3, 2e-4, 0.05


class Example(NamedTuple):
    ids: list[int]
    targets: list[tuple[slice, list[float]]]  # Tokens to average, and the probability of each class.


def change_epoch(outside: Path, random: Random) -> list[Example]:
    return [
        _pair_example(*pair) for pair in change_examples.epoch(outside, random) + plain_examples.epoch(random)
    ]


def change_revision(outside: Path, random: Random) -> list[Example]:
    """Among enough of the earlier examples that those are not forgotten."""
    pairs = change_examples.revision(outside, random)
    return [_pair_example(*pair) for pair in pairs] + random.sample(change_epoch(outside, random), len(pairs))


def change_closing(outside: Path, random: Random) -> list[Example]:
    pairs = change_examples.terse(random) + random.sample(plain_examples.epoch(random), 1300)
    pairs += 2 * change_examples.personal_strangers(held_out=False)
    return [_pair_example(*pair) for pair in pairs] + random.sample(change_revision(outside, random), 3200)


def change_open(outside: Path, random: Random) -> list[Example]:
    pairs = open_examples.epoch(random)
    return [_pair_example(*pair) for pair in pairs] + random.sample(change_closing(outside, random), 3000)


def _pair_example(older: str, newer: str, target: float) -> Example:
    return Example(pair_ids(older, newer), [(slice(0, 1), [1 - target, target])])


def keeping_epoch(outside: Path, random: Random) -> list[Example]:
    examples = [
        Example(*keeping_examples.labelled(parts)) for parts in keeping_examples.epoch(outside, random)
    ]
    return [example for example in examples if example.targets]


def change_head(base: Deberta) -> dict[str, Tensor]:
    """Starts as the publisher's head, with a contradiction for a change."""
    weight, bias = base.weight("classifier.weight"), base.weight("classifier.bias")
    return {
        "head_hidden": base.weight("pooler.dense.weight").T.clone(),
        "head_hidden_bias": base.weight("pooler.dense.bias").clone(),
        "head_output": torch.stack([weight[1:].mean(0), weight[0]], dim=1) / 2,
        "head_output_bias": torch.stack([bias[1:].mean(), bias[0]]) / 2,
    }


def keeping_head(base: Deberta) -> dict[str, Tensor]:
    return {
        "head_hidden": torch.randn(WIDTH, WIDTH) / WIDTH**0.5,
        "head_hidden_bias": torch.zeros(WIDTH),
        "head_output": torch.zeros(WIDTH, len(keeping_examples.CLASSES)),
        "head_output_bias": torch.zeros(len(keeping_examples.CLASSES)),
    }


class Stage(NamedTuple):
    epoch: Callable[[Path, Random], list[Example]]
    epochs: int
    new_head: Callable[[Deberta], dict[str, Tensor]] | None  # None carries on from the stage before.
    dropout: float = 0.0
    pace: float = 1.0  # Scales the learning rates.
    halfway: bool = (
        False  # Average the result with the weights that it started from, so that less is forgotten.
    )


RECIPES = {
    "change": [
        Stage(change_epoch, 5, change_head, dropout=0.05),
        Stage(change_revision, 2, None, dropout=0.05, pace=0.4, halfway=True),
        Stage(change_closing, 1, None, dropout=0.05, pace=0.3),
        Stage(change_open, 1, None, dropout=0.05, pace=0.25),
    ],
    "keeping": [Stage(keeping_epoch, 4, keeping_head)],
}


def load_weights(file: Path) -> dict[str, Tensor]:
    with np.load(file) as stored:
        return {name: torch.tensor(stored[name]).float() for name in stored}


def head_logits(vectors: Tensor, weights: dict[str, Tensor]) -> Tensor:
    hidden = functional.gelu(
        vectors @ weights["head_hidden"] + weights["head_hidden_bias"], approximate="tanh"
    )
    return hidden @ weights["head_output"] + weights["head_output_bias"]


def batches(examples: list[Example], random: Random) -> list[list[Example]]:
    """Examples of like length go together, so that little is spent on padding."""
    grouped: list[list[Example]] = [[]]
    for example in sorted(examples, key=lambda example: len(example.ids) + 2 * random.random()):
        if grouped[-1] and (len(grouped[-1]) + 1) * len(example.ids) > _BATCH_TOKENS:
            grouped.append([])
        grouped[-1].append(example)
    random.shuffle(grouped)
    return grouped


def train(stage: Stage, outside: Path, target: Path) -> None:
    torch.manual_seed(_SEED)
    random, base = Random(_SEED), Deberta(model_files().folder, stage.dropout)
    positions = base.positions()
    weights = base.new_adapter(_RANK) | stage.new_head(base) if stage.new_head else load_weights(target)
    head = {name: tensor.requires_grad_() for name, tensor in weights.items() if name.startswith("head_")}
    adapter = {name: tensor.requires_grad_() for name, tensor in weights.items() if name not in head}
    steps = [batch for _ in range(stage.epochs) for batch in batches(stage.epoch(outside, random), random)]
    groups = [
        {"params": adapter.values(), "lr": _ADAPTER_RATE * stage.pace},
        {"params": head.values(), "lr": _HEAD_RATE * stage.pace},
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * len(steps)), 1 - step / len(steps))
    )
    started, losses = time.monotonic(), []
    for number, batch in enumerate(steps, 1):
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(one.ids) for one in batch], batch_first=True)
        hidden = base(ids, adapter, positions, ids == 0)
        pooled = [
            row[tokens].mean(0) for row, one in zip(hidden, batch, strict=True) for tokens, _ in one.targets
        ]
        wanted = torch.tensor([classes for one in batch for _, classes in one.targets])
        loss = functional.cross_entropy(head_logits(torch.stack(pooled), head), wanted, label_smoothing=0.01)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        losses.append(loss.item())
        if number % 100 == 0 or number == len(steps):
            seconds = time.monotonic() - started
            print(
                f"{target.stem} {number}/{len(steps)}: loss {np.mean(losses[-100:]):.3f}, {seconds:.0f} s",
                flush=True,
            )
    _save(weights, target, stage.halfway)


def _save(weights: dict[str, Tensor], target: Path, halfway: bool) -> None:
    trained = {name: tensor.detach().half() for name, tensor in weights.items()}
    if halfway:
        earlier = load_weights(target)
        trained = {name: ((earlier[name] + tensor.float()) / 2).half() for name, tensor in trained.items()}
    np.savez(target, **{name: tensor.numpy() for name, tensor in trained.items()})


def main() -> None:
    small = {"screen": screen.train, "language": language.train, "questions": questions.train}
    small |= {"task_map": task_map.train, "ranker": ranker.train}  # The ranker comes last: it uses the rest.
    readers = [*RECIPES, *small]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outside", type=Path, help="the folder of outside text; see README.md")
    parser.add_argument("--reader", choices=readers, help="train only this one")
    parser.add_argument("--into", type=Path, default=WEIGHTS, help="where to write the weights")
    arguments = parser.parse_args()
    torch.set_num_threads(1)  # The result of a sum depends on how it is divided among threads.
    for name in [arguments.reader] if arguments.reader else readers:
        target = arguments.into / f"{name}.npz"
        if name in RECIPES:
            for stage in RECIPES[name]:
                train(stage, arguments.outside, target)
        else:
            small[name](arguments.outside, target)


if __name__ == "__main__":
    main()
