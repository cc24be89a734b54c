"""What becomes of a note when a later one arrives, on model-written and model-labelled pairs.

    uv run python benchmarks/changes.py

No reader was trained on these. The notes are those of the writer who is held out from training.
"""

import json
import re
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from wellkept import Memory

ROOT = Path(__file__).parents[1]
_PERSONAL = re.compile(r"\b(?:I|[Mm]y|[Uu]ser)\b")


def facts():
    for path in sorted((ROOT / "benchmarks/data").glob("*facts.jsonl")):
        for row in map(json.loads, path.read_text("utf-8").splitlines()):
            yield "personal", row["old"], row["new"], row["ask"], row["relation"] == "replaces"


def notes():
    for line in (ROOT / "training/data/writers/held_out.tsv").read_text("utf-8").splitlines():
        old, *fields = line.split("\t")
        [ask] = [field[1:] for field in fields if field[0] == "?"]
        kind = "personal" if _PERSONAL.search(line) else "project"
        yield from ((kind, old, field[1:], ask, field[0] == "+") for field in fields if field[0] in "+-")


def outcome(memory, kind, old, new, ask):
    part, answers = getattr(memory, kind), memory.in_workspace(f"{memory.workspace} answers")
    [stored] = part.record([old], at="2025-01-10").memories
    retired = bool(part.record([new], at="2025-08-20").superseded)
    found = memory.recall(ask).memories
    answers.remember(ask, old)
    getattr(answers, kind).record([new])
    return {
        "retired": retired,
        "marked": any(one.maybe_outdated_by for one in found),
        "served unmarked": any(one.id == stored.id and not one.maybe_outdated_by for one in found),
        "newer first": [one.content for one in found[:1]] == [new],
        "replayed as an answer": answers.resolve(ask).action == "replay",
    }


def main():
    with tempfile.TemporaryDirectory() as folder, Memory(folder) as store:
        for pairs in (facts, notes):
            outcomes = defaultdict(list)
            for number, (*pair, stale) in enumerate(pairs()):
                memory = store.in_workspace(f"{pairs.__name__} {number}")
                outcomes["stale" if stale else "true"].append(outcome(memory, *pair))
            for side, rows in outcomes.items():
                shares = ", ".join(f"{name} {mean(row[name] for row in rows):.1%}" for name in rows[0])
                print(f"{len(rows)} {side} {pairs.__name__}: {shares}", flush=True)


if __name__ == "__main__":
    main()
