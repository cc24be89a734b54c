"""The LogStore role on SQLite."""

from collections.abc import Iterable

from wellkept.models.records import LogEntry, LogFilter
from wellkept.store.sqlite import rows
from wellkept.store.sqlite.database import Database

LOG_COLUMNS = ", ".join(LogEntry.model_fields)
_APPEND = f"""INSERT INTO logs ({LOG_COLUMNS})
    VALUES ({", ".join(f":{name}" for name in LogEntry.model_fields)}) ON CONFLICT DO NOTHING RETURNING 1"""


class SqliteLogs:
    _database: Database

    def append(self, entries: Iterable[LogEntry]) -> list[LogEntry]:
        with self._database.writing() as connection:
            return [entry for entry in entries if connection.execute(_APPEND, rows.to_row(entry)).get]

    def read_log(self, where: LogFilter, last: int | None = None, skip: int = 0) -> list[LogEntry]:
        entries, parameters = rows.log_condition(where)
        with self._database.connection() as connection:
            found = connection.execute(
                f"SELECT {LOG_COLUMNS} FROM {entries} ORDER BY key DESC LIMIT :last OFFSET :skip",
                parameters | {"last": -1 if last is None else last, "skip": skip},
            ).fetchall()
        return [rows.from_row(LogEntry, row) for row in reversed(found)]

    def count_log(self, where: LogFilter) -> int:
        entries, parameters = rows.log_condition(where)
        with self._database.connection() as connection:
            return int(connection.execute(f"SELECT count(*) FROM {entries}", parameters).get)

    def waiting_workspaces(self) -> list[str]:
        with self._database.connection() as connection:
            found = connection.execute(
                "SELECT DISTINCT workspace FROM logs INDEXED BY logs_waiting WHERE log = 'unchecked'"
            )
            return [name for (name,) in found]

    def trim_log(self, where: LogFilter, keep: int = 0) -> int:
        entries, parameters = rows.log_condition(where)
        # If a power cut brings back an entry of the facts' queue, whose topic is empty, that fact is only
        # read again.
        repeatable = where.log == "unchecked" and where.topic == ""
        with self._database.writing_unsynced() if repeatable else self._database.writing() as connection:
            connection.execute(
                f"""DELETE FROM logs
                WHERE key IN (SELECT key FROM {entries} ORDER BY key DESC LIMIT -1 OFFSET :keep)""",
                parameters | {"keep": keep},
            )
            return connection.changes()
