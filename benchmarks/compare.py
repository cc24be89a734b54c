"""Speed and quality of Wellkept or of a peer, over MCP.

    uv run python benchmarks/compare.py [SERVER COMMAND] [--sentences FILE]

docs/benchmarks.md says how to install the peers. The sets in data/ are model-written and model-labelled.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path
from statistics import mean, median, quantiles

from corpus import sentences
from servers import SERVERS

NOTES, QUERIES = 2000, 200


def rows(name):
    return [
        json.loads(line) for line in (Path(__file__).parent / "data" / name).read_text("utf-8").splitlines()
    ]


def speed(start, texts):
    with start() as server:
        server.finish_indexing()
        began = time.perf_counter()
        for text in texts[:NOTES]:
            server.write("notes", text)
        server.finish_indexing()
        write = (time.perf_counter() - began) / NOTES
    starts, firsts = [], []
    for _ in range(3):
        began = time.perf_counter()
        with start() as server:
            starts.append(server.start_seconds)
            server.search("notes", texts[-1], 10)
            firsts.append(time.perf_counter() - began)
    with start() as server:
        server.finish_indexing()
        times = []
        for query in texts[-QUERIES - 1 :]:
            began = time.perf_counter()
            server.search("notes", query, 10)
            times.append(1000 * (time.perf_counter() - began))
        return {
            "search_ms": median(times[1:]),
            "search_p95_ms": quantiles(times[1:], n=20)[-1],
            "write_ms": 1000 * write,
            "tool_list_s": min(starts),
            "first_result_s": min(firsts),
            "resident_mb": server.megabytes(),
        }


def changes(server, name):
    """Each pair has a workspace of its own."""
    newer_first, true_found = [], []
    for number, row in enumerate(rows(name)):
        space = f"{name.partition('.')[0]}{number}"
        server.write(space, row["old"], "2025-01-10")
        server.write(space, row["new"], "2025-08-20")
        found = server.search(space, row["ask"], 2)
        if row["relation"] == "replaces":
            newer_first.append(found[:1] == [row["new"]])
        elif row["relation"] == "coexists":
            true_found.append(row["old"] in found)
    return {f"{name} newer_first": mean(newer_first), f"{name} true_still_found": mean(true_found)}


def replays(server):
    questions = rows("questions.jsonl")
    for row in questions:
        server.remember(row["stored"], row["answer"])
    return {
        "rewordings_replayed": mean(server.replayed(row["same"]) == row["answer"] for row in questions),
        "look_alikes_replayed": mean(server.replayed(row["different"]) is not None for row in questions),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server", nargs="?", default="wellkept", choices=SERVERS)
    parser.add_argument("command", nargs="?")
    parser.add_argument("--sentences")
    options, figures = parser.parse_args(), {}
    kind = SERVERS[options.server]
    with tempfile.TemporaryDirectory() as timing, tempfile.TemporaryDirectory() as marking:
        if hasattr(kind, "search"):
            figures |= speed(lambda: kind(options.command, timing), sentences(options.sentences))
        with kind(options.command, marking) as server:
            if hasattr(kind, "search"):
                figures |= changes(server, "more_facts.jsonl")
            if hasattr(kind, "replayed"):
                figures |= replays(server)
    for name, value in figures.items():
        print(f"{name:<36}{value:.2f}")


if __name__ == "__main__":
    main()
