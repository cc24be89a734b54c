"""The model card's figures, on the writers who are held out: python -m training.ranker.measure OUTSIDE"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from training.ranker import scenes
from training.ranker.examples import HELD_OUT, ONE_WILL_DO, all_scenes, items_of_records
from wellkept import Memory
from wellkept.inference import ranker
from wellkept.inference.network import softmax
from wellkept.inference.ranker import Sort
from wellkept.inference.task_map import TaskMap
from wellkept.memory.recall import search as recall
from wellkept.memory.recall.query import Query
from wellkept.models.enums import MemoryKind

_SHOWN = {Sort.FACT: 3, Sort.CHAT: 10}  # Else 5.
_STEEPNESS = 20


def report(title: str, memory: Memory, held_out: list[scenes.Scene]) -> None:
    found, silent = defaultdict(list), defaultdict(list)
    for scene in held_out:
        space = scenes.store(memory, scene)
        items, present = items_of_records(space, scene), max(one.at for one in space.store.find(space.own()))
        kinds = [MemoryKind.MESSAGE] if scene.transcripts else list(MemoryKind)
        for ask in scene.asks:
            shown = recall.search(Query(space, ask.text, _SHOWN.get(scene.sort, 5), present), kinds)
            given = ask.needs & {item for one in shown for item in items[one.record.id]}
            if not ask.needs:
                silent[scene.sort].append(not shown)
            else:
                one_will_do = scene.sort in ONE_WILL_DO
                found[scene.sort].append(bool(given) if one_will_do else len(given) / len(ask.needs))
    for sort, shares in found.items():
        quiet = f"silent for {mean(silent[sort]):.2f} of {len(silent[sort])}"
        print(f"{title}, {sort.name.lower()}: found {mean(shares):.2f} of {len(shares)}, {quiet}", flush=True)


def by_strength(sort: Sort, features: list[ranker.Features]) -> tuple[float, list[float]]:
    return 1.0, list(softmax([-_STEEPNESS * one.behind_the_best for one in features]))


if __name__ == "__main__":
    held_out = [scene for scene in all_scenes(Path(sys.argv[1])) if scene.writer in HELD_OUT]
    with tempfile.TemporaryDirectory() as folder, Memory(folder, timezone="UTC") as memory:
        report("As it ships", memory, held_out)
        with patch.object(ranker, "chances", by_strength), patch.object(recall, "NEGLIGIBLE", 0):
            report("Without the ranker", memory, held_out)
        with patch.object(TaskMap, "towards_notes", lambda _, vector: vector):
            report("Without the task map", memory, [scene for scene in held_out if scene.sort is Sort.NOTE])
