"""The Store protocol on one SQLite file. The protocol documents each method."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import cast

from wellkept.models.enums import MemoryKind, MemoryState, MemoryType
from wellkept.models.records import Filter, Hit, LogEntry, LogFilter, Passage, Record
from wellkept.models.tokens import Token
from wellkept.store.protocol import BRIEF_WAIT_SECONDS, Overview, Probe, Tally, Vector
from wellkept.store.sqlite import checkup, rows
from wellkept.store.sqlite.codes import CodeIndex, code_of
from wellkept.store.sqlite.database import Database
from wellkept.store.sqlite.migrate import BACKUP_DAYS, copy, live_backups, migrate
from wellkept.store.sqlite.schema import MIGRATIONS
from wellkept.store.sqlite.search import Search

FILE_NAME = "wellkept.db"

_COLUMNS = ", ".join(Record.model_fields)
_VALUES = ", ".join(f":{name}" for name in Record.model_fields)
_SAVE = f"""INSERT INTO memories ({_COLUMNS}) VALUES ({_VALUES})
    ON CONFLICT (workspace, id) DO UPDATE SET ({_COLUMNS}) = ({_VALUES}) RETURNING key"""
_LOG_COLUMNS = ", ".join(LogEntry.model_fields)
_APPEND = f"""INSERT INTO logs ({_LOG_COLUMNS})
    VALUES ({", ".join(f":{name}" for name in LogEntry.model_fields)}) ON CONFLICT DO NOTHING RETURNING 1"""
_SECURE_DELETE = "INSERT INTO keywords (keywords, rank) VALUES ('secure-delete', ?)"


class SqliteStore:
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
        condition, parameters = rows.condition(where)
        with self._database.connection() as connection:
            found = connection.execute(
                f"""SELECT {_COLUMNS} FROM {rows.source(where)} WHERE {condition}
                ORDER BY updated_at DESC, key DESC LIMIT :limit OFFSET :offset""",
                parameters | {"limit": -1 if limit is None else limit, "offset": offset},
            ).fetchall()
        return [rows.from_row(Record, row) for row in found]

    def tally(self, where: Filter) -> list[Tally]:
        condition, parameters = rows.condition(where)
        with self._database.connection() as connection:
            groups = connection.execute(
                f"""SELECT kind, {rows.CURRENT_STATE}, type, count(*), sum(access_count)
                FROM {rows.source(where)} WHERE {condition} GROUP BY 1, 2, 3""",
                parameters,
            )
            return [
                Tally(MemoryKind(k), MemoryState(s), MemoryType(t), n, used) for k, s, t, n, used in groups
            ]

    def delete(self, where: Filter) -> int:
        condition, parameters = rows.condition(where)
        with self._database.writing() as connection:
            doomed = f"{rows.source(where)} WHERE {condition}"
            passages = connection.execute(
                f"SELECT count(*) FROM passages WHERE memory IN (SELECT key FROM {doomed})", parameters
            ).get
            # Wiping one passage's terms costs as much as rewriting a few hundred passages' worth of index.
            rewrite = passages > 100 + (connection.execute("SELECT sum(passages) FROM spaces").get or 0) / 200
            if rewrite:
                connection.execute(_SECURE_DELETE, (0,))
            connection.execute(f"DELETE FROM {doomed}", parameters)
            deleted = connection.changes()
            if rewrite:
                connection.execute("INSERT INTO keywords (keywords) VALUES ('optimize')")
                connection.execute(_SECURE_DELETE, (1,))
            return deleted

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

    def search(self, where: Filter, terms: Sequence[str], probe: Probe | None, limit: int) -> list[Hit]:
        with self._database.reading() as connection:
            usable = probe if probe and probe.embedder == self.embedder() else None
            return Search(connection, self._codes, where, usable).run(terms, limit)

    def unembedded(self, limit: int, where: Filter | None = None) -> list[tuple[int, str]]:
        spaces, parameters = rows.spaces(where) if where else ("", {})
        chosen = f"WHERE space IN (SELECT key FROM {spaces})" if where else ""
        with self._database.connection() as connection:
            if not connection.execute("SELECT 1 FROM unembedded LIMIT 1").get:  # As before most searches.
                return []
            found = connection.execute(
                f"""SELECT p.key, p.text FROM passages AS p WHERE p.key IN (
                    SELECT passage FROM unembedded {chosen} ORDER BY passage DESC LIMIT :limit
                ) ORDER BY p.key DESC""",
                parameters | {"limit": limit},
            )
            return [(key, text) for key, text in found]

    def add_vectors(self, embedder: str, vectors: Iterable[tuple[int, Vector]]) -> bool:
        with self._database.writing_unsynced() as connection:
            connection.execute("INSERT OR IGNORE INTO properties VALUES ('embedder', ?)", (embedder,))
            if self.embedder() != embedder:
                return False
            for key, vector in vectors:
                space = connection.execute(
                    "DELETE FROM unembedded WHERE passage = ? RETURNING space", (key,)
                ).get
                if space is not None:  # Else it was deleted meanwhile, or another process was quicker.
                    connection.execute("INSERT INTO vectors VALUES (?, ?)", (key, vector.tobytes()))
                    connection.execute(
                        "INSERT INTO codes (passage, space, code) VALUES (?, ?, ?)",
                        (key, space, code_of(vector)),
                    )
            return True

    def embedder(self) -> str | None:
        with self._database.connection() as connection:
            name: str | None = connection.execute("SELECT value FROM properties WHERE name = 'embedder'").get
            return name

    def change_embedder(self, embedder: str) -> None:
        with self._database.writing() as connection:
            connection.execute(
                """INSERT OR REPLACE INTO properties VALUES ('embedder', ?);
                DELETE FROM vectors; DELETE FROM codes;
                INSERT OR IGNORE INTO unembedded SELECT key, space FROM passages""",
                (embedder,),
            )

    def append(self, entries: Iterable[LogEntry]) -> list[LogEntry]:
        with self._database.writing() as connection:
            return [entry for entry in entries if connection.execute(_APPEND, rows.to_row(entry)).get]

    def read_log(self, where: LogFilter, last: int | None = None, skip: int = 0) -> list[LogEntry]:
        entries, parameters = rows.log_condition(where)
        with self._database.connection() as connection:
            found = connection.execute(
                f"SELECT {_LOG_COLUMNS} FROM {entries} ORDER BY key DESC LIMIT :last OFFSET :skip",
                parameters | {"last": -1 if last is None else last, "skip": skip},
            ).fetchall()
        return [rows.from_row(LogEntry, row) for row in reversed(found)]

    def count_log(self, where: LogFilter) -> int:
        entries, parameters = rows.log_condition(where)
        with self._database.connection() as connection:
            return int(connection.execute(f"SELECT count(*) FROM {entries}", parameters).get)

    def trim_log(self, where: LogFilter, keep: int = 0) -> int:
        entries, parameters = rows.log_condition(where)
        with self._database.writing() as connection:
            connection.execute(
                f"""DELETE FROM logs
                WHERE key IN (SELECT key FROM {entries} ORDER BY key DESC LIMIT -1 OFFSET :keep)""",
                parameters | {"keep": keep},
            )
            return connection.changes()

    def dump(self, workspaces: Sequence[str], take: Callable[[Record | LogEntry], object]) -> None:
        with self._database.reading() as connection:
            for workspace in workspaces:
                for model, table in ((Record, "memories"), (LogEntry, "logs")):
                    for row in connection.execute(
                        f"""SELECT {", ".join(model.model_fields)} FROM {table}
                        WHERE key IN (SELECT key FROM {table} WHERE workspace = ?) ORDER BY key""",
                        (workspace,),
                    ):
                        take(cast("Record | LogEntry", rows.from_row(model, row)))

    def backup(self, target: Path) -> None:
        copy(self._database.path, target)

    def check(self) -> list[str]:
        with self._database.reading() as connection:
            return checkup.check(connection, self._database.path)

    def clear_indexes(self) -> None:
        with self._database.writing() as connection:
            connection.execute(_SECURE_DELETE, (0,))
            connection.execute(checkup.CLEAR_INDEXES)
            connection.execute("INSERT INTO keywords (keywords) VALUES ('rebuild')")
            connection.execute(_SECURE_DELETE, (1,))

    def last_update(self, workspace: str) -> datetime | None:
        with self._database.connection() as connection:
            latest = connection.execute(
                "SELECT max(updated_at) FROM memories WHERE workspace = ?", (workspace,)
            )
            return rows.decode_time(latest.get)

    def speakers(self, workspaces: Sequence[str]) -> list[str]:
        with self._database.connection() as connection:
            names = connection.executemany(
                # Hops from one name to the next, where DISTINCT would read every message.
                """WITH RECURSIVE names (name) AS (SELECT '' UNION ALL SELECT (
                    SELECT min(speaker) FROM memories WHERE workspace = ? AND speaker > name
                ) FROM names WHERE name IS NOT NULL) SELECT name FROM names WHERE name > '' """,
                [(workspace,) for workspace in workspaces],
            )
            return sorted({name for (name,) in names})

    def workspaces(self) -> list[str]:
        with self._database.connection() as connection:
            names = connection.execute(
                """WITH RECURSIVE names (name) AS (SELECT '' UNION ALL
                    SELECT (SELECT min(workspace) FROM memories WHERE workspace > name)
                    FROM names WHERE name NOT NULL
                ) SELECT name FROM names WHERE name > '' UNION SELECT workspace FROM logs ORDER BY 1"""
            )
            return [name for (name,) in names]

    def overview(self) -> Overview:
        with self._database.reading() as connection:
            backlog = connection.execute("SELECT count(*) FROM unembedded").get
            passages = connection.execute("SELECT sum(passages) FROM spaces").get
            return Overview(str(self._database.path), passages or 0, backlog)

    def save_token(self, token: Token) -> None:
        with self._database.writing() as connection:
            connection.execute(
                "REPLACE INTO tokens VALUES (?, ?, ?, ?, ?, ?)", [*rows.to_row(token).values()]
            )

    def tokens(self, digest: str | None = None, limit: int | None = None) -> list[Token]:
        with self._database.connection() as connection:
            found = connection.execute(
                f"SELECT * FROM tokens {'WHERE digest = :digest' if digest else ''} ORDER BY created_at "
                f"LIMIT :limit",
                {"digest": digest, "limit": limit or -1},
            )
            return [rows.from_row(Token, row) for row in found]

    def close(self) -> None:
        self._database.close()
