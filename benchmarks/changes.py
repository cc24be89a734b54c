"""How often a later fact retires an earlier one, on the model-written and model-labelled pairs in data/.

uv run python benchmarks/changes.py
"""

import json
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from wellkept import Memory


def main():
    print("| Pairs | Changes: newer first | Changes: retired | Both true: one retired |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, Memory(folder) as store:
        for path in sorted((Path(__file__).parent / "data").glob("*facts.jsonl")):
            retired, newer_first = defaultdict(list), []
            for number, row in enumerate(map(json.loads, path.read_text("utf-8").splitlines())):
                personal = store.in_workspace(f"{path.stem} {number}").personal
                personal.record([row["old"]], at="2025-01-10")
                retired[row["relation"]].append(
                    bool(personal.record([row["new"]], at="2025-08-20").superseded)
                )
                if row["relation"] == "replaces":
                    found = personal.retrieve(row["ask"], now="2025-10-01").memories
                    newer_first.append([fact.content for fact in found[:1]] == [row["new"]])
            shares = (newer_first, retired["replaces"], retired["coexists"])
            print(f"| {path.name} |", *(f"{mean(share):.2f} |" for share in shares))


if __name__ == "__main__":
    main()
