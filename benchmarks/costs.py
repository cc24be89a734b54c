"""What a decision and a bulk import cost, beside the steps that they cannot do without.

uv run python benchmarks/costs.py [SENTENCES]
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from corpus import sentences

from wellkept import Memory

IMPORTED = 5000


def timed(step, *arguments):
    started = time.perf_counter()
    step(*arguments)
    return 1000 * (time.perf_counter() - started)


def bulk_import(folder, texts):
    (file := Path(folder, "notes.jsonl")).write_text(
        "\n".join(json.dumps({"content": text}) for text in texts)
    )
    with Memory(folder) as memory:
        bare = timed(memory._space.engine.embedder.get(wait=True).embed_all, texts)
        whole = timed(memory.import_file, file) + timed(memory.reindex)
    print(f"embedder alone: {1000 * len(texts) / bare:.0f} a second; import: {1000 * len(texts) / whole:.0f}")


def decisions(folder, texts):
    rows = list(
        map(json.loads, (Path(__file__).parent / "data/questions.jsonl").read_text("utf-8").splitlines())
    )
    with Memory(folder, workspace="answers") as memory:
        for query, response in [
            *((text, "Noted.") for text in texts),
            *((r["stored"], r["answer"]) for r in rows),
        ]:
            memory.remember(query, response)
        memory.reindex()
        embedder = memory._space.engine.embedder.get()
        named = {"search": [], "replay": [], "restore": []}
        for row in rows:
            named["search"].append(timed(memory.search, row["different"]))
            embedder._recent.clear()
            named["replay"].append(timed(memory.resolve, row["stored"]))
            named["restore"].append(timed(memory.resolve, row["different"]))
    for name, times in named.items():
        print(f"{name}: {median(times):.1f} ms (median of {len(times)})")


if __name__ == "__main__":
    corpus = sentences(*sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        bulk_import(scratch, corpus[:IMPORTED])
        decisions(scratch, corpus[:2000])
