"""What checking notes against the code adds to a recall, in a repository of 50,000 files.

uv run python benchmarks/checks.py
"""

import subprocess
import tempfile
import time
from pathlib import Path
from statistics import mean, median

from wellkept import Memory

FOLDERS, FILES_IN_EACH, NOTES, ROUNDS = 500, 100, 60, 3


def git(root, *arguments):
    author = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]
    subprocess.run(["git", *author, *arguments], cwd=root, check=True, capture_output=True)


def commit(root):
    git(root, "add", "-A")
    git(root, "commit", "-m", "A change")


def main():
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as store:
        root = Path(folder)
        for number in range(FOLDERS):
            (part := root / f"src/part{number}").mkdir(parents=True)
            for file in range(FILES_IN_EACH):
                (part / f"step{file}.py").write_text(f"def load_part{number}_{file}(): pass\n")
        git(root, "init")
        commit(root)
        with Memory(store) as memory:
            views = {
                "In no checkout": memory.in_project("elsewhere"),
                "In the checkout": memory.in_project(root),
            }
            for view in views.values():
                for n in range(NOTES):
                    view.project.record(f"Part {n} is loaded by `load_part{n}_0` in src/part{n}/step0.py.")
            report(views)
            for number in range(0, NOTES, 10):
                git(root, "mv", f"src/part{number}/step0.py", f"src/part{number}/first.py")
            commit(root)
            print("After a tenth of the named files were renamed:")
            report(views)


def report(views):
    times = {name: [] for name in views}
    for number in list(range(NOTES)) * ROUNDS:
        for name, view in views.items():
            began = time.perf_counter()
            view.recall(f"What loads part {number}?")
            times[name].append(1000 * (time.perf_counter() - began))
    for name, taken in times.items():
        usual = f"median {median(taken):.1f} ms, mean {mean(taken):.1f} ms"
        print(f"  {name:<16}{usual}, slowest {max(taken):.0f} ms")


if __name__ == "__main__":
    main()
