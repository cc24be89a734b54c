"""The Store protocol on one SQLite file: its records and its upkeep are here."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path

from wellkept.models.enums import MemoryKind, MemoryState, MemoryType
from wellkept.models.records import Filter, LogEntry, Passage, Record
from wellkept.store.filters import PUBLISHED
from wellkept.store.protocol import BACKUP_DAYS, BRIEF_WAIT_SECONDS, Overview, Tally
from wellkept.store.sqlite import damage, rows
from wellkept.store.sqlite.codes import CodeIndex
from wellkept.store.sqlite.conditions import SqliteConditions, source
from wellkept.store.sqlite.database import Database
from wellkept.store.sqlite.index import SqliteIndex
from wellkept.store.sqlite.logs import SqliteLogs
from wellkept.store.sqlite.migrate import copy, live_backups, migrate
from wellkept.store.sqlite.schema import MIGRATIONS
from wellkept.store.sqlite.tokens import SqliteTokens
from wellkept.store.tables import LASTING

FILE_NAME = "wellkept.db"

_COLUMNS = ", ".join(rows.RECORD_COLUMNS)
_VALUES = ", ".join(f":{name}" for name in rows.RECORD_COLUMNS)
_SAVE = f"""INSERT INTO records ({_COLUMNS}) VALUES ({_VALUES})
    ON CONFLICT (workspace, id) DO UPDATE SET ({_COLUMNS}) = ({_VALUES}) RETURNING key"""


class SqliteStore(SqliteIndex, SqliteLogs, SqliteTokens):
    def __init__(self, folder: Path) -> None:
        self._database = Database(folder / FILE_NAME)
        self._codes = CodeIndex()
        try:
            migrate(self._database, MIGRATIONS)
        except BaseException:
            self._database.close()
            raise
        live_backups(self._database.path)

    def transaction(self, workspace: str, *, wait_briefly: bool = False) -> AbstractContextManager[object]:
        return self._database.writing_within(BRIEF_WAIT_SECONDS) if wait_briefly else self._database.writing()

    def save(self, record: Record, passages: Sequence[Passage] | None = None) -> None:
        with self._database.writing() as connection:
            key = connection.execute(_SAVE, rows.to_row(record)).get
            source = (record.workspace, record.id)
            connection.execute("DELETE FROM links WHERE (workspace, source) = (?, ?)", source)
            connection.executemany(rows.ADD_LINK, [(*source, *link) for link in record.links])
            if passages is None:
                return
            connection.execute("DELETE FROM passages WHERE memory = ?", (key,))
            name = (record.workspace, record.kind)
            space = connection.execute("SELECT key FROM spaces WHERE (workspace, kind) = (?, ?)", name).get
            if space is None:
                connection.execute("INSERT INTO spaces (workspace, kind) VALUES (?, ?)", name)
                space = connection.last_insert_rowid()
            for part, (text, terms) in enumerate(passages):
                connection.execute(
                    "INSERT INTO passages (memory, space, part, length, text) VALUES (?, ?, ?, ?, ?)",
                    (key, space, part, len(terms), text),
                )
                connection.execute(
                    "INSERT INTO keywords (rowid, terms) VALUES (last_insert_rowid(), ?)",
                    (" ".join(f"{space}_{term}" for term in dict.fromkeys(terms)),),
                )

    def find(self, where: Filter, limit: int | None = None, offset: int = 0) -> list[Record]:
        sql = SqliteConditions()
        condition, parameters = sql.on_records(where), sql.parameters
        with self._database.connection() as connection:
            found = connection.execute(
                f"""SELECT {rows.RECORD_WITH_LINKS} FROM {source(where)} WHERE {condition}
                ORDER BY updated_at DESC, key DESC LIMIT :limit OFFSET :offset""",
                parameters | {"limit": -1 if limit is None else limit, "offset": offset},
            ).fetchall()
        return [rows.from_row(Record, row) for row in found]

    def tally(self, where: Filter) -> list[Tally]:
        sql = SqliteConditions()
        condition, parameters = sql.on_records(where), sql.parameters
        with self._database.connection() as connection:
            groups = connection.execute(
                f"""SELECT kind, {sql.current_state()}, type, count(*), sum(access_count)
                FROM {source(where)} WHERE {condition} GROUP BY 1, 2, 3""",
                parameters,
            )
            return [
                Tally(MemoryKind(k), MemoryState(s), MemoryType(t), n, used) for k, s, t, n, used in groups
            ]

    def delete(self, where: Filter) -> int:
        sql = SqliteConditions()
        condition, parameters = sql.on_records(where), sql.parameters
        with self._database.writing() as connection:
            chosen = f"SELECT json_group_array(key) FROM {source(where)} WHERE {condition}"
            keys, doomed = [connection.execute(chosen, parameters).get], "(SELECT value FROM json_each(?))"
            passages = connection.execute(f"SELECT count(*) FROM passages WHERE memory IN {doomed}", keys).get
            # Wiping one passage's terms costs as much as rewriting a few hundred passages' worth of index.
            rewrite = passages > 100 + (connection.execute("SELECT sum(passages) FROM spaces").get or 0) / 200
            if rewrite:
                connection.execute(rows.SECURE_DELETE, (0,))
            connection.execute(
                f"""DELETE FROM links
                WHERE (workspace, target) IN (SELECT workspace, id FROM records WHERE key IN {doomed})""",
                keys,
            )
            connection.execute(f"DELETE FROM records WHERE key IN {doomed}", keys)
            deleted = connection.changes()
            if rewrite:
                connection.execute("INSERT INTO keywords (keywords) VALUES ('optimize')")
                connection.execute(rows.SECURE_DELETE, (1,))
            return deleted

    def files_at_rest(self) -> list[Path]:
        """Files that stay as they are until the next write, even if all close the store.

        Empty if it is in use.
        """
        path = self._database.path
        return [path, Path(f"{path}-wal")] if self._database.empty_wal(patiently=False) else []

    def scrub(self) -> list[str]:
        path = self._database.path
        copies = [
            f"{backup}, taken before an upgrade, may still hold the text. "
            f"It is deleted {BACKUP_DAYS} days after the upgrade, or you can delete it now."
            for backup in live_backups(path)
        ]
        if not self._database.empty_wal():
            copies.append(
                f"Another process is in a long read, so {path}-wal may hold the text "
                "until the next forget, or until every process has closed the store."
            )
        return copies

    def dump(self, workspaces: Sequence[str], take: Callable[[Record | LogEntry], object]) -> None:
        with self._database.reading() as connection:
            for workspace in workspaces:
                for model, table, columns, wanted in (
                    (Record, "records", rows.RECORD_WITH_LINKS, PUBLISHED),
                    *((LogEntry, table.name, table.entry, "TRUE") for table in LASTING),
                ):
                    for row in connection.execute(
                        f"""SELECT {columns} FROM {table} AS m
                        WHERE key IN (SELECT key FROM {table} WHERE workspace = ?)
                        AND {wanted} ORDER BY key""",
                        (workspace,),
                    ):
                        take(rows.from_row(Record, row) if model is Record else rows.from_row(LogEntry, row))

    def backup(self, target: Path) -> None:
        copy(self._database.path, target)

    def check(self) -> list[str]:
        with self._database.reading() as connection:
            return damage.check(connection, self._database.path)

    def clear_indexes(self) -> None:
        with self._database.writing() as connection:
            connection.execute(rows.SECURE_DELETE, (0,))
            connection.execute(damage.CLEAR_INDEXES)
            connection.execute("INSERT INTO keywords (keywords) VALUES ('rebuild')")
            connection.execute(rows.SECURE_DELETE, (1,))

    def last_update(self, workspace: str) -> datetime | None:
        with self._database.connection() as connection:
            latest = connection.execute(
                "SELECT max(updated_at) FROM records WHERE workspace = ?", (workspace,)
            )
            return rows.decode_time(latest.get)

    def speakers(self, workspaces: Sequence[str]) -> list[str]:
        with self._database.connection() as connection:
            names = connection.executemany(
                # Hops from one name to the next, where DISTINCT would read every message.
                """WITH RECURSIVE names (name) AS (SELECT '' UNION ALL SELECT (
                    SELECT min(speaker) FROM records WHERE workspace = ? AND speaker > name
                ) FROM names WHERE name IS NOT NULL) SELECT name FROM names WHERE name > '' """,
                [(workspace,) for workspace in workspaces],
            )
            return sorted({name for (name,) in names})

    def workspaces(self) -> list[str]:
        logged = " UNION ".join(f"SELECT workspace FROM {table.name}" for table in LASTING)
        with self._database.connection() as connection:
            names = connection.execute(
                f"""WITH RECURSIVE names (name) AS (SELECT '' UNION ALL
                    SELECT (SELECT min(workspace) FROM records WHERE workspace > name)
                    FROM names WHERE name NOT NULL
                ) SELECT name FROM names WHERE name > '' UNION {logged} ORDER BY 1"""
            )
            return [name for (name,) in names]

    def overview(self) -> Overview:
        with self._database.reading() as connection:
            backlog = connection.execute("SELECT count(*) FROM unembedded").get
            passages = connection.execute("SELECT sum(passages) FROM spaces").get
            return Overview(str(self._database.path), passages or 0, backlog)

    def close(self) -> None:
        self._database.close()
