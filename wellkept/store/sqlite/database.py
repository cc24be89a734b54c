"""Connections to one SQLite file that several threads and processes share."""

import errno
import os
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import apsw
import sqlite_vec

from wellkept.models.errors import DamagedStoreError, StoreError

BUSY_SECONDS = 30
_CAUSES: dict[type[Exception], str] = {
    apsw.FullError: "the disk is full",
    apsw.ReadOnlyError: "the file or its folder is read-only",
    apsw.CantOpenError: "the file cannot be opened; check that its folder exists and is writable",
    apsw.CorruptError: "the file is damaged; `wellkept doctor` says what can be saved",
    apsw.NotADBError: "the file is damaged, or not a SQLite database; run `wellkept doctor`",
    apsw.BusyError: f"another process has held its lock for over {BUSY_SECONDS} seconds",
    apsw.IOError: "the disk refused a read or a write; it may be full or failing",
}


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: list[apsw.Connection] = []
        self._held = threading.local()
        # SQLite makes waiting writers poll. Threads of one process can queue properly.
        self._writer = threading.RLock()
        self._closed = False
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(FileExistsError):  # Never opened if it exists: closing would drop our locks.
                os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
        except OSError as error:
            cause = "a file is in its folder's place" if error.errno == errno.EEXIST else error.strerror
            raise StoreError(f"Cannot create the store at {path}: {cause}.") from error

    @contextmanager
    def connection(self) -> Iterator[apsw.Connection]:
        """This thread's connection, with no transaction opened for it."""
        if held := getattr(self._held, "connection", None):
            yield held
            return
        if self._closed:
            raise StoreError(f"The store at {self.path} has been closed.")
        try:
            connection = self._held.connection = self._take()
            try:
                yield connection
            finally:
                self._held.connection = None
                self._idle.append(connection)
                if self._closed:
                    self.close()
        except apsw.Error as error:
            cause = _CAUSES.get(type(error), str(error))
            damaged = isinstance(error, apsw.CorruptError | apsw.NotADBError)
            raise (DamagedStoreError if damaged else StoreError)(
                f"Cannot use the store at {self.path}: {cause}."
            ) from error

    @contextmanager
    def reading(self) -> Iterator[apsw.Connection]:
        """One snapshot for several statements."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[apsw.Connection]:
        # IMMEDIATE, since a read that turns into a write fails at once instead of waiting its turn.
        with self._writer, self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    @contextmanager
    def writing_within(self, seconds: int) -> Iterator[apsw.Connection]:
        if not self._writer.acquire(timeout=seconds):
            raise StoreError(f"The store at {self.path} is busy.")
        try:
            with self.connection() as connection:
                connection.set_busy_timeout(seconds * 1000)
                try:
                    with self.writing():
                        yield connection
                finally:
                    connection.set_busy_timeout(BUSY_SECONDS * 1000)
        finally:
            self._writer.release()

    @contextmanager
    def writing_unsynced(self) -> Iterator[apsw.Connection]:
        """For what can be made again. A power cut may undo it, but harms nothing else."""
        with self.connection() as connection:
            if connection.in_transaction:  # That one decides.
                yield connection
                return
            connection.execute("PRAGMA synchronous = NORMAL")
            try:
                with self.writing():
                    yield connection
            finally:
                connection.execute("PRAGMA synchronous = FULL")

    def use_wal(self) -> None:
        """This pragma can report busy in spite of the timeout, when processes open a new file together."""
        deadline = time.monotonic() + BUSY_SECONDS
        with self.connection() as connection:
            while True:
                try:
                    connection.pragma("journal_mode", "wal")
                    return
                except apsw.BusyError:
                    if time.monotonic() > deadline:
                        raise
                    time.sleep(random.uniform(0.005, 0.05))

    def empty_wal(self, *, patiently: bool = True) -> bool:
        """False if another process's long read, or its own checkpoint, kept the log from being emptied."""
        with self._writer, self.connection() as connection:
            connection.set_busy_timeout(1000 if patiently else 0)
            try:
                for _ in range(5 if patiently else 1):
                    with suppress(apsw.BusyError):
                        connection.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)
                        return True
                    time.sleep(0.1)
                return False
            finally:
                connection.set_busy_timeout(BUSY_SECONDS * 1000)

    def close(self) -> None:
        self._closed = True
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[apsw.Connection]:
        with self.connection() as connection:
            if connection.in_transaction:
                yield connection
                return
            connection.execute(begin)
            try:
                yield connection
                connection.execute("COMMIT")
            finally:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")

    def _take(self) -> apsw.Connection:
        with suppress(IndexError):
            return self._idle.pop()
        connection = apsw.Connection(str(self.path))
        connection.set_busy_timeout(BUSY_SECONDS * 1000)
        # Otherwise a statement with a bound LIMIT, or one that a partial index might suit, is compiled at
        # each use.
        connection.config(apsw.SQLITE_DBCONFIG_ENABLE_QPSG, 1)
        connection.enable_load_extension(True)
        connection.load_extension(sqlite_vec.loadable_path())
        connection.enable_load_extension(False)
        connection.pragma("page_size", 8192)  # Five vectors to a page; only a new file heeds it.
        connection.pragma("synchronous", "full")
        connection.pragma("secure_delete", "on")
        connection.pragma("foreign_keys", "on")
        connection.pragma("temp_store", "memory")  # Forgotten text must not linger in temporary files.
        connection.pragma("mmap_size", 1 << 40)
        connection.pragma("journal_size_limit", 1 << 24)
        return connection
