"""Where the file is, and how it is upgraded."""

import os
import time
from contextlib import closing

import apsw
import numpy as np
import pytest

from wellkept import InvalidInputError, Memory, StoreError
from wellkept.models.records import Passage, Record
from wellkept.models.settings import load_settings
from wellkept.store.sqlite import store
from wellkept.store.sqlite.schema import MIGRATIONS


def sql(folder, statement):
    with closing(apsw.Connection(str(folder / "wellkept.db"))) as connection:
        return connection.execute(statement).get


@pytest.fixture
def entry(folder):
    with Memory() as memory:
        return memory.remember("What is the plan?", "Sail at dawn.")


def test_the_folder_comes_from_the_environment_with_home_and_variables_expanded(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("NOTES", "My Notes")
    monkeypatch.setenv("AGENT_MEMORY_DIR", "~/sdk")
    monkeypatch.setenv("WELLKEPT_DIR", "~/$NOTES/Zoë")
    assert load_settings().dir == tmp_path / "My Notes" / "Zoë"
    monkeypatch.setenv("WELLKEPT_DIR", "")
    assert load_settings().dir == tmp_path / "sdk"
    monkeypatch.delenv("AGENT_MEMORY_DIR")
    assert load_settings().dir.is_absolute() and load_settings().dir.name == "wellkept"


@pytest.mark.parametrize(
    ("value", "cause"), [("notes", "relative"), ("${workspaceFolder}/m", "not a variable")]
)
def test_a_folder_that_would_land_in_the_working_directory_is_refused(monkeypatch, value, cause):
    monkeypatch.setenv("WELLKEPT_DIR", value)
    with pytest.raises(InvalidInputError, match=f"WELLKEPT_DIR.*{cause}"):
        Memory()


def test_an_upgrade_takes_a_backup_that_forgetting_discloses_until_it_expires(folder, entry, monkeypatch):
    monkeypatch.setattr(store, "MIGRATIONS", [*MIGRATIONS, "CREATE TABLE later (x)"])
    with Memory() as memory:
        assert memory.get(entry.id).response == "Sail at dawn."
        [backup] = folder.glob("*.backup")
        assert str(backup) in memory.erase(entry.id).warnings[0]
        os.utime(backup, (0, time.time() - 8 * 86400))
        assert memory.erase(memory.remember("Another?", "one").id).warnings == []
    assert not backup.exists()


def test_a_failed_upgrade_changes_nothing(folder, entry, monkeypatch):
    monkeypatch.setattr(store, "MIGRATIONS", [*MIGRATIONS, "DELETE FROM records", "not sql"])
    with pytest.raises(StoreError):
        Memory()
    assert (sql(folder, "PRAGMA user_version"), sql(folder, "SELECT id FROM records")) == (
        len(MIGRATIONS),
        entry.id,
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [("PRAGMA user_version = 99", "Upgrade Wellkept"), ("PRAGMA application_id = 7", "another")],
)
def test_a_newer_or_foreign_file_is_refused_untouched(folder, entry, change, cause):
    sql(folder, change)
    before = (folder / "wellkept.db").read_bytes()
    with pytest.raises(StoreError, match=cause):
        Memory()
    assert (folder / "wellkept.db").read_bytes() == before


def test_vectors_fill_their_pages_though_the_newest_are_embedded_first(folder):
    with closing(store.SqliteStore(folder)) as opened:
        with opened.transaction("w"):
            for _ in range(500):
                opened.save(Record(workspace="w", kind="personal", body="x"), [Passage("x", ["x"])])
        while batch := opened.unembedded(16):
            opened.add_vectors("test", [(key, np.ones(384, np.float32)) for key, _ in batch])
    assert sql(folder, "SELECT sum(pgsize) FROM dbstat WHERE name = 'vectors'") < 1.15 * 500 * 384 * 4
