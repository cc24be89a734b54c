"""A year of heavy use: 200 transcripts and then 2,000, in 30 projects, with four clients open.

    uv run python benchmarks/year.py [--sentences FILE]

Each transcript is a request and a reply of nine sentences. It is embedded and read before anything is timed.
"""

import argparse
import random
import tempfile
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

from corpus import sentences
from servers import Wellkept

from hooks import milliseconds, transcript
from wellkept import Memory

SIZES, PROJECTS, CLIENTS, QUERIES = (200, 2000), 30, 4, 120


def grow(folder, numbers, texts):
    with tempfile.TemporaryDirectory() as source, Memory(folder) as memory:
        for number in numbers:
            said = random.Random(number).sample(texts, 10)
            at = (datetime.now(UTC) - timedelta(days=number % 365)).isoformat()
            text = transcript(f"s{number}", f"/code/project{number % PROJECTS}", said, at)
            Path(source, f"s{number}.jsonl").write_text(text, "utf-8")
        memory.import_file(source)
        memory.finish_indexing()
        memory.finish_reading()


def measure(folder, queries):
    with ExitStack() as stack:
        servers = [stack.enter_context(Wellkept(None, folder)) for _ in range(CLIENTS)]
        briefing, recall = [], []
        for number, query in enumerate(queries):
            server, project = servers[number % CLIENTS], f"/code/project{number % PROJECTS}"
            briefing.append(milliseconds(server.call, "recall_memory", project=project))
            recall.append(milliseconds(server.call, "recall_memory", query=query, project=project))
        memory = median(server.megabytes() for server in servers)
    disk = Path(folder, "wellkept.db").stat().st_size / 1e6
    return f"{median(briefing):.0f} ms | {median(recall):.0f} ms | {disk:.0f} MB | {memory:.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences")
    texts = sentences(parser.parse_args().sentences)
    print("| Transcripts | Briefing | Recall | Disk | Memory of each server |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for first, size in zip((0, *SIZES), SIZES, strict=False):
            grow(folder, range(first, size), texts[:-QUERIES])
            print(f"| {size:,} | {measure(folder, texts[-QUERIES:])} |", flush=True)


if __name__ == "__main__":
    main()
