"""The vectors and their HNSW index, which follow the store's embedder."""

from collections.abc import Sequence

from wellkept.store.postgres.database import Connection
from wellkept.store.postgres.schema import EMBEDDER_LOCK
from wellkept.store.protocol import PassageKey, Vector

MOST_INDEXED_DIMENSIONS = 4000  # pgvector's limit. Beyond it, search is exact.

# It skips what another transaction holds, and so never waits, which rules out a deadlock with a delete.
_ADD = """WITH held AS (
        SELECT FROM passages JOIN unembedded USING (workspace, key)
        WHERE (workspace, key) = (%(workspace)s, %(key)s)
        FOR KEY SHARE OF passages SKIP LOCKED FOR UPDATE OF unembedded SKIP LOCKED
    ), taken AS (
        DELETE FROM unembedded WHERE (workspace, key) = (%(workspace)s, %(key)s) AND EXISTS (SELECT FROM held)
        RETURNING workspace, key, kind
    ) INSERT INTO vectors SELECT *, %(vector)s FROM taken"""


def read_property(connection: Connection, name: str) -> str | None:
    row = connection.execute("SELECT value FROM properties WHERE name = %s", [name]).fetchone()
    return str(row[0]) if row else None


def add(connection: Connection, embedder: str, vectors: Sequence[tuple[PassageKey, Vector]]) -> bool:
    """Inside a transaction."""
    first = bool(vectors) and read_property(connection, "dimensions") is None
    connection.execute(f"SELECT pg_advisory_xact_lock{'' if first else '_shared'}(%s)", [EMBEDDER_LOCK])
    if first:
        connection.execute(
            "INSERT INTO properties VALUES ('embedder', %s) ON CONFLICT DO NOTHING", [embedder]
        )
    if read_property(connection, "embedder") != embedder:
        return False
    if first and read_property(connection, "dimensions") is None:
        _index(connection, len(vectors[0][1]))
    given = [{"workspace": workspace, "key": key, "vector": vector} for (workspace, key), vector in vectors]
    connection.cursor().executemany(_ADD, given)
    return True


def _index(connection: Connection, dimensions: int) -> None:
    connection.execute("INSERT INTO properties VALUES ('dimensions', %s)", [dimensions])
    if dimensions <= MOST_INDEXED_DIMENSIONS:  # At half precision: it only picks the candidates.
        connection.execute(
            f"CREATE INDEX vectors_hnsw ON vectors USING hnsw ((vector::halfvec({dimensions})) "
            f"halfvec_ip_ops)"
        )


def change_embedder(connection: Connection, embedder: str) -> None:
    """Inside a transaction."""
    connection.execute("SELECT pg_advisory_xact_lock(%s)", [EMBEDDER_LOCK])
    connection.execute(
        """LOCK passages IN EXCLUSIVE MODE; DROP INDEX IF EXISTS vectors_hnsw;
        INSERT INTO unembedded SELECT workspace, key, kind FROM passages ON CONFLICT DO NOTHING;
        DELETE FROM properties WHERE name IN ('embedder', 'dimensions'); TRUNCATE vectors"""
    )
    connection.execute("INSERT INTO properties VALUES ('embedder', %s)", [embedder])
