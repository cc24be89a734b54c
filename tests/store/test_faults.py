"""A fault of the machine gives a message that names its cause, and `doctor` mends what can be."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import apsw
import pytest
import time_machine
from helpers import run, run_json

from wellkept import Memory, StoreError
from wellkept.cli.common import StoreOptions
from wellkept.memory.core.engine import lazy_embedder
from wellkept.models import clock
from wellkept.models.settings import load_settings

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions and limits")


def doctor(*options, **env):
    done = run("doctor", "--json", *options, **env)
    return done.returncode, {finding["part"]: finding for finding in json.loads(done.stdout)["findings"]}


def test_a_full_disk_refuses_the_write_by_name_and_the_store_goes_on(folder):
    with StoreOptions().open() as memory:  # It starts no thread, so it has one connection.

        def leave_room(pages):
            with memory._space.store._database.connection() as connection:
                connection.pragma("max_page_count", connection.pragma("page_count") + pages)

        entry = memory.remember("What is the plan?", "Sail at dawn.")
        leave_room(0)
        with pytest.raises(StoreError, match="the disk is full"):
            memory.remember("What is in the book?", "Many words. " * 10_000)
        assert memory.resolve("What is the plan?").memory.id == entry.id
        leave_room(1000)
        memory.remember("Another?", "Yes.")
        assert (memory.count(), memory._space.store.check()) == (2, [])


@posix_only
def test_a_disk_that_stops_taking_bytes_loses_nothing_acknowledged(folder, no_models):
    script = """
import resource, wellkept
resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000))
memory = wellkept.Memory()
for number in range(10_000):
    print(memory.remember(f"Question {number}?", "word " * 200).id, flush=True)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "full" in done.stderr.splitlines()[-1]
    with Memory() as memory:
        assert {entry.id for entry in memory.list(10_000)} == set(done.stdout.split()) != set()
        assert memory._space.store.check() == []


@posix_only
@pytest.mark.parametrize("inside", ["", "new"])
def test_a_read_only_folder_is_named_as_the_cause(no_models, inside):
    script = """
import os, sys, wellkept
wellkept.Memory(sys.argv[1]).close()
os.chmod(sys.argv[1], 0o555)
if os.geteuid() == 0:  # Permissions do not bind root.
    os.seteuid(65534)
try:
    wellkept.Memory(os.path.join(sys.argv[1], sys.argv[2])).remember("q?", "r")
except wellkept.StoreError as error:
    print(error)
"""
    with tempfile.TemporaryDirectory() as name:
        said = subprocess.check_output([sys.executable, "-c", script, name, inside], text=True)
        Path(name).chmod(0o700)
    assert name in said and any(cause in said for cause in ("read-only", "writable", "Permission denied"))


def test_a_truncated_model_is_named_and_doctor_fetches_it_again(folder, tmp_path, monkeypatch):
    models = tmp_path / "models"
    shutil.copytree(load_settings().model_dir, models, ignore=shutil.ignore_patterns("sentence-*"))
    monkeypatch.setenv("WELLKEPT_MODEL_DIR", str(models))
    os.truncate(lazy_embedder(load_settings()).files.graph(), 1_000_000)
    with Memory() as memory:
        memory.remember("Where is the key?", "In the shed.")
        found = memory.search("shed")
    assert found.memories and "damaged" in found.warnings[0]
    status, findings = doctor("--dry-run")
    assert (status, findings["embedder"]["state"], findings["judge"]["state"]) == (1, "broken", "ok")
    status, findings = doctor()
    assert (status, findings["embedder"]["state"]) == (0, "mended")
    assert "0 waiting" in findings["indexes"]["detail"]


@pytest.mark.parametrize(
    "damage",
    [
        *(f"DELETE FROM {table}" for table in ("keywords", "passages", "vectors", "codes", "spaces")),
        "UPDATE keywords_data SET block = zeroblob(length(block)) WHERE id > 10",
        "UPDATE vectors SET vector = x'00000000'",
    ],
)
def test_doctor_rebuilds_indexes_that_disagree_with_the_rows(folder, embedder_only, damage):
    with Memory() as memory:
        memory.remember("Which pet do I have?", "A tortoise.")
        memory.reindex()
    with closing(apsw.Connection(str(folder / "wellkept.db"))) as connection:
        connection.execute(damage)
    states = [Memory.examine(load_settings(), mend=mend)[-1].state for mend in (False, True)]
    assert states == ["broken", "mended"]
    with Memory() as memory:
        assert memory.search("reptile").memories and memory._space.store.check() == []


def test_doctor_rescues_what_a_damaged_file_still_holds(folder, no_models, tmp_path):
    with Memory() as memory:
        for number in range(200):
            memory.remember(f"Question {number}?", "word " * 50, metadata={"mark": f"quux{number}"})
    content = bytearray((folder / "wellkept.db").read_bytes())
    page = content.index(b"quux100") // 8192 * 8192
    content[page : page + 8192] = b"\xff" * 8192
    (folder / "wellkept.db").write_bytes(content)
    assert "damaged; `wellkept doctor`" in run("list", "--limit", "500").stderr
    status, findings = doctor()
    [rescued] = folder.glob("rescued-*.jsonl")
    assert status == 1 and str(rescued) in findings["store"]["detail"]
    assert 150 < run_json("import", rescued, "--data-dir", tmp_path / "new")["added"]["answer"] < 200
    assert (folder / "wellkept.db").read_bytes() == content


def test_doctor_names_a_bad_row_and_makes_no_store(folder, no_models):
    assert doctor()[1]["store"]["state"] == "absent" and not folder.exists()
    entry = run_json("remember", "Which pet do I have?", "A tortoise.")
    with closing(apsw.Connection(str(folder / "wellkept.db"))) as connection:
        connection.execute("UPDATE records SET details = '{x'")
    assert entry["id"] in run("list").stderr and entry["id"] in doctor()[1]["store"]["detail"]


def test_a_file_that_is_no_database_is_named_and_left_alone(folder, no_models):
    folder.mkdir()
    (folder / "wellkept.db").write_bytes(b"not a database " * 100)
    assert "not a SQLite database" in run("stats").stderr
    assert "Restore a backup" in doctor()[1]["store"]["detail"]
    assert [path.name for path in folder.iterdir()] == ["wellkept.db"]


def test_after_the_clock_steps_back_the_later_write_still_wins(memory):
    memory.personal.record(["I live in Ghent."])
    memory.remember("How do I reset my PIN?", "By post.")
    with time_machine.travel(clock.now() - timedelta(hours=3)):
        memory.personal.record(["I live in Porto."])
        memory.remember("How can I reset my PIN?", "In the app.")
        assert [fact.content for fact in memory.personal.retrieve("Where do I live?").memories] == [
            "I live in Porto."
        ]
        assert memory.list(1)[0].response == "In the app."
    assert memory.resolve("How do I reset my PIN?").response != "By post."


def test_an_idle_judge_is_let_go_and_comes_back(folder):
    with Memory(judge_idle_seconds=0.2) as memory:
        model, before = memory._space.engine.judge, set(threading.enumerate())
        assert model.get()
        for thread in set(threading.enumerate()) - before:
            thread.join(60)
        assert model._model is None
        assert model.get().outdates("I live in Ghent.", "I moved to Porto.") > 0.5
