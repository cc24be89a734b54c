"""The invented project of `wellkept demo`."""

import json
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from wellkept.memory.facade import Memory
from wellkept.models import clock

_NOTES = [
    "We use pnpm, not npm.",
    "The order-importer is owned by the Data Platform team.",
    "The Data Platform team is paged in #data-oncall.",
    "The order-importer reads from Kafka and writes to PostgreSQL.",
    "Run `make seed` before you test the order-importer.",
    "Kafka topics keep their messages for seven days.",
    "Prices are stored as whole cents, never as floats.",
]
_CONVERSATION = [
    ("user", "Can you find out why last night's import dropped 14 orders?"),
    ("assistant", "`parse_address` raises on an empty postcode, and the batch loop swallows the error."),
    ("user", "Fix it and add a test. Don't add comments to the tests."),
    ("assistant", "The new test failed, and now passes. Orders with no postcode are kept and flagged."),
]
_TASK = "Who owns the order-importer?"


def project_tour(memory: Memory, scratch: Path) -> Iterator[str]:
    """Makes the project's folder and a transcript in `scratch`."""
    (folder := scratch / "bookshop").mkdir()
    (settings := folder / "importer.toml").write_text("batch_size = 500\n")
    shop = memory.in_project(folder)
    shop.project.record(["Never push to main. Every change goes through a pull request."], pinned=True)
    shop.project.record(_NOTES)
    shop.project.record(["The order-importer commits in batches of 500."], files=[settings.name])
    settings.write_text("batch_size = 2000\n")
    (transcript := scratch / "conversation.jsonl").write_text("".join(_transcript(folder)))
    memory.import_file(transcript)
    memory.finish_reading()
    yield f"\nIn a project: {_TASK}"
    for found in shop.recall(_TASK, kinds=["project"], top_k=5).memories:
        remark = f"linked by {found.via}" if found.via else found.check and f"check: {found.check}"
        yield f"  {found.content} ({remark})" if remark else f"  {found.content}"


def _transcript(folder: Path) -> Iterator[str]:
    """As Claude Code writes one."""
    for number, (role, text) in enumerate(_CONVERSATION):
        at = clock.now() - timedelta(days=1, minutes=-number)
        line = {"type": role, "uuid": f"turn-{number}", "sessionId": "postcodes", "timestamp": at.isoformat()}
        line |= {"cwd": str(folder), "gitBranch": "keep-orders"}
        yield json.dumps({**line, "message": {"role": role, "content": text}}) + "\n"
