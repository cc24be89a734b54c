"""The Store protocol on PostgreSQL. The protocol documents each method."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import Any, cast

from wellkept.models.enums import MemoryKind, MemoryState, MemoryType
from wellkept.models.errors import InvalidInputError
from wellkept.models.records import Filter, Hit, LogEntry, LogFilter, Passage, Record
from wellkept.models.tokens import Token
from wellkept.store.postgres import rows, schema, vectors
from wellkept.store.postgres.database import LOCK_SECONDS, Connection, Database, Transaction
from wellkept.store.postgres.rows import columns, decode, encode, placeholders
from wellkept.store.postgres.search import Search
from wellkept.store.protocol import BRIEF_WAIT_SECONDS, Overview, PassageKey, Probe, Tally, Vector

_SAVE = f"""INSERT INTO memories ({columns(Record)}) VALUES ({placeholders(Record)})
    ON CONFLICT (workspace, id) DO UPDATE SET ({columns(Record)}) = ({placeholders(Record)})"""
_SAVE_INDEXED = f"""WITH saved AS ({_SAVE}), added AS (
        INSERT INTO passages (workspace, memory, kind, part, length, text, terms)
        SELECT %(workspace)s, %(id)s, %(kind)s, ordinal - 1, length, text, terms::tsvector
        FROM unnest(%(lengths)s::int[], %(texts)s::text[], %(terms)s::text[])
            WITH ORDINALITY AS given (length, text, terms, ordinal)
        RETURNING workspace, key, kind
    ), queued AS (INSERT INTO unembedded SELECT * FROM added)
    DELETE FROM passages WHERE (workspace, memory) = (%(workspace)s, %(id)s) RETURNING kind, length"""
_APPEND = f"""INSERT INTO logs ({columns(LogEntry)}, sent_from, send_to)
    VALUES ({placeholders(LogEntry)}, %(sent_from)s, %(send_to)s) ON CONFLICT DO NOTHING"""
_FAULTS = {
    "memories are not indexed": """memories AS m WHERE body <> ''
        AND NOT EXISTS (SELECT FROM passages AS p WHERE (p.workspace, p.memory) = (m.workspace, m.id))""",
    "passages neither have a vector nor wait for one": """passages
        LEFT JOIN vectors AS v USING (workspace, key)
        LEFT JOIN unembedded AS u USING (workspace, key) WHERE (v.kind IS NULL) = (u.kind IS NULL)""",
    "passage counts are wrong": """spaces FULL JOIN (
        SELECT workspace, kind, count(*) FROM passages GROUP BY 1, 2) AS counted USING (workspace, kind)
        WHERE coalesce(passages, 0) <> coalesce(count, 0)""",
}
_LEFT_BEHIND = (
    "PostgreSQL keeps deleted text in its files until it reuses the space, and in its write-ahead log, "
    "replicas and backups for as long as they are kept."
)


class PostgresStore:
    def __init__(self, url: str) -> None:
        self._database = Database(url, lambda connection: schema.migrate(connection, schema.MIGRATIONS))

    def transaction(self, workspace: str, *, wait_briefly: bool = False) -> AbstractContextManager[object]:
        return self._database.writing(workspace, seconds=BRIEF_WAIT_SECONDS if wait_briefly else LOCK_SECONDS)

    def save(self, record: Record, passages: Sequence[Passage] | None = None) -> None:
        row = rows.to_row(record)
        with self._database.writing(record.workspace) as transaction:
            if passages is None:
                transaction.connection.execute(_SAVE, row)
                return
            prefix = rows.lexeme_prefix(record.workspace, record.kind)
            row["lengths"] = [len(passage.terms) for passage in passages]
            row["texts"] = [encode(passage.text) for passage in passages]
            row["terms"] = [
                " ".join(rows.lexeme(prefix, term) for term in set(terms)) for _, terms in passages
            ]
            for kind, length in transaction.connection.execute(_SAVE_INDEXED, row).fetchall():
                _count(transaction, row["workspace"], kind, -1, -length)
            _count(transaction, row["workspace"], row["kind"], len(passages), sum(row["lengths"]))

    def find(self, where: Filter, limit: int | None = None, offset: int = 0) -> list[Record]:
        condition, parameters = rows.condition(where)
        found = self._rows(
            f"""SELECT {columns(Record)} FROM memories AS m WHERE {condition}
            ORDER BY updated_at DESC, arrival DESC LIMIT %(limit)s OFFSET %(offset)s""",
            parameters | {"limit": limit, "offset": offset},
        )
        return [rows.from_row(Record, row) for row in found]

    def tally(self, where: Filter) -> list[Tally]:
        condition, parameters = rows.condition(where)
        groups = self._rows(
            f"""SELECT kind, {rows.CURRENT_STATE}, type, count(*), sum(access_count)
            FROM memories AS m WHERE {condition} GROUP BY 1, 2, 3 ORDER BY 1, 2, 3""",
            parameters,
        )
        return [
            Tally(MemoryKind(k), MemoryState(s), MemoryType(t), n, int(used)) for k, s, t, n, used in groups
        ]

    def delete(self, where: Filter) -> int:
        condition, parameters = rows.condition(where)
        with self._database.writing(*where.workspaces, no_deadline=where.ids is None) as transaction:
            for workspace, kind, passages, terms in transaction.connection.execute(
                f"""SELECT p.workspace, p.kind, count(*), sum(length) FROM memories AS m
                JOIN passages AS p ON (p.workspace, p.memory) = (m.workspace, m.id)
                WHERE {condition} GROUP BY 1, 2""",
                parameters,
            ):
                _count(transaction, workspace, kind, -passages, -terms)
            return transaction.connection.execute(
                f"DELETE FROM memories AS m WHERE {condition}", parameters
            ).rowcount

    def scrub(self) -> list[str]:
        return [_LEFT_BEHIND]

    def search(self, where: Filter, terms: Sequence[str], probe: Probe | None, limit: int) -> list[Hit]:
        with self._database.transaction(snapshot=True) as transaction:
            vector = probe.vector if probe and probe.embedder == self.embedder() else None
            return Search(transaction.connection, where, vector).run(terms, limit)

    def unembedded(self, limit: int, where: Filter | None = None) -> list[tuple[PassageKey, str]]:
        chosen, parameters = rows.spaces(where, "u") if where else ("true", {})
        found = self._rows(
            f"""SELECT workspace, key,
                (SELECT text FROM passages WHERE (workspace, key) = (u.workspace, u.key))
            FROM unembedded AS u WHERE {chosen} ORDER BY workspace DESC, key DESC LIMIT %(limit)s""",
            parameters | {"limit": limit},
        )
        return [((workspace, key), decode(text)) for workspace, key, text in found]

    def add_vectors(self, embedder: str, given: Iterable[tuple[PassageKey, Vector]], /) -> bool:
        with self._database.transaction() as transaction:
            return vectors.add(transaction.connection, embedder, list(given))

    def embedder(self) -> str | None:
        with self._database.connection() as connection:
            return vectors.read_property(connection, "embedder")

    def change_embedder(self, embedder: str) -> None:
        with self._database.transaction(no_deadline=True) as transaction:
            vectors.change_embedder(transaction.connection, embedder)

    def append(self, entries: Iterable[LogEntry]) -> list[LogEntry]:
        entries = list(entries)
        with self._database.writing(*(entry.workspace for entry in entries)) as transaction:
            return [
                entry
                for entry in entries
                if transaction.connection.execute(_APPEND, _log_row(entry)).rowcount
            ]

    def read_log(self, where: LogFilter, last: int | None = None, skip: int = 0) -> list[LogEntry]:
        condition, parameters = rows.log_condition(where)
        found = self._rows(
            f"SELECT {columns(LogEntry)} FROM logs WHERE {condition} "
            "ORDER BY arrival DESC LIMIT %(last)s OFFSET %(skip)s",
            parameters | {"last": last, "skip": skip},
        )
        return [rows.from_row(LogEntry, row) for row in reversed(found)]

    def count_log(self, where: LogFilter) -> int:
        condition, parameters = rows.log_condition(where)
        return int(self._rows(f"SELECT count(*) FROM logs WHERE {condition}", parameters)[0][0])

    def trim_log(self, where: LogFilter, keep: int = 0) -> int:
        condition, parameters = rows.log_condition(where)
        newest_to_go = (
            f"SELECT arrival FROM logs WHERE {condition} ORDER BY arrival DESC LIMIT 1 OFFSET %(keep)s"
        )
        with self._database.writing(where.workspace) as transaction:
            return transaction.connection.execute(
                f"DELETE FROM logs WHERE {condition} AND arrival <= ({newest_to_go})",
                parameters | {"keep": keep},
            ).rowcount

    def dump(self, workspaces: Sequence[str], take: Callable[[Record | LogEntry], object]) -> None:
        with self._database.transaction(snapshot=True, no_deadline=True) as transaction:
            transaction.connection.execute(
                "SET LOCAL idle_in_transaction_session_timeout = 0"
            )  # A slow reader.
            for workspace in workspaces:
                for model, table in ((Record, "memories"), (LogEntry, "logs")):
                    with transaction.connection.cursor("dump") as cursor:
                        query = f"SELECT {columns(model)} FROM {table} WHERE workspace = %s ORDER BY arrival"
                        for row in cursor.execute(query, [encode(workspace)]):
                            take(cast("Record | LogEntry", rows.from_row(model, row)))

    def backup(self, target: Path) -> None:
        raise InvalidInputError("This store is in PostgreSQL. Use `pg_dump`, or `wellkept export`.")

    def check(self) -> list[str]:
        with self._database.transaction(snapshot=True, no_deadline=True):
            counts = {
                fault: self._rows(f"SELECT count(*) FROM {where}")[0][0] for fault, where in _FAULTS.items()
            }
        return [f"{count} {fault}" for fault, count in counts.items() if count]

    def clear_indexes(self) -> None:
        with self._database.transaction(no_deadline=True) as transaction:
            transaction.connection.execute(
                "TRUNCATE passages, vectors, unembedded; UPDATE spaces SET passages = 0, terms = 0"
            )

    def last_update(self, workspace: str) -> datetime | None:
        [(latest,)] = self._rows(
            "SELECT max(updated_at) FROM memories WHERE workspace = %s", [encode(workspace)]
        )
        return cast("datetime | None", decode(latest))

    def speakers(self, workspaces: Sequence[str]) -> list[str]:
        # Hops from one name to the next, where DISTINCT would read every message.
        found = self._rows(
            """WITH RECURSIVE names (space, name) AS (
                SELECT unnest(%s::text[]), '' COLLATE "C" UNION ALL
                SELECT space, (SELECT min(speaker) FROM memories WHERE workspace = space AND speaker > name)
                FROM names WHERE name IS NOT NULL
            ) SELECT DISTINCT name FROM names WHERE name > '' ORDER BY 1""",
            [encode(list(workspaces))],
        )
        return [decode(name) for (name,) in found]

    def workspaces(self) -> list[str]:
        found = self._rows(
            """SELECT workspace FROM spaces AS s
            WHERE EXISTS (SELECT FROM memories WHERE workspace = s.workspace)
            UNION SELECT workspace FROM logs ORDER BY 1"""
        )
        return [decode(name) for (name,) in found]

    def overview(self) -> Overview:
        [(passages, backlog)] = self._rows(
            "SELECT sum(passages), (SELECT count(*) FROM unembedded) FROM spaces"
        )
        return Overview(self._database.location, int(passages or 0), backlog)

    def save_token(self, token: Token) -> None:
        with self._database.connection() as connection:
            connection.execute(
                f"""INSERT INTO tokens VALUES ({placeholders(Token)})
                ON CONFLICT (digest) DO UPDATE SET ({columns(Token)}) = ({placeholders(Token)})""",
                rows.to_row(token),
            )

    def tokens(self, digest: str | None = None, limit: int | None = None) -> list[Token]:
        found = self._rows(
            f"SELECT * FROM tokens {'WHERE digest = %(digest)s' if digest else ''} ORDER BY created_at "
            f"LIMIT %(limit)s",
            {"digest": digest, "limit": limit},
        )
        return [rows.from_row(Token, row) for row in found]

    def close(self) -> None:
        self._database.close()

    def _rows(self, sql: str, parameters: Any = None) -> list[Any]:
        with self._database.connection() as connection:
            return connection.execute(sql, parameters).fetchall()


def _log_row(entry: LogEntry) -> rows.Parameters:
    return rows.to_row(entry) | {name: encode(entry.data.get(name)) for name in ("sent_from", "send_to")}


def _count(transaction: Transaction, workspace: str, kind: str, passages: int, terms: int) -> None:
    """Gathered until the commit: a row that one transaction updates many times gets slower each time."""
    changes = transaction.before_commit.setdefault(_write_counts, {})
    changes.setdefault((workspace, kind), Counter()).update(passages=passages, terms=terms)


def _write_counts(connection: Connection, changes: dict[tuple[str, str], Counter[str]]) -> None:
    for space, change in changes.items():
        connection.execute(
            """INSERT INTO spaces VALUES (%s, %s, %s, %s) ON CONFLICT (workspace, kind) DO UPDATE
            SET passages = spaces.passages + excluded.passages, terms = spaces.terms + excluded.terms""",
            [*space, change["passages"], change["terms"]],
        )
