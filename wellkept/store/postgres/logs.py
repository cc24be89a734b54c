"""The LogStore role on PostgreSQL."""

from collections.abc import Iterable

from wellkept.models.records import LogEntry, LogFilter
from wellkept.store.postgres import rows
from wellkept.store.postgres.database import Database
from wellkept.store.postgres.rows import columns, encode, placeholders

_APPEND = f"""INSERT INTO logs ({columns(LogEntry)}, sent_from, send_to)
    VALUES ({placeholders(LogEntry)}, %(sent_from)s, %(send_to)s) ON CONFLICT DO NOTHING"""


class PostgresLogs:
    _database: Database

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
        found = self._database.rows(
            f"SELECT {columns(LogEntry)} FROM logs WHERE {condition} "
            "ORDER BY arrival DESC LIMIT %(last)s OFFSET %(skip)s",
            parameters | {"last": last, "skip": skip},
        )
        return [rows.from_row(LogEntry, row) for row in reversed(found)]

    def count_log(self, where: LogFilter) -> int:
        condition, parameters = rows.log_condition(where)
        return int(self._database.rows(f"SELECT count(*) FROM logs WHERE {condition}", parameters)[0][0])

    def waiting_workspaces(self) -> list[str]:
        found = self._database.rows("SELECT DISTINCT workspace FROM logs WHERE log = 'unchecked'", {})
        return [rows.decode(name) for (name,) in found]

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


def _log_row(entry: LogEntry) -> rows.Parameters:
    return rows.to_row(entry) | {name: encode(entry.data.get(name)) for name in ("sent_from", "send_to")}
