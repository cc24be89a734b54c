"""The LogStore role on PostgreSQL."""

from collections.abc import Iterable

from wellkept.models.records import LogEntry, LogFilter
from wellkept.store.postgres import rows
from wellkept.store.postgres.conditions import PostgresConditions
from wellkept.store.postgres.database import Database
from wellkept.store.postgres.rows import encode
from wellkept.store.tables import LOGS, table_of


class PostgresLogs:
    _database: Database

    def append(self, entries: Iterable[LogEntry]) -> list[LogEntry]:
        entries = list(entries)
        with self._database.writing(*(entry.workspace for entry in entries)) as transaction:
            return [entry for entry in entries if transaction.connection.execute(*_insert(entry)).rowcount]

    def read_log(self, where: LogFilter, last: int | None = None, skip: int = 0) -> list[LogEntry]:
        entries, parameters = _entries(where)
        found = self._database.rows(
            f"SELECT {table_of(where.log).entry} FROM {entries} "
            "ORDER BY arrival DESC LIMIT %(last)s OFFSET %(skip)s",
            parameters | {"last": last, "skip": skip},
        )
        return [rows.from_row(LogEntry, row) for row in reversed(found)]

    def count_log(self, where: LogFilter) -> int:
        entries, parameters = _entries(where)
        return int(self._database.rows(f"SELECT count(*) FROM {entries}", parameters)[0][0])

    def waiting_workspaces(self) -> list[str]:
        found = self._database.rows("SELECT DISTINCT workspace FROM queue", {})
        return [rows.decode(name) for (name,) in found]

    def trim_log(self, where: LogFilter, keep: int = 0) -> int:
        entries, parameters = _entries(where)
        newest_to_go = f"SELECT arrival FROM {entries} ORDER BY arrival DESC LIMIT 1 OFFSET %(keep)s"
        with self._database.writing(where.workspace) as transaction:
            return transaction.connection.execute(
                f"DELETE FROM {entries} AND arrival <= ({newest_to_go})",
                parameters | {"keep": keep},
            ).rowcount


def _insert(entry: LogEntry) -> tuple[str, rows.Parameters]:
    table, row = table_of(entry.log), rows.to_row(entry)
    columns = dict(table.columns)
    for name in ("sent_from", "send_to") if table is LOGS else ():
        columns[name], row[name] = name, encode(entry.data.get(name))
    values = ", ".join(f"%({field})s" for field in columns)
    return (
        f"INSERT INTO {table.name} ({', '.join(columns.values())}) VALUES ({values}) ON CONFLICT DO NOTHING",
        row,
    )


def _entries(where: LogFilter) -> tuple[str, rows.Parameters]:
    sql = PostgresConditions()
    return f"{table_of(where.log).name} WHERE {sql.on_a_log(where)}", sql.parameters
