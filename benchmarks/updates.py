"""A figure is updated in passing, in a long working conversation. Does the update come first?

    uv run python benchmarks/updates.py [updates.jsonl]

Both sets are model-written and model-labelled. Nothing may be trained on the default, or chosen by it.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from wellkept import Memory

DATA = Path(__file__).parent / "data"


def measure(store, name):
    counts = Counter()
    for number, line in enumerate((DATA / name).read_text("utf-8").splitlines()):
        row, memory = json.loads(line), store.in_workspace(f"{name} {number}")
        messages = [
            {"id": str(at), "role": turn["role"], "content": turn["text"]}
            | {"time_created": f"{turn['day']}T{9 + at // 60:02}:{at % 60:02}"}
            for at, turn in enumerate(row["turns"])
        ]
        memory.personal.record(messages=messages)
        memory.finish_reading()
        for ask in row["asks"]:
            found = memory.personal.retrieve(ask["ask"], top_k=10, now=messages[-1]["time_created"]).memories
            wanted = [str(ask["new"]), str(ask["old"])]
            order = [one.message_id for one in found if one.message_id in wanted]
            counts["questions"] += 1
            counts["update first"] += order[:1] == wanted[:1]
            counts["update among ten"] += wanted[0] in order
    return counts


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Memory(folder, timezone="UTC") as memory:
        for label, count in measure(memory, (sys.argv[1:] or ["blind_updates.jsonl"])[0]).items():
            print(f"{label}: {count}")
