"""Storage. All SQL is in this package, and nothing outside it knows which database is in use."""

from collections.abc import Iterator

from wellkept.models.errors import StoreError
from wellkept.models.records import Filter, Hit, LogEntry, LogFilter, Passage, Record
from wellkept.models.settings import Settings
from wellkept.store.protocol import (
    LogStore,
    Overview,
    Probe,
    RecordStore,
    SearchIndex,
    Store,
    Tally,
    TokenStore,
    Upkeep,
)
from wellkept.store.sqlite import SqliteStore, damage
from wellkept.store.sqlite.store import FILE_NAME

# For a program that supplies a store of its own.
__all__ = [
    "Filter",
    "Hit",
    "LogEntry",
    "LogFilter",
    "LogStore",
    "Overview",
    "Passage",
    "Probe",
    "Record",
    "RecordStore",
    "SearchIndex",
    "SqliteStore",
    "Store",
    "Tally",
    "TokenStore",
    "Upkeep",
    "open_store",
]


def open_store(settings: Settings) -> Store:
    if not settings.database_url:
        return SqliteStore(settings.dir)
    try:
        from wellkept.store.postgres import PostgresStore
    except ImportError:
        raise StoreError(
            "WELLKEPT_DATABASE_URL needs the `postgres` extra: pip install '.[postgres]' in the clone."
        ) from None
    return PostgresStore(settings.database_url.get_secret_value())


def salvage(settings: Settings) -> Iterator[Record | LogEntry]:
    """What can still be read after a DamagedStoreError, which only a file raises."""
    return damage.salvage(settings.dir / FILE_NAME)


def absence(settings: Settings) -> str:
    """Says so if opening the store would make a new file."""
    path = settings.dir / FILE_NAME
    if settings.database_url or (path.is_file() and path.stat().st_size):
        return ""
    return (
        f"{path} is empty: if it held memories, restore a backup"
        if path.exists()
        else f"{path} does not exist yet"
    )
