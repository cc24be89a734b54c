"""A pool of connections that fails quickly, recovers by itself, and never shows the password."""

import re
import selectors
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

import psycopg
from pgvector.psycopg import register_vector
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool, PoolClosed, PoolTimeout

from wellkept.models.errors import InvalidInputError, StoreError

_CONNECT_SECONDS, LOCK_SECONDS, _ANSWER_SECONDS = 3, 10, 12
_MOST_CONNECTIONS = 16
_BUSY = "another writer is holding this workspace; try again"
_DEFAULTS = {"connect_timeout": _CONNECT_SECONDS, "application_name": "wellkept", "client_encoding": "utf8"}
_SESSION = f"""SELECT set_config('search_path', 'wellkept, ' || extnamespace::regnamespace::text, false)
        FROM pg_extension WHERE extname = 'vector';
    SELECT set_config('synchronous_commit', 'on', false)
        WHERE current_setting('synchronous_commit') = 'off';
    SET lock_timeout = '{LOCK_SECONDS}s'; SET TimeZone = 'UTC'; SET jit = off;
    -- So that a client that froze or vanished lets go of its workspace.
    SET idle_in_transaction_session_timeout = '30s'; SET tcp_keepalives_idle = 30"""


class Connection(psycopg.Connection[Any]):
    """Gives up on a server that accepts a statement and then says nothing."""

    no_deadline = False  # For work whose time grows with the store.

    def wait(self, gen: Any, *args: Any, **options: Any) -> Any:
        return super().wait(gen if self.no_deadline else self._with_deadline(gen), *args, **options)

    def _with_deadline(self, steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        heard_at, ready = time.monotonic(), None
        while True:
            try:
                wanted = steps.send(ready)
            except StopIteration as done:
                return done.value
            if ready := (yield wanted):
                heard_at = time.monotonic()
            elif time.monotonic() - heard_at > _ANSWER_SECONDS:
                self.pgconn.finish()
                raise psycopg.OperationalError(f"it gave no answer in {_ANSWER_SECONDS} seconds")


@dataclass
class Transaction:
    connection: Connection
    locked: set[str] = field(default_factory=set)
    before_commit: dict[Callable[[Connection, Any], None], Any] = field(default_factory=dict)


class Database:
    def __init__(self, url: str, prepare: Callable[[Connection], None]) -> None:
        """`prepare` runs first, on a connection of its own."""
        options: dict[str, Any] = _DEFAULTS | _parsed(url)
        self.location = (
            f"postgresql://{options.get('host', '')}:{options.get('port', 5432)}/{options.get('dbname', '')}"
        )
        self._held = threading.local()
        self._queues: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()
        self._queues_lock = threading.Lock()
        with self._errors(), Connection.connect(autocommit=True, **options) as connection:
            connection.no_deadline = True
            prepare(connection)
        self._pool = ConnectionPool(
            connection_class=Connection,
            # Unprepared: one plan cannot suit both a tiny workspace and a huge one.
            kwargs=options | {"autocommit": True, "prepare_threshold": None},
            configure=_configure,
            min_size=1,
            max_size=_MOST_CONNECTIONS,
            timeout=_CONNECT_SECONDS,
            reconnect_timeout=1,  # Each later call tries again, so there is no long back-off to sit out.
            open=True,
        )

    @contextmanager
    def connection(self, *, no_deadline: bool = False) -> Iterator[Connection]:
        """This thread's transaction if it has one, else a connection that commits each statement."""
        held: Transaction | None = getattr(self._held, "transaction", None)
        with self._errors():
            connection = held.connection if held else self._take()
            before, connection.no_deadline = connection.no_deadline, connection.no_deadline or no_deadline
            try:
                yield connection
            finally:
                connection.no_deadline = before
                if not held:
                    self._pool.putconn(connection)

    @contextmanager
    def transaction(self, *, snapshot: bool = False, no_deadline: bool = False) -> Iterator[Transaction]:
        with self.connection(no_deadline=no_deadline) as connection:
            if held := getattr(self._held, "transaction", None):
                yield held
                return
            connection.execute(
                "BEGIN ISOLATION LEVEL " + ("REPEATABLE READ" if snapshot else "READ COMMITTED")
            )
            self._held.transaction = transaction = Transaction(connection)
            try:
                yield transaction
                for step, gathered in transaction.before_commit.items():
                    step(connection, gathered)
                if connection.execute("COMMIT").statusmessage != "COMMIT":
                    raise psycopg.InternalError("the transaction was rolled back")
            except BaseException:
                if not connection.closed and connection.info.transaction_status:
                    connection.rollback()
                raise
            finally:
                self._held.transaction = None

    @contextmanager
    def writing(
        self, *workspaces: str, no_deadline: bool = False, seconds: int = LOCK_SECONDS
    ) -> Iterator[Transaction]:
        """Keeps those workspaces' other writers out, on every server, until the transaction ends."""
        held: Transaction | None = getattr(self._held, "transaction", None)
        wanted, deadline = (
            sorted(set(workspaces) - (held.locked if held else set())),
            time.monotonic() + seconds,
        )
        with ExitStack() as turns:
            # Our own threads queue here, or those of one busy workspace would take every connection.
            for name in wanted if not held else ():
                with self._queues_lock:
                    queue = self._queues.setdefault(name, threading.RLock())
                if not queue.acquire(timeout=max(0, deadline - time.monotonic())):
                    raise StoreError(f"Cannot use the database at {self.location}: {_BUSY}.")
                turns.callback(queue.release)
            with self.transaction(no_deadline=no_deadline) as transaction:
                for name in wanted:
                    transaction.connection.execute(
                        "SELECT set_config('lock_timeout', %s, true), "
                        "pg_advisory_xact_lock(hashtextextended(%s, 0))",
                        [f"{max(0.1, deadline - time.monotonic()):.1f}s", repr(name)],
                    )
                    transaction.locked.add(name)
                yield transaction

    def rows(self, sql: str, parameters: Any = None) -> list[Any]:
        with self.connection() as connection:
            return connection.execute(sql, parameters).fetchall()

    def close(self) -> None:
        self._pool.close(timeout=1)

    def _take(self) -> Connection:
        """An idle connection has nothing to read, unless the server has said goodbye."""
        while True:
            connection = self._pool.getconn()
            with selectors.DefaultSelector() as selector:
                selector.register(connection.fileno(), selectors.EVENT_READ)
                if not selector.select(0):
                    return connection
            connection.close()
            self._pool.putconn(connection)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            cause = " ".join((error.diag.message_primary or str(error).split("\n")[0]).split()).rstrip(".")
            if isinstance(error, PoolTimeout):
                cause = "it is out of reach, refuses our login, or all our connections to it are busy"
            elif isinstance(error, PoolClosed):
                cause = "the store has been closed"
            elif isinstance(error, psycopg.errors.LockNotAvailable):
                cause = _BUSY
            elif isinstance(error, psycopg.errors.InsufficientPrivilege):
                cause += "; the role needs USAGE and CREATE on the schema wellkept, and must own its tables"
            raise StoreError(f"Cannot use the database at {self.location}: {cause}.") from None


def _configure(connection: Connection) -> None:
    connection.execute(_SESSION)
    register_vector(connection)


def _parsed(url: str) -> dict[str, Any]:
    """Its errors quote nothing: in a malformed URL, any part may be the password."""
    try:
        options: dict[str, Any] = conninfo_to_dict(re.sub(r"^(postgres(?:ql)?)\+\w+:", r"\1:", url.strip()))
    except psycopg.Error:
        options = {}
    # Messages name these, and such characters mean that the password has slipped into one.
    shown = f"{options.get('host', '')}{options.get('dbname', '')}"
    if not options or re.search("[@&=;]", shown) or not re.fullmatch(r"[\d,]*", options.get("port", "")):
        raise InvalidInputError(
            "WELLKEPT_DATABASE_URL: must look like postgresql://USER:PASSWORD@HOST:5432/DATABASE, "
            "with any @, / or % in the password percent-encoded."
        )
    return options
