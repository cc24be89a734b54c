"""Checking the file and its indexes, and reading what is left of a damaged one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import apsw

from wellkept.models.errors import DamagedStoreError
from wellkept.models.format_1 import upgrade_fields
from wellkept.models.links import Link
from wellkept.models.records import LogEntry, Record
from wellkept.store.sqlite import rows
from wellkept.store.tables import LOGS, OWN_TABLES

# Each counts the rows that break one promise between the tables.
_FAULTS = {
    "memories are not indexed": "records WHERE body <> '' AND key NOT IN (SELECT memory FROM passages)",
    "passages belong to no memory": "passages WHERE memory NOT IN (SELECT key FROM records)",
    "passages have no keywords": "passages WHERE key NOT IN (SELECT rowid FROM keywords)",
    "keyword rows belong to no passage": "keywords WHERE rowid NOT IN (SELECT key FROM passages)",
    "passages neither have a vector nor wait for one": """passages WHERE
        (key IN (SELECT passage FROM vectors)) = (key IN (SELECT passage FROM unembedded))""",
    "vectors have no bit code": "vectors WHERE passage NOT IN (SELECT passage FROM codes)",
    "bit codes have no vector": "codes WHERE passage NOT IN (SELECT passage FROM vectors)",
    "passages belong to no workspace": "passages WHERE space NOT IN (SELECT key FROM spaces)",
    "vectors have the wrong length": """vectors JOIN codes USING (passage)
        WHERE (length(vector) / 4 + 63) / 64 * 8 <> length(code)""",
    "passage counts are wrong": """spaces LEFT JOIN (SELECT space, count(*) AS n FROM passages GROUP BY space)
        ON space = key WHERE passages <> coalesce(n, 0)""",
}
_MADE_AGAIN = re.compile(r"(?i)fts5|keywords|(?:missing from|entries in) index")
CLEAR_INDEXES = """REINDEX; INSERT INTO keywords (keywords) VALUES ('rebuild');
    DELETE FROM keywords; DELETE FROM vectors; DELETE FROM codes; DELETE FROM unembedded;
    DELETE FROM passages; UPDATE spaces SET passages = 0, terms = 0"""


def check(connection: apsw.Connection, path: Path) -> list[str]:
    """Returns the faults that a rebuild mends, and raises on any other."""
    # FTS5's own check would trust what this connection has cached, though another may have written since.
    with suppress(apsw.CorruptError):
        connection.execute("SELECT rowid FROM keywords WHERE keywords MATCH 'any' LIMIT 1").fetchall()
    found = [
        " ".join(line.split()) for (line,) in connection.execute("PRAGMA integrity_check(20)") if line != "ok"
    ]
    unreadable = """SELECT id FROM records
        WHERE NOT (json_valid(tags) AND json_valid(metadata) AND json_valid(details))"""
    damage = [line for line in found if not _MADE_AGAIN.search(line)]
    if damage := damage or [f"memory {row[0]} cannot be read" for row in connection.execute(unreadable)]:
        raise DamagedStoreError(f"{path} is damaged: {damage[0][:200]}.")
    counts = {
        fault: connection.execute(f"SELECT count(*) FROM {where}").get
        for fault, where in _FAULTS.items()
        if not found
    }
    return found[:1] + [f"{count} {fault}" for fault, count in counts.items() if count]


def salvage(path: Path) -> Iterator[Record | LogEntry]:
    """Every row that can still be read. The file is not written to."""
    try:
        with closing(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)) as connection:
            connection.execute("PRAGMA writable_schema = ON")  # Lets a file that is cut short be opened.
            tables = (LOGS, *OWN_TABLES) if connection.pragma("user_version") > 2 else (LOGS,)
            logs = (row for table in tables for row in _readable(connection, table.name, [table.entry]))
            entries = [entry for row in logs for entry in _parsed(row)]
            unfinished = {entry.id for entry in entries if entry.log == "batches"}
            yield from (record for record in _records(connection) if record.batch not in unfinished)
            yield from (entry for entry in entries if entry.log != "batches")
    except apsw.Error:
        return


def _records(connection: apsw.Connection) -> Iterator[Record]:
    version = connection.pragma("user_version")  # It may have been found damaged before it was upgraded.
    columns = [name for name in rows.RECORD_COLUMNS if version > 2 or name != "title"]
    if version == 1:
        columns = [name for name in columns if name not in ("project", "pinned", "batch")]
        for row in _readable(connection, "memories", columns := [*columns, "superseded_by"]):
            with suppress(ValueError, TypeError, OverflowError):
                yield Record.model_validate(upgrade_fields(rows.decode(columns, row)))
        return
    links = defaultdict(list)
    for workspace, source, *link in _readable(connection, "links", ["workspace", "source", *Link._fields]):
        links[workspace, source].append(link)
    for row in _readable(connection, "records", columns):
        with suppress(ValueError, TypeError, OverflowError):
            yield Record.model_validate(rows.decode(columns, row) | {"links": links[row[0], row[1]]})


def _readable(connection: apsw.Connection, table: str, columns: list[str]) -> Iterator[list[Any]]:
    """Reads in order, and steps over damage until a long stretch of keys has given nothing."""
    start, misses = 0, 0
    while misses < 100_000:
        try:
            query = f"SELECT key, {', '.join(columns)} FROM {table} NOT INDEXED WHERE key >= ? ORDER BY key"
            for key, *row in connection.execute(query, (start,)):
                if key < start:
                    raise apsw.CorruptError
                start, misses = key + 1, 0
                yield row
            return
        except (apsw.CorruptError, UnicodeDecodeError):
            start, misses = start + 1, misses + 1


def _parsed(row: list[Any]) -> Iterator[LogEntry]:
    try:
        yield rows.from_row(LogEntry, row)
    except DamagedStoreError:
        return
