"""What a decision and a bulk import cost, beside the steps that they cannot do without.

uv run python benchmarks/costs.py [SENTENCES]
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from unittest.mock import patch

from corpus import sentences

from wellkept import Memory, import_file
from wellkept.inference.judge import Judge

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
        whole = timed(import_file, memory, file) + timed(memory.reindex)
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
        engine = memory._space.engine
        judge, embedder = engine.judge.get(wait=True), engine.embedder.get()
        searches, plain, judged, pairs = [], [], [], []
        for row in rows:
            for query in (row["same"], row["different"]):
                searches.append(timed(memory.search, query))
                embedder._recent.clear()
                with patch.object(Judge, "weigh", autospec=True, side_effect=Judge.weigh) as weigh:
                    took = timed(memory.resolve, query)
                (judged if weigh.called else plain).append(took)
                if weigh.called:
                    pairs.append(
                        timed(judge.weigh, row["stored"], query) + timed(judge.weigh, query, row["stored"])
                    )
    named = {"search": searches, "resolve": plain, "resolve with the judge": judged, "judging a pair": pairs}
    for name, times in named.items():
        print(f"{name}: {median(times):.1f} ms (median of {len(times)})")


if __name__ == "__main__":
    corpus = sentences(*sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        bulk_import(scratch, corpus[:IMPORTED])
        decisions(scratch, corpus[:2000])
