"""Upgrading a store of an earlier release: with others, when killed, and beside a server of that release."""

import json
import subprocess
import sys
from contextlib import closing

import apsw
import psycopg
import pytest
from postgres_server import BACKENDS
from test_releases import RELEASES, assert_replies_as_the_release_did, restore_dump, unpack_file

from wellkept import Memory
from wellkept.store.sqlite.rows import RECORD_COLUMNS

FIRST = RELEASES[0]
KILLED_AT_THE_LAST_STEP = """
import os, wellkept
from wellkept.store.postgres import schema as postgres
from wellkept.store.sqlite import schema as sqlite
postgres._index_identifiers = sqlite._index_identifiers = lambda _: os._exit(9)
wellkept.Memory()
"""


@pytest.fixture(params=BACKENDS)
def old(request, folder, monkeypatch):
    """A connection of the kind that a running server of that release has."""
    if request.param == "postgres":
        monkeypatch.setenv(
            "WELLKEPT_DATABASE_URL", url := restore_dump(FIRST, request.getfixturevalue("postgres"))
        )
        connection = psycopg.connect(url, autocommit=True, options="-c search_path=wellkept")
    else:
        unpack_file(FIRST, folder)
        connection = apsw.Connection(str(folder / "wellkept.db"))
    with closing(connection):
        assert connection.execute("SELECT count(*) FROM memories").fetchone()[0]
        yield connection


def test_servers_that_start_together_upgrade_once(old):
    starts = [
        subprocess.Popen([sys.executable, "-c", "import wellkept; wellkept.Memory().close()"])
        for _ in range(3)
    ]
    assert [start.wait(120) for start in starts] == [0] * 3
    with Memory() as memory:
        assert memory._space.store.check() == []
        assert_replies_as_the_release_did(memory, FIRST)
        assert "upgrade" in " ".join(memory.erase(memory.remember("A?", "B.").id).warnings), (
            "there is a backup"
        )


def test_an_upgrade_that_is_killed_changes_nothing(old):
    assert subprocess.run([sys.executable, "-c", KILLED_AT_THE_LAST_STEP]).returncode == 9
    assert old.execute("SELECT count(superseded_by) FROM memories").fetchone()[0]
    with Memory() as memory:
        assert_replies_as_the_release_did(memory, FIRST)


@pytest.mark.parametrize(
    "statement", ["SELECT * FROM memories", "UPDATE memories SET body = ''", "DELETE FROM memories"]
)
def test_a_server_of_the_old_release_is_told_to_restart_and_harms_nothing(old, statement):
    with Memory() as memory:
        with pytest.raises((apsw.Error, psycopg.Error), match="restart this server"):
            old.execute(statement).fetchall()
        assert_replies_as_the_release_did(memory, FIRST)


@pytest.mark.parametrize("backend_name", BACKENDS)
def test_a_server_of_the_last_release_can_no_longer_save_a_memory(backend_name, folder, request):
    url = None
    if backend_name == "postgres":
        url = restore_dump(RELEASES[-1], request.getfixturevalue("postgres"))
        connection = psycopg.connect(url, autocommit=True, options="-c search_path=wellkept")
    else:
        unpack_file(RELEASES[-1], folder)
        connection = apsw.Connection(str(folder / "wellkept.db"))
    columns = ", ".join(name for name in RECORD_COLUMNS if name != "title")
    save = f"INSERT INTO records ({columns}) SELECT {columns} FROM records WHERE true ON CONFLICT DO NOTHING"
    with closing(connection):
        connection.execute(save)
        with (
            Memory(database_url=url),
            pytest.raises((apsw.Error, psycopg.Error), match="restart this server"),
        ):
            connection.execute(save)


def test_versions_that_replaced_each_other_are_untangled(old):
    older, newer = old.execute(
        "SELECT id, superseded_by FROM memories WHERE kind = 'personal' AND superseded_by > '' ORDER BY id"
    ).fetchall()[0]
    latest = "(SELECT max(updated_at) FROM memories)"
    old.execute(
        f"UPDATE memories SET state = 'superseded', superseded_by = '{older}', "
        f"updated_at = {latest} WHERE id = '{newer}'"
    )
    with Memory() as memory:
        assert (memory.get(older).state, memory.get(newer).superseded_by) == ("active", older)


def test_an_export_with_such_a_ring_imports(memory, tmp_path):
    fact = {"workspace": memory.workspace, "kind": "personal", "state": "superseded"}
    lines = [
        {
            "memory": fact
            | {"id": "a", "body": "One.", "superseded_by": "b", "updated_at": "2025-01-01T00:00:00Z"}
        },
        {
            "memory": fact
            | {"id": "b", "body": "Two.", "superseded_by": "a", "updated_at": "2025-02-01T00:00:00Z"}
        },
    ]
    (tmp_path / "old.jsonl").write_text("\n".join(map(json.dumps, lines)))
    memory.import_file(tmp_path / "old.jsonl")
    assert [entry.id for entry in memory.list()] == ["a"]
