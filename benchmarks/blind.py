"""Replay and the noticing of changes, on sets whose writer had seen neither the code nor any other data.

    uv run python benchmarks/blind.py

They are model-written and model-labelled. Nothing may be trained on them, or chosen by them.
"""

import json
import tempfile
from collections import Counter
from pathlib import Path

from wellkept import Memory

DATA = Path(__file__).parent / "data"


def rows_of(name):
    return [json.loads(line) for line in (DATA / name).read_text("utf-8").splitlines()]


def replays(memory):
    rows, counts = rows_of("blind_questions.jsonl"), Counter()
    for number, row in enumerate(rows):
        memory.remember(row["stored"], f"answer {number}")
    for number, row in enumerate(rows):
        reworded = memory.resolve(row["reworded"])
        counts["questions"] += 1
        counts["look-alikes replayed"] += memory.resolve(row["asked"]).action == "replay"
        counts["rewordings replayed"] += reworded.action == "replay"
        counts["answer first"] += [one.entry.response for one in reworded.context[:1]] == [f"answer {number}"]
    return counts


def changes(store):
    counts = Counter()
    for number, row in enumerate(rows_of("blind_changes.jsonl")):
        part = getattr(store.in_workspace(f"change {number}"), row["kind"])
        part.record([row["older"]], at="2025-01-10")
        reply = part.record([row["newer"]], at="2025-08-20")
        name = f"{'stale' if row['outdates'] else 'true'} {row['kind']}"
        counts.update(
            {name: 1, f"{name} retired": len(reply.superseded), f"{name} marked": len(reply.conflicts)}
        )
    return counts


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Memory(folder) as memory:
        for name, count in [*replays(memory).items(), *sorted(changes(memory).items())]:
            print(f"{name}: {count}")
