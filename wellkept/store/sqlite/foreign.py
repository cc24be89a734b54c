"""Reading another program's SQLite file, without touching it."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import apsw

from wellkept.models.errors import InvalidInputError
from wellkept.store.sqlite.schema import APPLICATION_ID

HEADER = b"SQLite format 3\0"


def sdk_rows(path: Path) -> list[dict[str, Any]]:
    """The rows of agent-memory-sdk's table, from a copy: even a reader writes beside a WAL file."""
    try:
        with tempfile.TemporaryDirectory() as folder:
            for suffix in ("", "-wal", "-journal"):
                if (part := path.with_name(path.name + suffix)).exists():
                    shutil.copyfile(part, Path(folder, f"copy{suffix}"))
            with closing(apsw.Connection(str(Path(folder, "copy")))) as connection:
                if connection.pragma("application_id") == APPLICATION_ID:
                    raise InvalidInputError(
                        f"{path} is a Wellkept store. Name it wellkept.db, give its folder to "
                        "`wellkept export --data-dir`, and import that export."
                    )
                names = [
                    name for (name,) in connection.execute("SELECT name FROM pragma_table_info('memories')")
                ]
                if not {"id", "query", "response"} <= set(names):
                    raise InvalidInputError(f"{path} is a SQLite file, but not agent-memory-sdk's.")
                rows = connection.execute("SELECT * FROM memories ORDER BY rowid")
                return [dict(zip(names, row, strict=True)) for row in rows]
    except (OSError, apsw.Error) as error:
        raise InvalidInputError(f"{path} cannot be read: {error}.") from None


def is_of_opencode(path: Path) -> bool:
    return path.match("opencode*.db")


def opencode_sessions(path: Path, only: str = "") -> Iterator[dict[str, Any]]:
    """Each with its messages and their parts. The file also holds credentials, so no other table is read."""
    try:
        with closing(apsw.Connection(str(path), apsw.SQLITE_OPEN_READONLY)) as connection:
            connection.set_busy_timeout(5000)
            sessions = """SELECT id, parent_id, directory, title FROM session WHERE ?1 IN ('', id)
                ORDER BY time_created"""
            for key, parent, folder, title in connection.execute(sessions, (only,)).fetchall():
                info = {"id": key, "parentID": parent, "directory": folder, "title": title}
                yield {"info": info, "messages": _opencode_messages(connection, str(key))}
    except (apsw.Error, ValueError) as error:
        raise InvalidInputError(f"{path} cannot be read as OpenCode 1 writes it: {error}.") from None


def _opencode_messages(connection: apsw.Connection, session_id: str) -> list[dict[str, Any]]:
    messages: dict[str, dict[str, Any]] = {}
    rows = """SELECT m.id, m.data, p.id, p.data FROM message AS m JOIN part AS p ON p.message_id = m.id
        WHERE m.session_id = ? ORDER BY m.time_created, m.id, p.id"""
    for key, about, part_id, part in connection.execute(rows, (session_id,)):
        if key not in messages:
            messages[key] = {"info": json.loads(about), "parts": []}
        messages[key]["parts"].append(json.loads(part) | {"id": part_id})
    return list(messages.values())
