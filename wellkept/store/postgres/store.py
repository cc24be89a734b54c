"""The Store protocol on PostgreSQL: its records and its upkeep are here."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import cast

from wellkept.models.enums import MemoryKind, MemoryState, MemoryType
from wellkept.models.errors import InvalidInputError
from wellkept.models.records import Filter, LogEntry, Passage, Record
from wellkept.store.filters import PUBLISHED
from wellkept.store.postgres import rows, schema
from wellkept.store.postgres.conditions import PostgresConditions
from wellkept.store.postgres.database import LOCK_SECONDS, Connection, Database, Transaction
from wellkept.store.postgres.index import PostgresIndex
from wellkept.store.postgres.logs import PostgresLogs
from wellkept.store.postgres.migrate import live_backups, migrate
from wellkept.store.postgres.rows import decode, encode
from wellkept.store.postgres.tokens import PostgresTokens
from wellkept.store.protocol import (
    BACKUP_DAYS,
    BRIEF_WAIT_SECONDS,
    Overview,
    Tally,
)
from wellkept.store.tables import LASTING

_COLUMNS = ", ".join(rows.RECORD_COLUMNS)
_VALUES = ", ".join(f"%({name})s" for name in rows.RECORD_COLUMNS)
_SAVE = f"""INSERT INTO records ({_COLUMNS}) VALUES ({_VALUES})
    ON CONFLICT (workspace, id) DO UPDATE SET ({_COLUMNS}) = ({_VALUES})"""
_UNLINKED = "WITH unlinked AS (DELETE FROM links WHERE (workspace, source) = (%(workspace)s, %(id)s))"
_SAVE_INDEXED = f"""{_UNLINKED}, saved AS ({_SAVE}), added AS (
        INSERT INTO passages (workspace, memory, kind, part, length, text, terms)
        SELECT %(workspace)s, %(id)s, %(kind)s, ordinal - 1, length, text, terms::tsvector
        FROM unnest(%(lengths)s::int[], %(texts)s::text[], %(terms)s::text[])
            WITH ORDINALITY AS given (length, text, terms, ordinal)
        RETURNING workspace, key, kind
    ), queued AS (INSERT INTO unembedded SELECT * FROM added)
    DELETE FROM passages WHERE (workspace, memory) = (%(workspace)s, %(id)s) RETURNING kind, length"""
_FAULTS = {
    "memories are not indexed": """records AS m WHERE body <> ''
        AND NOT EXISTS (SELECT FROM passages AS p WHERE (p.workspace, p.memory) = (m.workspace, m.id))""",
    "passages neither have a vector nor wait for one": """passages
        LEFT JOIN vectors AS v USING (workspace, key)
        LEFT JOIN unembedded AS u USING (workspace, key) WHERE (v.kind IS NULL) = (u.kind IS NULL)""",
    "keywords are not indexed": """(SELECT unnest(tsvector_to_array(terms)) COLLATE "C", key FROM passages
        EXCEPT SELECT lexeme, key FROM postings) AS missing""",
    "passage counts are wrong": """spaces FULL JOIN (
        SELECT workspace, kind, count(*) FROM passages GROUP BY 1, 2) AS counted USING (workspace, kind)
        WHERE coalesce(passages, 0) <> coalesce(count, 0)""",
}
_LEFT_BEHIND = (
    "PostgreSQL keeps deleted text in its files until it reuses the space, and in its write-ahead log, "
    "replicas and backups for as long as they are kept."
)


class PostgresStore(PostgresIndex, PostgresLogs, PostgresTokens):
    def __init__(self, url: str) -> None:
        self._database = Database(url, _prepare)

    def transaction(self, workspace: str, *, wait_briefly: bool = False) -> AbstractContextManager[object]:
        return self._database.writing(workspace, seconds=BRIEF_WAIT_SECONDS if wait_briefly else LOCK_SECONDS)

    def save(self, record: Record, passages: Sequence[Passage] | None = None) -> None:
        row = rows.to_row(record)
        with self._database.writing(record.workspace) as transaction:
            if passages is None:
                transaction.connection.execute(f"{_UNLINKED} {_SAVE}", row)
            else:
                _save_indexed(transaction, record, row, passages)
            if record.links:
                transaction.connection.execute(rows.ADD_LINKS, row | rows.link_columns(record.links))

    def find(self, where: Filter, limit: int | None = None, offset: int = 0) -> list[Record]:
        sql = PostgresConditions()
        condition, parameters = sql.on_records(where), sql.parameters
        found = self._database.rows(
            f"""SELECT {rows.RECORD_WITH_LINKS} FROM records AS m WHERE {condition}
            ORDER BY updated_at DESC, arrival DESC LIMIT %(limit)s OFFSET %(offset)s""",
            parameters | {"limit": limit, "offset": offset},
        )
        return [rows.from_row(Record, row) for row in found]

    def tally(self, where: Filter) -> list[Tally]:
        sql = PostgresConditions()
        condition, parameters = sql.on_records(where), sql.parameters
        groups = self._database.rows(
            f"""SELECT kind, {sql.current_state()}, type, count(*), sum(access_count)
            FROM records AS m WHERE {condition} GROUP BY 1, 2, 3 ORDER BY 1, 2, 3""",
            parameters,
        )
        return [
            Tally(MemoryKind(k), MemoryState(s), MemoryType(t), n, int(used)) for k, s, t, n, used in groups
        ]

    def delete(self, where: Filter) -> int:
        sql = PostgresConditions()
        condition, parameters = sql.on_records(where), sql.parameters
        with self._database.writing(*where.workspaces, no_deadline=where.ids is None) as transaction:
            for workspace, kind, passages, terms in transaction.connection.execute(
                f"""SELECT p.workspace, p.kind, count(*), sum(length) FROM records AS m
                JOIN passages AS p ON (p.workspace, p.memory) = (m.workspace, m.id)
                WHERE {condition} GROUP BY 1, 2""",
                parameters,
            ):
                _count(transaction, workspace, kind, -passages, -terms)
            [(deleted,)] = transaction.connection.execute(
                f"""WITH gone AS (DELETE FROM records AS m WHERE {condition} RETURNING workspace, id),
                unlinked AS (DELETE FROM links WHERE (workspace, target) IN (TABLE gone))
                SELECT count(*) FROM gone""",
                parameters,
            )
            return int(deleted)

    def scrub(self) -> list[str]:
        with self._database.connection() as connection:
            if not (backups := live_backups(connection)):
                return [_LEFT_BEHIND]
        return [
            _LEFT_BEHIND,
            f"{', '.join(backups)}, copied before an upgrade, may still hold the text. "
            f"They are dropped {BACKUP_DAYS} days after the upgrade, or you can drop them now.",
        ]

    def dump(self, workspaces: Sequence[str], take: Callable[[Record | LogEntry], object]) -> None:
        with self._database.transaction(snapshot=True, no_deadline=True) as transaction:
            transaction.connection.execute(
                "SET LOCAL idle_in_transaction_session_timeout = 0"
            )  # A slow reader.
            for workspace in workspaces:
                for model, table, fields, wanted in (
                    (Record, "records", rows.RECORD_WITH_LINKS, PUBLISHED),
                    *((LogEntry, table.name, table.entry, "TRUE") for table in LASTING),
                ):
                    with transaction.connection.cursor("dump") as cursor:
                        query = f"""SELECT {fields} FROM {table} AS m
                            WHERE workspace = %s AND {wanted} ORDER BY arrival"""
                        for row in cursor.execute(query, [encode(workspace)]):
                            take(
                                rows.from_row(Record, row)
                                if model is Record
                                else rows.from_row(LogEntry, row)
                            )

    def backup(self, target: Path) -> None:
        raise InvalidInputError("This store is in PostgreSQL. Use `pg_dump`, or `wellkept export`.")

    def check(self) -> list[str]:
        with self._database.transaction(snapshot=True, no_deadline=True):
            counts = {
                fault: self._database.rows(f"SELECT count(*) FROM {where}")[0][0]
                for fault, where in _FAULTS.items()
            }
        return [f"{count} {fault}" for fault, count in counts.items() if count]

    def clear_indexes(self) -> None:
        with self._database.transaction(no_deadline=True) as transaction:
            transaction.connection.execute(
                "TRUNCATE passages, postings, vectors, unembedded; UPDATE spaces SET passages = 0, terms = 0"
            )

    def last_update(self, workspace: str) -> datetime | None:
        [(latest,)] = self._database.rows(
            "SELECT max(updated_at) FROM records WHERE workspace = %s", [encode(workspace)]
        )
        return cast("datetime | None", decode(latest))

    def speakers(self, workspaces: Sequence[str]) -> list[str]:
        # Hops from one name to the next, where DISTINCT would read every message.
        found = self._database.rows(
            """WITH RECURSIVE names (space, name) AS (
                SELECT unnest(%s::text[]), '' COLLATE "C" UNION ALL
                SELECT space, (SELECT min(speaker) FROM records WHERE workspace = space AND speaker > name)
                FROM names WHERE name IS NOT NULL
            ) SELECT DISTINCT name FROM names WHERE name > '' ORDER BY 1""",
            [encode(list(workspaces))],
        )
        return [decode(name) for (name,) in found]

    def workspaces(self) -> list[str]:
        logged = " UNION ".join(f"SELECT workspace FROM {table.name}" for table in LASTING)
        found = self._database.rows(
            f"""SELECT workspace FROM spaces AS s
            WHERE EXISTS (SELECT FROM records WHERE workspace = s.workspace)
            UNION {logged} ORDER BY 1"""
        )
        return [decode(name) for (name,) in found]

    def overview(self) -> Overview:
        [(passages, backlog)] = self._database.rows(
            "SELECT sum(passages), (SELECT count(*) FROM unembedded) FROM spaces"
        )
        return Overview(self._database.location, int(passages or 0), backlog)

    def close(self) -> None:
        self._database.close()


def _prepare(connection: Connection) -> None:
    migrate(connection, schema.MIGRATIONS)
    live_backups(connection)


def _save_indexed(
    transaction: Transaction, record: Record, row: rows.Parameters, passages: Sequence[Passage]
) -> None:
    prefix = rows.lexeme_prefix(record.workspace, record.kind)
    lengths = [len(passage.terms) for passage in passages]
    indexed = {
        "lengths": lengths,
        "texts": [encode(passage.text) for passage in passages],
        "terms": [rows.tsvector(prefix, set(terms)) for _, terms in passages],
    }
    for kind, length in transaction.connection.execute(_SAVE_INDEXED, row | indexed).fetchall():
        _count(transaction, row["workspace"], kind, -1, -length)
    _count(transaction, row["workspace"], row["kind"], len(passages), sum(lengths))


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
