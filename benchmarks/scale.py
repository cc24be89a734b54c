"""Time, memory and disk as a store grows.

    uv run python benchmarks/scale.py [--sizes 2000 100000 1000000] [--workspaces 1] [--sentences FILE]

Once the real sentences run out, a memory is two of them joined, and its vector is the sum of their real
vectors. That spares hours of embedding. Queries are other real sentences, really embedded.
"""

import argparse
import json
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import psutil
from corpus import sentences

from wellkept import Memory
from wellkept.memory.core.identity import identify
from wellkept.memory.core.passages import passages
from wellkept.models.enums import MemoryKind
from wellkept.models.records import Record
from wellkept.store.protocol import Probe

QUERIES = 200
BATCH = 5000


def grow(memory, texts, vectors, start, end, workspaces, exact):
    """Add memories, and keep each query's exact top 10 in the first workspace up to date."""
    store, name = memory._space.store, memory._space.engine.embedder.name
    for first in range(start, end, BATCH):
        numbers = np.arange(first, min(end, first + BATCH))
        one = numbers % len(texts)
        other = np.where(
            numbers < len(texts), one, np.random.default_rng(first).integers(len(texts), size=len(one))
        )
        made = vectors[one] + vectors[other]
        made /= np.linalg.norm(made, axis=1, keepdims=True)
        by_text = {}
        with store.transaction(""):
            for number, a, b, vector in zip(numbers, one, other, made, strict=True):
                body = texts[a] if a == b else f"{texts[a][:199]} {texts[b][:199]}"
                record = Record(workspace=f"w{number % workspaces}", kind=MemoryKind.PERSONAL, body=body)
                store.save(identify(record), first_passage := passages(record)[:1])
                by_text[first_passage[0].text] = vector
        store.add_vectors(name, [(key, by_text[text]) for key, text in store.unembedded(BATCH)])
        exact.add(made[numbers % workspaces == 0])


class Exact:
    def __init__(self, asked):
        self.asked, self.best = asked, np.empty((len(asked), 0))

    def add(self, vectors):
        self.best = np.sort(np.hstack([self.best, self.asked @ vectors.T]))[:, -10:]

    def agreement(self, memory):
        space, shares = memory._space, []
        for vector, best in zip(self.asked, self.best, strict=True):
            hits = space.store.search(space.own(), [], Probe(space.engine.embedder.name, vector), 10)
            shares.append(sum(hit.similarity >= best[0] - 1e-5 for hit in hits) / len(best))
        return np.mean(shares)


def search_afresh(folder, url, queries, workspaces):
    """In a new process, so that its memory is a server's and not this benchmark's."""
    with Memory(folder, database_url=url) as memory:
        times = []
        for number, query in enumerate(queries):
            view, started = memory.in_workspace(f"w{number % workspaces}"), time.perf_counter()
            view.personal.retrieve(query, top_k=10)
            times.append(1000 * (time.perf_counter() - started))
        used = psutil.Process().memory_info()
        return times, (used.rss - getattr(used, "shared", 0)) / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[2000, 100_000, 1_000_000])
    parser.add_argument("--workspaces", type=int, default=1)
    parser.add_argument("--sentences")
    parser.add_argument("--database-url", help="of an empty PostgreSQL database, which is left filled")
    options = parser.parse_args()
    url = options.database_url
    texts = sentences(options.sentences)
    queries, texts = texts[-QUERIES:], texts[:-QUERIES][: max(options.sizes)]
    with tempfile.TemporaryDirectory() as folder, Memory(folder, database_url=url) as memory:
        embedder = memory._space.engine.embedder.get(wait=True)
        vectors, exact = np.array(embedder.embed_all(texts)), Exact(np.array(embedder.embed_all(queries)))
        print(json.dumps({"sentences": len(texts), "workspaces": options.workspaces}))
        for start, size in zip([0, *options.sizes], options.sizes, strict=False):
            grow(memory, texts, vectors, start, size, options.workspaces, exact)
            memory._space.store.scrub()  # Empties the write-ahead log.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                times, private = pool.submit(search_afresh, folder, url, queries, options.workspaces).result()
            figures = {
                "memories": size,
                "first_ms": times[0],
                "median_ms": np.median(times[1:]),
                "p95_ms": np.percentile(times[1:], 95),
                "top_10_as_exact": exact.agreement(memory.in_workspace("w0")),
                "private_mb": private,
            }
            if not url:
                figures["bytes_each"] = Path(folder, "wellkept.db").stat().st_size / size
            print(json.dumps({name: round(value, 3) for name, value in figures.items()}), flush=True)


if __name__ == "__main__":
    main()
