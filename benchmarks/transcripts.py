"""Whether a commit's subject finds the conversation that led to it, and how long the import takes.

    uv run python benchmarks/transcripts.py FILE [PROGRAM]

FILE is JSON Lines, and may be gzipped. Each line is one conversation: its `id`, the `lines` of its transcript
as its client wrote them, and the subjects of the `commits` that came of it. PROGRAM is the
`wellkept` of another release, whose import is then timed too.
"""

import gzip
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean

from wellkept import Memory


def rank(memory, subject, session_id):
    found = memory.recall(subject, top_k=15, tokens=4500).memories
    sessions = list(dict.fromkeys(one.session_id for one in found if one.session_id))
    return sessions.index(session_id) if session_id in sessions else len(found) + 15


def seconds_to_import(program, source, folder, *options):
    began = time.perf_counter()
    subprocess.run(
        [*program, "import", source, "--data-dir", folder, *options], check=True, capture_output=True
    )
    return time.perf_counter() - began


def main(path, other=None):
    with (gzip.open if path.endswith(".gz") else open)(path, "rt", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file if line.strip()]
    with tempfile.TemporaryDirectory() as source, tempfile.TemporaryDirectory() as folder:
        for row in rows:
            text = "".join(json.dumps(line) + "\n" for line in row["lines"])
            Path(source, f"{row['id']}.jsonl").write_text(text, "utf-8")
        own = [sys.executable, "-m", "wellkept"]
        print(
            f"{len(rows)} are found by keywords after {seconds_to_import(own, source, f'{folder}/a'):.1f} s"
        )
        print(f"With --wait, it takes {seconds_to_import(own, source, f'{folder}/b', '--wait'):.1f} s")
        if other:
            print(f"{other} takes {seconds_to_import([other], source, f'{folder}/c', '--wait'):.1f} s")
        with Memory(f"{folder}/b") as memory:
            ranks = [rank(memory, subject, row["id"]) for row in rows for subject in row["commits"]]
    for best in (1, 5):
        print(f"The right one is in the top {best} for {mean(r < best for r in ranks):.0%} of {len(ranks)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
