"""The LogStore role on SQLite."""

from collections.abc import Iterable
from functools import cache

from wellkept.models.records import LogEntry, LogFilter, LogName
from wellkept.store.sqlite import rows
from wellkept.store.sqlite.conditions import SqliteConditions
from wellkept.store.sqlite.database import Database
from wellkept.store.tables import table_of


class SqliteLogs:
    _database: Database

    def append(self, entries: Iterable[LogEntry]) -> list[LogEntry]:
        with self._database.writing() as connection:
            return [one for one in entries if connection.execute(_insert(one.log), rows.to_row(one)).get]

    def read_log(self, where: LogFilter, last: int | None = None, skip: int = 0) -> list[LogEntry]:
        entries, parameters = _entries(where)
        with self._database.connection() as connection:
            found = connection.execute(
                f"SELECT {table_of(where.log).entry} FROM {entries} "
                "ORDER BY key DESC LIMIT :last OFFSET :skip",
                parameters | {"last": -1 if last is None else last, "skip": skip},
            ).fetchall()
        return [rows.from_row(LogEntry, row) for row in reversed(found)]

    def count_log(self, where: LogFilter) -> int:
        entries, parameters = _entries(where)
        with self._database.connection() as connection:
            return int(connection.execute(f"SELECT count(*) FROM {entries}", parameters).get)

    def waiting_workspaces(self) -> list[str]:
        with self._database.connection() as connection:
            return [name for (name,) in connection.execute("SELECT DISTINCT workspace FROM queue")]

    def trim_log(self, where: LogFilter, keep: int = 0) -> int:
        entries, parameters = _entries(where)
        # If a power cut brings back an entry of the facts' queue, whose topic is empty, that fact is only
        # read again.
        repeatable = where.log == "unchecked" and where.topic == ""
        with self._database.writing_unsynced() if repeatable else self._database.writing() as connection:
            connection.execute(
                f"""DELETE FROM {table_of(where.log).name}
                WHERE key IN (SELECT key FROM {entries} ORDER BY key DESC LIMIT -1 OFFSET :keep)""",
                parameters | {"keep": keep},
            )
            return connection.changes()


@cache
def _insert(log: LogName) -> str:
    table = table_of(log)
    columns, values = ", ".join(table.columns.values()), ", ".join(f":{field}" for field in table.columns)
    return f"INSERT INTO {table.name} ({columns}) VALUES ({values}) ON CONFLICT DO NOTHING RETURNING 1"


def _entries(where: LogFilter) -> tuple[str, rows.Parameters]:
    sql, table = SqliteConditions(), table_of(where.log).name
    index = f" INDEXED BY {table}_by_id" if where.ids is not None else ""
    return f"{table}{index} WHERE {sql.on_a_log(where)}", sql.parameters
