"""Bring a file up to the current format, and look after the backups that this takes."""

import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

import apsw

from wellkept.models.errors import StoreError
from wellkept.store.protocol import BACKUP_DAYS
from wellkept.store.sqlite.database import BUSY_SECONDS, Database
from wellkept.store.sqlite.schema import APPLICATION_ID, Migration


def migrate(database: Database, migrations: Sequence[Migration]) -> None:
    """All pending steps commit together or not at all. A newer or a foreign file is not written to."""
    with database.reading() as connection:
        version = _version(connection, database.path, len(migrations))
    database.use_wal()
    if version == len(migrations):
        return
    with database.writing() as connection:
        version = _version(connection, database.path, len(migrations))  # Another process may have won.
        if 0 < version < len(migrations):
            copy(database.path, database.path.with_name(f"{database.path.name}.v{version}.backup"))
        for migration in migrations[version:]:
            if isinstance(migration, str):
                connection.execute(migration).fetchall()
            else:
                migration(connection)
        connection.pragma("application_id", APPLICATION_ID)
        connection.pragma("user_version", len(migrations))


def copy(source: Path, target: Path) -> None:
    """A consistent snapshot, even while others write. The target appears only once it is complete."""
    partial = target.with_name(f"{target.name}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        partial.unlink(missing_ok=True)
        partial.touch(mode=0o600)
        with closing(apsw.Connection(str(source), flags=apsw.SQLITE_OPEN_READONLY)) as reader:
            reader.set_busy_timeout(BUSY_SECONDS * 1000)
            reader.execute("VACUUM INTO ?", (str(partial),))
        partial.replace(target)
    except (OSError, apsw.Error) as error:
        with suppress(OSError):
            partial.unlink()
        raise StoreError(f"Cannot write the backup {target}: {error}.") from error


def live_backups(path: Path) -> list[Path]:
    """The migration backups that still exist, after deleting those that have expired."""
    backups = []
    for backup in sorted(path.parent.glob(f"{path.name}.v*.backup*")):
        with suppress(FileNotFoundError):
            if time.time() - backup.stat().st_mtime < BACKUP_DAYS * 86400:
                backups.append(backup)
            else:
                backup.unlink()
    return backups


def _version(connection: apsw.Connection, path: Path, newest: int) -> int:
    version: int = connection.pragma("user_version")
    has_tables = connection.execute("SELECT count(*) FROM sqlite_schema").get
    if has_tables and connection.pragma("application_id") != APPLICATION_ID:
        raise StoreError(f"{path} belongs to another program. It was left as it is.")
    if version > newest:
        raise StoreError(
            f"{path} has format {version}, and this Wellkept reads up to {newest}. "
            "Upgrade Wellkept. The file was left as it is."
        )
    return version
