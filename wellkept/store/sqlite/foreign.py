"""Reading another program's SQLite file, without touching it."""

import shutil
import tempfile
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
