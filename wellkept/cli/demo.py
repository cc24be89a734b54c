"""`wellkept demo`."""

import json
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from wellkept.cli import serve
from wellkept.cli.common import Flag, StoreOptions
from wellkept.cli.demo_project import project_tour
from wellkept.memory.facade import Memory

_QUESTIONS = [
    "How can I convert YAML to JSON?",
    "How do I convert JSON to YAML?",
    "Which version is in production?",
    "Who wrote Emma?",
]


def demo(*, ui: Flag = False, port: int = 8003) -> None:
    """Fill a scratch store, and show four decisions, a changed fact, a lesson, a guideline and a project.

    Args:
        ui: Then open the dashboard on it.
    """
    with tempfile.TemporaryDirectory() as folder:
        store = StoreOptions(data_dir=folder, workspace="demo")
        with store.open() as memory:
            for line in chain(tour(memory), project_tour(memory, Path(folder))):
                print(line, flush=True)
        if ui:
            serve.ui(port=port, store=store)


def tour(memory: Memory) -> Iterator[str]:
    memory.remember("How do I convert YAML to JSON?", "yq -o json config.yaml", type="code", tags=["shell"])
    memory.remember("Which version is in production?", "4.2.1", requires_verification=True, tags=["deploy"])
    for question in ("How do I undo my last commit?", "How can I undo my last commit?"):
        memory.remember(question, "git reset --soft HEAD~1", type="code", tags=["git"])
    yield "Four decisions"
    for question in _QUESTIONS:
        decision = memory.resolve(question)
        yield f"  {decision.action:<8}{question}"
        yield f"          {decision.response or '; '.join(decision.differences) or decision.reason}"
        yield from (f"          warning: {warning}" for warning in decision.warnings)
    yield from _changed_fact(memory)
    yield from _learning(memory)


def _changed_fact(memory: Memory) -> Iterator[str]:
    earlier = ["I live in Ghent.", "I am allergic to peanuts.", "I work at Northwind and cycle there."]
    memory.personal.record(earlier, at="2025-01-10")
    said = [
        {"content": "Big news! I moved to Porto last Friday."},
        {"content": "I have left Northwind, and work at Harbour Books now."},
    ]
    memory.personal.record(messages=said, at="2025-08-20")
    yield "\nA fact that changed: where do I live?"
    for label, as_of in (("now", None), ("in March 2025", "2025-03-01")):
        found = memory.personal.retrieve("Where do I live?", as_of=as_of).memories
        yield f"  {label:<15}{found[0].content if found else 'not known'}"


def _learning(memory: Memory) -> Iterator[str]:
    def step(tool: str, result: str, **arguments: str) -> list[dict[str, Any]]:
        call = {"id": "1", "function": {"name": tool, "arguments": json.dumps(arguments)}}
        return [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "content": result}]

    run = [
        {"content": "I'd like to return the kettle from order 7731904."},
        *step("get_order", '{"items": [{"sku": "KT2041"}], "paid_with": "voucher"}', order_id="7731904"),
        *step("refund", "Error: order 7731904 was not paid by card", sku="KT2041", to="card"),
        *step("refund", '{"refunded": true}', sku="KT2041", to="voucher"),
    ]
    memory.report_outcome([lesson.id for lesson in memory.tasks.record(run, score=0.95).memories], True)
    yield "\nLessons for: a customer wants to send back a toaster from their order"
    for lesson in memory.tasks.retrieve("A customer wants to send back a toaster from their order").memories:
        yield from (f"  {line}" for line in f"{lesson.when_to_use}\n{lesson.content}".splitlines())
    calls = [
        {
            "tool_name": "web_search",
            "input": {"query": f"tides on day {day}", "limit": limit},
            "output": "Error: limit must be at most 50" if limit > 50 else f"{limit} pages",
            "time_cost": 0.1 if limit > 50 else 0.4 + limit / 50 + day / 40,
        }
        for day in range(8)
        for limit in ((10,) if day % 3 == 2 else (10, 200, 50))
    ]
    memory.tools.record(calls)
    yield "\nA guideline"
    yield from (f"  {line}" for line in memory.tools.guidelines(["web_search"])[0].text.splitlines())
