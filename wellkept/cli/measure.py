"""`wellkept eval` and `wellkept benchmark`. Both work in a scratch store, never in the user's."""

import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import numpy as np
from cyclopts import Parameter, validators

from wellkept.cli.common import Flag, StoreOptions, show
from wellkept.integrations import evaluation
from wellkept.memory.facade import Memory
from wellkept.models.enums import MemoryAction


@contextmanager
def scratch_memory() -> Iterator[Memory]:
    with (
        tempfile.TemporaryDirectory() as folder,
        StoreOptions(data_dir=folder, workspace="scratch").open() as memory,
    ):
        yield memory


def evaluate(*, datasets: Path | None = None, json: Flag = False) -> None:
    """Mark decisions strictly against data sets. Exits with 1 if a case fails.

    Args:
        datasets: A JSON file or a folder of them. Default: the built-in sets.
        json: Print the result as JSON.
    """
    loaded = evaluation.load_datasets(datasets)
    with scratch_memory() as memory:
        results = [evaluation.mark(memory.in_workspace(f"set {n}"), one) for n, one in enumerate(loaded)]
        warnings = memory.status().warnings
    lines = []
    for marks in results:
        lines.append(f"{marks.dataset}: {marks.correct} of {marks.total}")
        lines += [f"  {miss.query!r}: expected {miss.expected}, got {miss.actual}" for miss in marks.failures]
    show(json, results, lines, warnings)
    if any(marks.failures for marks in results):
        sys.exit(1)


def benchmark(
    *queries: str,
    repeat: Annotated[int, Parameter(validator=validators.Number(gte=1))] = 1,
    json: Flag = False,
) -> None:
    """Time decisions against the built-in answers.

    Args:
        queries: Questions to time. Default: the built-in cases.
        repeat: How many times to ask each.
        json: Print the result as JSON.
    """
    datasets = evaluation.load_datasets(None)
    cases = [case.query for dataset in datasets for case in dataset.cases]
    actions: Counter[str] = Counter({action.value: 0 for action in MemoryAction})
    times = []
    with scratch_memory() as memory:
        for dataset in datasets:
            evaluation.seed(memory, dataset)
        memory.resolve("How can I get rid of a Docker image?")  # Loads both models.
        for query in list(queries or cases) * repeat:
            started = time.perf_counter()
            actions[memory.resolve(query).action.value] += 1
            times.append(1000 * (time.perf_counter() - started))
        warnings = memory.status().warnings
    figures = {
        "queries": len(times),
        **{
            f"{action}_rate": round(actions[action] / len(times), 4)
            for action in ("replay", "restore", "verify")
        },
        "hit_rate": round(1 - actions["none"] / len(times), 4),
        "avg_latency_ms": round(float(np.mean(times)), 2),
        "p95_latency_ms": round(float(np.percentile(times, 95)), 2),
    }
    lines = [f"{name:<16}{value}" for name, value in figures.items()]
    show(json, figures | {"action_counts": dict(actions)}, lines, warnings)
