"""The default store: one SQLite file."""

from wellkept.store.sqlite.store import SqliteStore

__all__ = ["SqliteStore"]
