"""Make a release's fixtures, which every later version must keep working. All their details are invented.

Run it with the Python of that release, and with POSTGRES_BIN set:

    PYTHONPATH=tests:tests/releases RELEASE/.venv/bin/python tests/releases/freeze.py tests/releases/VERSION
"""

import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import time_machine
from helpers import call
from postgres_server import PROGRAMS, Postgres
from runs import a_return
from transcripts import a_days_work, claude_code, write

from wellkept import Memory

FROZEN_AT = "2026-03-01T12:00:00Z"
QUESTIONS = [
    ("resolve_memory", {"query": "How do I convert YAML to JSON?"}),
    ("resolve_memory", {"query": "Which version is in production?"}),
    ("resolve_memory", {"query": "How can I rotate the logs?"}),
    ("retrieve_personal_memory", {"query": "Where do I live?"}),
    ("retrieve_personal_memory", {"query": "Where do I live?", "as_of": "2025-03-01"}),
    ("retrieve_personal_memory", {"query": "Where do I work?"}),
    ("retrieve_personal_memory", {"query": "What am I baking for?"}),
    ("retrieve_task_memory", {"query": "A customer wants to return a toaster"}),
    ("search_memories", {"query": "kettle"}),
    ("tool_guidelines", {}),
    ("get_messages", {"thread": "review"}),
]


def fill(memory, folder):
    """Every kind, state, cause of supersession, link and log."""
    _answers(memory)
    _facts(memory)
    _project(memory.in_workspace("team"), Path(folder))
    memory.tasks.record(a_return(), 1)
    lesson = {"when_to_use": "When a migration locks a table", "content": "Create the index concurrently."}
    memory.report_outcome([memory.tasks.record(lessons=[lesson]).memories[0].id], True)
    memory.short_term("review").add({"content": "Please test it.", "sent_from": "coder", "send_to": ["qa"]})
    memory.in_workspace("shared").remember("Who waters the plants?", "The night shift.")
    with Memory(folder, model_dir=Path(folder, "none"), offline=True) as without_models:
        without_models.in_workspace("shared").personal.record(["My locker number is 14."])
    seen = {"workspace": "shared", "log": "seen", "topic": "personal", "id": "turn-1"}
    Path(folder, "seen.jsonl").write_text(json.dumps({"entry": seen}))
    memory.import_file(Path(folder, "seen.jsonl"))
    memory.reindex()


def _answers(memory):
    memory.remember("How do I convert YAML to JSON?", "yq -o json", type="code", metadata={"shell": ["sh"]})
    memory.remember("Which version is in production?", "4.2.0")
    memory.remember("Which version is in production?", "4.2.1", requires_verification=True, tags=["deploy"])
    edited = memory.remember("Which port is used?", "8080", content="The API's port.", scope="project")
    memory.update(edited.id, response="8443")
    memory.remember("What is in the runbook?", "See below.", content="Drain the queue, then restart.")
    memory.archive(memory.remember("Where is the old wiki?", "On the attic server.").id)
    memory.remember("Is the lift working?", "No.", ttl="1h")
    for question in ("How do I undo my last commit?", "How can I undo my last commit?"):
        memory.remember(question, "git reset --soft HEAD~1")
    memory.consolidate()
    wrong = memory.remember("How do I rotate the logs?", "logrotate -f")
    memory.report_outcome([wrong.id], False, query="How can I rotate the logs?")
    memory.resolve("How do I convert YAML to JSON?")


def _facts(memory):
    personal = memory.personal
    earlier = ["I live in Ghent.", "I work at Northwind and cycle there.", "I drink coffee."]
    coffee = personal.record(earlier, at="2025-01-10").memories[2]
    chat = [
        {"id": "1", "content": "Big news! I moved to Porto last Friday."},
        {"id": "2", "content": "I work at Harbour Books now. I play the oboe."},
        {"id": "3", "role": "assistant", "content": "Lovely. What are you baking for?"},
        {"id": "4", "content": "A retirement party at the boathouse. I drink coffee."},
        {"id": "5", "content": "I play the oboe."},
        {"id": "6", "content": "I am allergic to quince. Any dessert ideas?"},
    ]
    drawn = personal.record(messages=chat, at="2025-08-20").memories
    memory.forget(next(fact.id for fact in drawn if "quince" in fact.content))
    personal.record(["I don't drink coffee any more."], at="2025-09-01")
    memory.update(coffee.id, state="active")
    olives = personal.record(["I like olives."], at="2025-01-10").memories[0]
    personal.record(["Olives make me ill."], at="2025-02-01", replaces=[olives.id])


