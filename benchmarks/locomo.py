"""Evidence recall at 10 on LoCoMo.

    uv run python benchmarks/locomo.py locomo10.json [URL OF AN EMPTY POSTGRESQL DATABASE]

The file is data/locomo10.json of snap-research/locomo (CC BY-NC 4.0), labelled by its authors' annotators.
Questions of category 5 have no answer in the conversation and are left out.
"""

import json
import re
import sys
import tempfile
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from statistics import mean

from wellkept import Memory


def load(memory, sample):
    """Store one conversation, and return its questions with their evidence."""
    talk, known, at = sample["conversation"], set(), None
    for part in (key for key in talk if re.fullmatch(r"session_\d+", key)):
        at = datetime.strptime(talk[f"{part}_date_time"], "%I:%M %p on %d %B, %Y")
        messages = [
            {
                "id": turn["dia_id"],
                "name": turn["speaker"],
                "time_created": at,
                "content": turn["text"]
                + (f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""),
            }
            for turn in talk[part]
        ]
        known |= {message["id"] for message in messages}
        memory.personal.record(messages=messages)
    for asked in sample["qa"]:
        cited = re.findall(r"D:?(\d+):(\d+)", " ".join(asked.get("evidence", [])))
        if asked["category"] != 5 and (evidence := {f"D{int(a)}:{int(b)}" for a, b in cited} & known):
            yield memory, asked["question"], at, asked["category"], evidence


def main(path, database_url=None):
    with (
        tempfile.TemporaryDirectory() as folder,
        Memory(folder, timezone="UTC", database_url=database_url) as store,
    ):
        samples = json.loads(Path(path).read_text("utf-8"))
        cases = [
            case for n, sample in enumerate(samples) for case in load(store.in_workspace(str(n)), sample)
        ]
        recalls = defaultdict(list)
        for memory, query, now, category, evidence in cases:
            found = {one.message_id for one in memory.personal.retrieve(query, top_k=10, now=now).memories}
            for name in ("All", {1: "Multi-hop", 2: "Temporal"}.get(category, "Other")):
                recalls[name].append(len(found & evidence) / len(evidence))
        for name, shares in recalls.items():
            print(f"{name} ({len(shares)} questions): {mean(shares):.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
