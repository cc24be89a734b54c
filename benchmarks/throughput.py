"""Calls a second from many clients at once, against a running HTTP server.

    uv run python benchmarks/throughput.py URL WORKSPACE [CLIENTS]

It writes to that workspace, so use one that scale.py has filled, such as w0.
"""

import json
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles
from urllib.request import Request, urlopen

from corpus import sentences

SECONDS = 15
CALLS = {
    "search": lambda text: ("retrieve_personal_memory", {"query": text, "top_k": 10}),
    "write": lambda text: ("remember_memory", {"query": f"{text} ({uuid.uuid4()})", "response": "Noted."}),
}


def client(url, workspace, call, texts):
    times, end = [], time.perf_counter() + SECONDS
    for text in texts * 100:
        if (started := time.perf_counter()) > end:
            break
        tool, arguments = call(text)
        with urlopen(Request(f"{url}/api/{tool}", json.dumps(arguments | {"workspace": workspace}).encode())):
            times.append(1000 * (time.perf_counter() - started))
    return times


def main(url, workspace, clients="16"):
    texts, count = sentences(), int(clients)
    for name, call in CALLS.items():
        with ThreadPoolExecutor(count) as pool:
            running = [pool.submit(client, url, workspace, call, texts[n::count]) for n in range(count)]
            times = [took for one in running for took in one.result()]
        p95 = quantiles(times, n=20)[-1]
        print(f"{name}: {len(times) / SECONDS:.0f} a second; median {median(times):.0f} ms, p95 {p95:.0f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
