"""Whether awkward input at each stated limit takes linear time, and input past it is refused at once.

uv run python benchmarks/limits.py

It times the call itself, without models. Linear is 4 times as long for 4 times the input.
"""

import itertools
import tempfile
import time
from contextlib import suppress

from wellkept import InvalidInputError, Memory
from wellkept.models import limits

UNITS = [
    "a",
    "a ",
    " ",
    "\n",
    "1",
    "1.",
    "-a",
    "'",
    '"a ',
    "I ",
    "password: ",
    "a@",
    "last week ",
    "A",
    "北",
    "<a>",
]


def run_of(text):
    call = {"id": "1", "function": {"name": "bash", "arguments": {"command": text}}}
    asked = [{"role": "system", "content": text}, {"content": f"Please fix the build. {text}"[: len(text)]}]
    return [
        *asked,
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "content": f"Error: {text[7:]}"},
    ]


def steps(count):
    call = {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "edit", "arguments": "{}"}}]}
    return [
        {"content": "Fix the build"},
        *[call, {"role": "tool", "content": "Error: no"}] * ((count - 1) // 2),
    ]


TEXTS = {
    "answer": (limits.TEXT, lambda memory, text: memory.remember("Which?", text)),
    "fact": (limits.TEXT, lambda memory, text: memory.personal.record([text])),
    "message": (limits.TEXT, lambda memory, text: memory.personal.record(messages=[{"content": text}])),
    "run": (limits.TEXT - 100, lambda memory, text: memory.tasks.record(run_of(text), 0)),
    "question": (limits.QUERY, lambda memory, text: (memory.remember(text, "r"), memory.resolve(text[1:]))),
    "recall": (
        limits.QUERY,
        lambda memory, text: (memory.personal.retrieve(text), memory.tasks.retrieve(text)),
    ),
}
BATCHES = {
    "facts": lambda memory, count: memory.personal.record([f"I own crate {n}." for n in range(count)]),
    "messages": lambda memory, count: memory.personal.record(
        messages=[{"content": f"Hi {n}"} for n in range(count)]
    ),
    "log": lambda memory, count: memory.short_term().add_batch([{"content": "hi"}] * count),
    "calls": lambda memory, count: memory.tools.record([{"tool_name": f"t{n % 9}"} for n in range(count)]),
    "steps": lambda memory, count: memory.tasks.record(steps(count), 0),
}


def main():
    names = map(str, itertools.count())
    with tempfile.TemporaryDirectory() as folder, Memory(folder, offline=True, model_dir=folder) as store:

        def seconds(operation, argument):
            started = time.process_time()
            with suppress(InvalidInputError):
                operation(store.in_workspace(next(names)), argument)
            return time.process_time() - started

        print("| Input | A quarter | At the limit | Past it |\n|---|---|---|---|")
        for name, (limit, operation) in TEXTS.items():
            worst = max(UNITS, key=lambda unit: seconds(operation, f"x{unit * (limit // 40 // len(unit))}"))
            times = [
                seconds(operation, f"x{worst * size}"[:size]) for size in (limit // 4, limit, limit + 200)
            ]
            print(f"| {name}, of {worst!r} |", *(f"{took:.2f} s |" for took in times), flush=True)
        for name, operation in BATCHES.items():
            times = [seconds(operation, size) for size in (limits.BATCH // 4, limits.BATCH, limits.BATCH + 2)]
            print(f"| {name} |", *(f"{took:.2f} s |" for took in times), flush=True)


if __name__ == "__main__":
    main()
