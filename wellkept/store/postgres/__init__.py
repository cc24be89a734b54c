"""A store that several machines share: PostgreSQL with pgvector."""

from wellkept.store.postgres.store import PostgresStore

__all__ = ["PostgresStore"]
