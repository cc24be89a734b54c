"""A real PostgreSQL of the tests' own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg
import pytest

PASSWORD = "quux-s3cret"


def _programs():
    initdb = shutil.which("initdb", path=os.environ.get("POSTGRES_BIN"))
    folder = initdb and Path(initdb).resolve().parent
    return folder if folder and any((folder.parent / "share").rglob("vector.control")) else None


PROGRAMS = _programs()
WANTED = bool(PROGRAMS or os.environ.get("CI_HAS_EVERYTHING"))
BACKENDS = ["sqlite", "postgres"] if WANTED else ["sqlite"]
needs_postgres = pytest.mark.skipif(
    not WANTED,
    reason="no PostgreSQL with pgvector in POSTGRES_BIN or on the PATH, so all else ran on SQLite only",
)


class Postgres:
    def __init__(self):
        assert PROGRAMS, "POSTGRES_BIN does not hold PostgreSQL with pgvector"
        self.folder = Path(tempfile.mkdtemp())
        self.user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # It refuses root.
        (self.folder / "password").write_text(PASSWORD)
        if self.user:
            shutil.chown(self.folder, self.user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._run("initdb", "-N", "-U", "owner", "-A", "scram-sha-256", "-E", "UTF8", "--pwfile=password")
        self.start()

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -c unix_socket_directories="
        self._run("pg_ctl", "start", "--wait", "--log", "log", "--options", options)

    def crash(self):
        self._run("pg_ctl", "stop", "--wait", "--mode", "immediate")

    def url(self, database="postgres"):
        return f"postgresql://owner:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def empty_database(self):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {(name := f'test_{uuid.uuid4().hex}')}")
        return self.url(name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.crash()
        finally:
            shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        command = [PROGRAMS / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, stdout=subprocess.DEVNULL)
