"""Prints the model card's figures: python -m training.task_map.measure [projects.jsonl]"""

import json
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

from training.task_map.examples import embed, read_notes, search
from wellkept.inference.task_map import task_map

PROJECTS = Path(__file__).parents[2] / "benchmarks" / "data" / "projects.jsonl"
SHOWN = 5
STORE_SIZES = (1, 3, 10, 40, 150, 500)


@dataclass(frozen=True)
class Ask:
    sort: str
    prompt: str
    needs: list[str]
    notes: list[str]


def read_asks(path: Path) -> list[Ask]:
    asks = []
    for project in map(json.loads, path.read_text("utf-8").splitlines()):
        notes = {note["id"]: note["text"] for note in project["notes"]}
        for i, ask in enumerate(project["asks"]):
            # A file that names no sorts lists them in this order.
            by_place = "task" if i < 12 else "direct" if i < 17 else "chained"
            sort = ask.get("sort") or (by_place if ask["needs"] else "none")
            asks.append(Ask(sort, ask["ask"], [notes[key] for key in ask["needs"]], list(notes.values())))
    return asks


def recall(prompt: str, notes: Sequence[str], *, move: bool = True, gate: bool = True) -> list[str]:
    query = embed(prompt)
    scores = search(prompt, task_map().towards_notes(query) if move else query, notes)
    if gate and not task_map().any_note_matters(query, scores, len(notes)):
        return []
    return [notes[i] for i in np.argsort(scores)[::-1][:SHOWN]]


def success(needs: Sequence[str], shown: Sequence[str]) -> float:
    """The share of the needed notes that were shown or, where none is needed, whether none was."""
    return len(set(needs) & set(shown)) / len(needs) if needs else float(not shown)


def report(title: str, results: Mapping[str, list[float]]) -> None:
    print(f"{title:<14}", *(f"{sort} {np.mean(values):.3f}" for sort, values in results.items()), sep="  ")


def compare_stages(asks: Sequence[Ask]) -> None:
    for title, move, gate in (("No map", False, False), ("Map", True, False), ("Map and gate", True, True)):
        results = defaultdict(list)
        for ask in asks:
            results[ask.sort].append(success(ask.needs, recall(ask.prompt, ask.notes, move=move, gate=gate)))
        report(title, results)


def compare_sizes(asks: Sequence[Ask]) -> None:
    """A store holds the needed notes, then others of the project, then those of other projects."""
    random = Random(0)
    everything = list(dict.fromkeys(note for ask in asks for note in ask.notes))
    spare = [note.text for note in read_notes("notes.tsv")]
    for size in STORE_SIZES:
        results = defaultdict(list)
        for ask in asks:
            mixed = [
                note for pool in (ask.notes, everything, spare) for note in random.sample(pool, len(pool))
            ]
            others = [note for note in dict.fromkeys(mixed) if note not in ask.needs]
            notes = [*ask.needs, *others][:size]
            results[ask.sort].append(success(ask.needs[:size], recall(ask.prompt, notes)))
            if ask.sort == "task":
                results["silent without its note"].append(success([], recall(ask.prompt, others[:size])))
        report(f"{size} notes", results)


def check_other_domains() -> None:
    notes = read_notes("other_domains.tsv")
    texts = [note.text for note in notes]
    results = defaultdict(list)
    for note in notes:
        for sort, prompt in zip(("question", "keywords"), note.prompts, strict=True):
            results[sort].append(success([note.text], recall(prompt, texts)))
    report("Other domains", results)


def main() -> None:
    asks = read_asks(Path(sys.argv[1]) if len(sys.argv) > 1 else PROJECTS)
    compare_stages(asks)
    compare_sizes(asks)
    check_other_domains()


if __name__ == "__main__":
    main()
