"""Evidence recall at 10 on LoCoMo, and what each signal adds.

    uv run python benchmarks/locomo.py locomo10.json [URL OF AN EMPTY POSTGRESQL DATABASE]

The file is data/locomo10.json of snap-research/locomo (CC BY-NC 4.0), labelled by its authors' annotators.
Questions of category 5 have no answer in the conversation and are left out.
"""

import json
import re
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from wellkept import Memory
from wellkept.memory.recall import query as recall
from wellkept.memory.recall import question
from wellkept.memory.recall import turns as ranking

FULL = ranking.WEIGHTS
# Each row turns these weights on, on top of the rows above it.
SIGNALS = {
    "vectors and keywords": (),
    "+ the question in the first person": (),
    "+ neighbouring turns": ("answered", "neighbours"),
    "+ the conversation's best turn": ("conversation", "repetition"),
    "+ the speaker": ("speaker",),
    "+ time": ("time", "says_when"),
    "+ less weight for short turns": ("brevity",),
    "+ more weight for turns that state a fact": ("states_a_fact",),
}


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


def as_asked(query, *arguments):
    return replace(question.read_question(query, *arguments), text=query)


def main(path, database_url=None):
    with (
        tempfile.TemporaryDirectory() as folder,
        Memory(folder, timezone="UTC", database_url=database_url) as store,
    ):
        samples = json.loads(Path(path).read_text("utf-8"))
        cases = [
            case for n, sample in enumerate(samples) for case in load(store.in_workspace(str(n)), sample)
        ]
        print(f"{len(cases)} questions\n\n| Ranking | All | Multi-hop | Temporal |\n|---|---|---|---|")
        off = {name: () if name == "neighbours" else 0 for names in SIGNALS.values() for name in names}
        for row, (label, names) in enumerate(SIGNALS.items()):
            off = {name: value for name, value in off.items() if name not in names}
            recalls = defaultdict(list)
            reader = question.read_question if row else as_asked
            with (
                patch.object(ranking, "WEIGHTS", replace(FULL, **off)),
                patch.object(recall, "read_question", reader),
            ):
                for memory, query, now, category, evidence in cases:
                    found = {
                        fact.message_id
                        for fact in memory.personal.retrieve(query, top_k=10, now=now).memories
                    }
                    recalls[category].append(len(found & evidence) / len(evidence))
            everything = mean(share for shares in recalls.values() for share in shares)
            print(
                f"| {label} | {everything:.2f} | {mean(recalls[1]):.2f} | {mean(recalls[2]):.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
