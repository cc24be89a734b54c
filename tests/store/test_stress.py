"""Crowds and crashes. No acknowledged write is lost, and the indexes agree with the rows."""

import json
import random
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import apsw
import pytest
from helpers import run_json

from wellkept import Memory
from wellkept.models.records import Filter
from wellkept.store.protocol import Probe
from wellkept.store.sqlite.schema import MIGRATIONS

WRITER = """
import sys, wellkept
memory = wellkept.Memory()
for number in range(int(sys.argv[2])):
    print(memory.remember(f"Where is parcel {sys.argv[1]}-{number}?", "On the shelf.").id, flush=True)
"""


@contextmanager
def process(script, *arguments):
    """Killed without warning on the way out."""
    command = [sys.executable, "-c", script, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as started:
        try:
            yield started
        finally:
            started.kill()


def sound_ids():
    with Memory() as memory:
        assert memory._space.store.check() == []
        return {entry.id for entry in memory.list(100_000)}


def notes(path, count):
    path.write_text(
        "\n".join(json.dumps({"content": f"Crate {n} holds item {n * 7}."}) for n in range(count))
    )
    return path


def test_eight_processes_make_one_store_at_once(folder):
    command = [sys.executable, "-c", WRITER]
    writers = [
        subprocess.Popen([*command, str(n), "25"], stdout=subprocess.PIPE, text=True) for n in range(8)
    ]
    acknowledged = {line for writer in writers for line in writer.communicate(timeout=300)[0].split()}
    assert [writer.returncode for writer in writers] == [0] * 8
    assert len(acknowledged) == 200 and sound_ids() == acknowledged


def test_a_kill_during_writes_loses_nothing_that_was_acknowledged(folder):
    chance, acknowledged = random.Random(6), set()
    for round_ in range(6):
        with process(WRITER, round_, 100_000) as writer:
            acknowledged |= {writer.stdout.readline().strip() for _ in range(chance.randint(1, 300))}
            time.sleep(chance.random() / 100)
            writer.kill()
            acknowledged |= {line for line in writer.stdout.read().split() if len(line) == 36}
    assert acknowledged <= sound_ids()


def test_a_kill_during_an_upgrade_leaves_the_old_format_whole(folder):
    with Memory() as memory:
        entry = memory.remember("What is the plan?", "Sail at dawn.")
    script = """
import apsw, time, wellkept
from wellkept.store.sqlite import store
stall = lambda: print("half way", flush=True) or time.sleep(600)
apsw.connection_hooks.append(lambda connection: connection.create_scalar_function("stall", stall))
store.MIGRATIONS = [*store.MIGRATIONS, "DELETE FROM records; PRAGMA cache_spill = 1", "SELECT stall()"]
wellkept.Memory()
"""
    with process(script) as upgrade:
        assert upgrade.stdout.readline() == "half way\n"
    assert sound_ids() == {entry.id}
    with closing(apsw.Connection(str(folder / "wellkept.db"))) as connection:
        assert connection.pragma("user_version") == len(MIGRATIONS)


def test_a_kill_during_an_import_imports_nothing(folder, tmp_path):
    script = """
import sys, time, wellkept
stall = lambda done, total: print(done, flush=True) or time.sleep(600 * (done > 3000))
wellkept.Memory().import_file(sys.argv[1], progress=stall)
"""
    with process(script, notes(tmp_path / "notes.jsonl", 5000)) as importer:
        assert any(3000 < int(line) < 5000 for line in importer.stdout)
    assert sound_ids() == set()


def test_a_kill_during_a_reindex_can_be_resumed(folder, tmp_path):
    with Memory(offline=True, model_dir=tmp_path / "none") as memory:
        memory.import_file(notes(tmp_path / "notes.jsonl", 3000))
    with process(
        "import wellkept; wellkept.Memory().reindex(None, lambda n, _: print(n, flush=True))"
    ) as indexer:
        assert 0 < int(indexer.stdout.readline()) < 3000
    assert len(sound_ids()) == 3000
    run_json("reindex")
    with Memory() as memory:
        assert memory.status().ready and memory._space.store.check() == []


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Large enough to be searched through the bit codes."""
    folder = tmp_path_factory.mktemp("large")
    things = "kettle ladder violin tractor lantern saddle anchor compass barrel mirror".split()  # noqa: SIM905
    rows = [
        {"content": f"The {colour} {thing} is in the {place}.", "tags": [f"{colour}-{place}"]}
        for colour in ("red", "old", "tiny", "broken", "spare", "wooden", "rented", "wet")
        for thing in things
        for place in ("attic", "garage", "harbour", "office", "cellar", "garden", "school", "van")
    ]
    (folder / "notes.json").write_text(json.dumps(rows))
    with Memory(folder) as memory:
        memory.import_file(folder / "notes.json")
        memory.reindex()
        yield memory, folder


@pytest.mark.parametrize("tags", [(), ("wet-van",)])
def test_the_bit_codes_find_what_an_exact_search_finds_under_any_filter(large, tags):
    space = large[0]._space
    embedder, where = space.engine.embedder.get(), Filter([space.name], tags=tags)
    texts = [record.body for record in space.store.find(where)]
    vectors = dict(zip(texts, embedder.embed_all(texts), strict=True))
    for query in ("a musical instrument", "something to climb on", "boat gear by the sea"):
        vector = embedder.embed(query)
        exact = sorted(texts, key=lambda text: -(vectors[text] @ vector))[:10]
        hits = space.store.search(where, [], Probe(space.engine.embedder.name, vector), 10)
        assert {hit.passage for hit in hits} == set(exact)


def test_the_index_in_memory_sees_another_processs_writes_and_deletes_at_once(large):
    memory, folder = large
    before = memory.search("reptile", top_k=1).memories
    [fact] = run_json("personal", "record", "I keep a tortoise.", "--data-dir", folder)["memories"]
    assert [found.id for found in memory.search("reptile", top_k=1).memories] == [fact["id"]]
    run_json("forget", fact["id"], "--data-dir", folder)
    assert memory.search("reptile", top_k=1).memories == before