def _project(memory, folder):
    """Notes that were stated, imported and drawn from transcripts, with all that a person can do to them."""
    shop = memory.in_project("/srv/shop")
    shop.project.record(["Never edit the generated client."], pinned=True, at="2026-01-05")
    shop.project.record(["The payments team cuts releases."], about="release owner", at="2026-01-05")
    shop.project.record(["The platform team cuts releases."], about="release owner", at="2026-01-20")
    shop.project.record(["Staging is on port 8443."], at="2026-01-05")
    (folder / "AGENTS.md").write_text("# Style\n\n- Prices are integers of cents.\n")
    shop.import_file(folder / "AGENTS.md")
    said = [
        "Staging has moved to port 9443.",
        "We always store timestamps in UTC in this repo.",
        "We never commit directly to the main branch in this repo.",
        "All our database migrations must be reversible.",
        "I always prefer short answers, with no emoji.",
    ]
    turns = [*a_days_work("/srv/shop"), *(x for text in said for x in (("user", text), ("assistant", "OK.")))]
    memory.import_file(write(folder / "day.jsonl", claude_code("day", "/srv/shop", turns)))
    memory.finish_reading()
    drawn = {word: one.id for one in shop.list() for word in one.response.split() if one.session_id}
    with time_machine.travel("2026-03-01T12:30:00Z"):
        memory.update(drawn["timestamps"], state="active")
        memory.update(drawn["directly"], response="We never commit to main; open a pull request.")
        memory.update(drawn["migrations"], pinned=True)
    memory.projects.exclude("/srv/diary")


def replies(memory):
    asked = [
        ("get_memory", {"memory_id": entry.id, "workspace": name})
        for name in ("default", "team")
        for kind in (None, "message")
        for entry in memory.in_workspace(name).list(include_archived=True, kind=kind)
    ] + QUESTIONS
    return [[tool, arguments, call(memory, tool, **arguments)] for tool, arguments in asked]


def dump_postgres(export, target):
    with Postgres() as server:
        with Memory(database_url=(url := server.empty_database())) as memory:
            memory.import_file(export)
            memory.reindex()
        environment = os.environ | {"WELLKEPT_DATABASE_URL": url}
        subprocess.run(_CREATE_A_TOKEN, env=environment, check=True, capture_output=True)
        command = [PROGRAMS / "pg_dump", "--inserts", "--no-owner", "--schema=wellkept", url]
        script = re.sub(rb"(?m)^\\\w*restrict .*$", b"", subprocess.check_output(command))  # Only psql's.
    target.write_bytes(gzip.compress(script, mtime=0))


_CREATE_A_TOKEN = [sys.executable, "-m", "wellkept", "token", "create", "reports", "--workspaces", "shared"]


def main(target):
    target.mkdir(exist_ok=True)
    os.environ["WELLKEPT_TIMEZONE"] = "UTC"
    with tempfile.TemporaryDirectory() as folder, Memory(folder) as memory:
        with time_machine.travel(FROZEN_AT):
            fill(memory, folder)
        subprocess.run([*_CREATE_A_TOKEN, "--data-dir", folder], check=True, capture_output=True)
        with (target / "export.jsonl").open("w", encoding="utf-8") as file:
            memory.export(file, all_workspaces=True)
        copy = memory.backup(Path(folder, "copy.db")).read_bytes()
        (target / "wellkept.db.gz").write_bytes(gzip.compress(copy, mtime=0))
        (target / "replies.jsonl").write_text("".join(json.dumps(reply) + "\n" for reply in replies(memory)))
    dump_postgres(target / "export.jsonl", target / "postgres.sql.gz")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
