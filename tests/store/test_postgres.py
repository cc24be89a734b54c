"""Several servers on one PostgreSQL, and its faults."""

import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import psycopg
import pytest
from helpers import Stdio, fetch, http_server, run, run_json
from postgres_server import PASSWORD, PROGRAMS, Postgres, needs_postgres

from wellkept import Memory, StoreError
from wellkept.store.postgres import database, schema

pytestmark = needs_postgres


@pytest.fixture
def url(postgres, folder, monkeypatch):
    monkeypatch.setenv("WELLKEPT_DATABASE_URL", url := postgres.empty_database())
    return url


def test_servers_start_together_on_an_empty_database_and_see_each_others_writes(url, folder):
    def write(server, name):
        return [
            server.call("remember_memory", query=f"Where is parcel {name}-{n}?", response=name)
            for n in range(15)
        ]

    with ExitStack() as stack, ThreadPoolExecutor(4) as pool:
        servers = [stack.enter_context(server) for server in list(pool.map(lambda _: Stdio(), "abcd"))]
        list(pool.map(write, servers, "abcd"))
        for server, other in zip(servers, "bcda", strict=True):
            assert server.call("resolve_memory", query=f"where is parcel {other}-14")["response"] == other
            assert server.call("list_memories")["total"] == 60
    assert run("doctor").returncode == 0 and not list(folder.glob("*.db"))


def test_after_a_crash_calls_fail_clearly_nothing_is_lost_and_the_server_recovers(folder):
    def write(number):
        return fetch(f"{base}/api/remember_memory", {"query": f"Parcel {number}?", "response": "Here."})

    with (
        Postgres() as own,
        http_server(WELLKEPT_DATABASE_URL=own.url()) as base,
        ThreadPoolExecutor(4) as pool,
    ):
        replies = [pool.submit(write, number) for number in range(40)]
        replies[30].result()
        own.crash()
        statuses = [reply.result() for reply in replies]
        refused = write(99)
        assert refused[0] == fetch(f"{base}/health")[0] == 503 and "database" in refused[1]["error"]
        own.start()
        assert any(write(100)[0] == 200 or time.sleep(0.5) for _ in range(10))
        kept = {entry["id"] for entry in fetch(f"{base}/api/list_memories", {"limit": 100})[1]["memories"]}
    assert {entry["id"] for status, entry in statuses if status == 200} <= kept
    assert {status for status, _ in statuses} <= {200, 503} and PASSWORD not in str(statuses)


def test_a_restart_between_calls_is_not_noticed(folder):
    with Postgres() as own, Memory(database_url=own.url()) as memory:
        memory.short_term().add({"content": "before"})
        own.crash()
        own.start()
        assert memory.short_term().count() == 1


def test_a_database_that_falls_silent_is_given_up_on(url, postgres, monkeypatch):
    monkeypatch.setattr(database, "_ANSWER_SECONDS", 1)
    silent = threading.Event()

    def carry(source, target):
        with suppress(OSError), source:
            while data := source.recv(65536):
                if not silent.is_set():
                    target.sendall(data)

    def relay(listener):
        with suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection(("127.0.0.1", postgres.port))
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=carry, args=pair, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, args=[listener], daemon=True).start()
        with Memory(database_url=url.replace(f":{postgres.port}", f":{listener.getsockname()[1]}")) as memory:
            assert memory.count() == 0
            silent.set()
            with pytest.raises(StoreError, match="no answer in 1 seconds"):
                memory.count()


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("wrong-quux", "password authentication failed"),
        ("wrong@quux", "percent-encoded"),
        ("wrong/quux", "percent-encoded"),
        ("wrong%quux", "percent-encoded"),
    ],
)
def test_a_bad_password_is_explained_and_never_shown(url, written, cause):
    done = run("stats", WELLKEPT_DATABASE_URL=url.replace(PASSWORD, written))
    assert cause in done.stderr and "quux" not in done.stderr and "wrong" not in done.stderr


def test_a_password_that_slipped_into_the_databases_name_is_not_shown(url):
    done = run("stats", WELLKEPT_DATABASE_URL=f"{url.replace(f':{PASSWORD}', '')}&password={PASSWORD}")
    assert "must look like" in done.stderr and PASSWORD not in done.stderr


def test_status_forgetting_and_backup_say_how_this_store_differs(url, tmp_path):
    entry = run_json("remember", "Which port?", "80")
    assert run_json("stats")["path"] == url.replace(f"owner:{PASSWORD}@", "")
    assert "write-ahead log" in run("forget", entry["id"]).stderr
    assert "pg_dump" in run("backup", tmp_path / "copy.db").stderr


def test_an_upgrade_commits_whole_and_a_newer_database_is_refused(url, monkeypatch):
    with Memory() as memory:
        entry = memory.remember("What is the plan?", "Sail at dawn.")
    released = schema.MIGRATIONS
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, "DELETE FROM records", "not sql"])
    with pytest.raises(StoreError, match="syntax"):
        Memory()
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, "CREATE TABLE later (x int)"])
    with Memory() as memory:
        assert memory.get(entry.id).response == "Sail at dawn."
    assert "Upgrade Wellkept" in run("stats").stderr


def test_the_workspace_leads_every_key_and_vectors_have_an_hnsw_index(url):
    with Memory() as memory:
        memory.remember("Which port?", "80")
        memory.reindex()
    with psycopg.connect(url) as connection:
        indexes = dict(
            connection.execute("SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = 'wellkept'")
        )
    others = {name for name, definition in indexes.items() if "btree (workspace" not in definition}
    assert others == {"properties_pkey", "tokens_pkey", "postings_pkey", "vectors_hnsw"}


def test_a_held_workspace_stops_neither_its_reads_nor_other_workspaces(url):
    with Memory() as holder, Memory() as memory, ThreadPoolExecutor(20) as pool:
        memory.remember("Which port?", "80")
        with holder._space.writing():
            waiting = [pool.submit(memory.remember, f"Question {n}?", "Yes.") for n in range(20)]
            assert memory.resolve("Which port?").response == "80"
            memory.in_workspace("other").remember("Which host?", "alpha")
            assert not any(write.done() for write in waiting)
        assert all(write.result() for write in waiting)


def test_the_documented_dump_restores(url, postgres, tmp_path):
    run("remember", "Which pet do I have?", "A tortoise.")
    run("reindex")
    with psycopg.connect(target := postgres.empty_database()) as connection:
        connection.execute("CREATE EXTENSION vector")
    dump = subprocess.check_output([PROGRAMS / "pg_dump", "--format=custom", "--schema=wellkept", url])
    subprocess.run([PROGRAMS / "pg_restore", "--dbname", target], input=dump, check=True)
    with Memory(database_url=target) as restored:
        assert restored.status().ready and restored.search("reptile").memories


@pytest.mark.parametrize("schema_exists", [False, True])
def test_a_role_that_may_not_create_tables_is_told_what_to_run_and_that_is_enough(url, schema_exists):
    role = f"team_{url[-8:]}"
    limited = url.replace("owner:", f"{role}:")
    with psycopg.connect(url, autocommit=True) as owner:
        owner.execute(f"CREATE EXTENSION vector; CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'")
        if schema_exists:
            owner.execute("CREATE SCHEMA wellkept")
        with pytest.raises(StoreError, match="needs CREATE on the schema wellkept") as refusal:
            Memory(database_url=limited)
        owner.execute(str(refusal.value).rpartition("run: ")[2])
    with Memory(database_url=limited) as memory:
        memory.remember("Which port?", "80")
        memory.reindex()
        assert memory.resolve("Which port?").response == "80"
