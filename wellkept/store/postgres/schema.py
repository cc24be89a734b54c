"""The tables, in a schema of their own. Each migration's number is its place; a released one never changes.

The workspace leads every key of what a workspace holds, and no join crosses it, so the tables can be sharded.
"""

from collections.abc import Sequence

import psycopg

from wellkept.models.errors import StoreError
from wellkept.store.postgres.database import Connection

MIGRATION_LOCK, EMBEDDER_LOCK = 0x574B5054_0001, 0x574B5054_0002

MIGRATIONS = [
    """
    CREATE SEQUENCE arrivals;

    -- JSON is kept as text: jsonb would reorder its keys, and refuses some characters.
    CREATE TABLE memories (
        workspace text COLLATE "C", id text COLLATE "C", arrival bigint NOT NULL DEFAULT nextval('arrivals'),
        kind text NOT NULL, state text NOT NULL, type text NOT NULL, scope text NOT NULL,
        fingerprint text COLLATE "C" NOT NULL, superseded_by text COLLATE "C",
        at timestamptz NOT NULL, valid_until timestamptz, created_at timestamptz NOT NULL,
        updated_at timestamptz NOT NULL, expires_at timestamptz, last_accessed_at timestamptz,
        access_count bigint NOT NULL, confidence float8 NOT NULL,
        thread text COLLATE "C", position bigint, speaker text COLLATE "C", author text,
        tags text[] NOT NULL, cue text NOT NULL, body text NOT NULL,
        metadata text NOT NULL, details text NOT NULL,
        PRIMARY KEY (workspace, id)
    );
    CREATE INDEX ON memories (workspace, updated_at);
    CREATE INDEX ON memories (workspace, kind, updated_at);
    CREATE INDEX ON memories (workspace, at);
    CREATE INDEX ON memories (workspace, fingerprint);
    CREATE INDEX ON memories (workspace, superseded_by) WHERE superseded_by IS NOT NULL;
    CREATE INDEX ON memories (workspace, thread, position) WHERE thread IS NOT NULL;
    CREATE INDEX ON memories (workspace, speaker) WHERE speaker IS NOT NULL;

    CREATE TABLE spaces (
        workspace text COLLATE "C", kind text, passages bigint NOT NULL, terms bigint NOT NULL,
        PRIMARY KEY (workspace, kind)
    );

    -- Terms arrive split and stemmed, each prefixed with a hash of its workspace and kind.
    CREATE TABLE passages (
        workspace text COLLATE "C", key bigint DEFAULT nextval('arrivals'), memory text COLLATE "C" NOT NULL,
        kind text NOT NULL, part integer NOT NULL, length integer NOT NULL, text text NOT NULL,
        terms tsvector NOT NULL,
        PRIMARY KEY (workspace, key), FOREIGN KEY (workspace, memory) REFERENCES memories ON DELETE CASCADE
    );
    CREATE INDEX ON passages (workspace, memory);
    CREATE INDEX ON passages USING gin (terms) WITH (fastupdate = off);

    CREATE TABLE unembedded (
        workspace text COLLATE "C", key bigint, kind text NOT NULL,
        PRIMARY KEY (workspace, key), FOREIGN KEY (workspace, key) REFERENCES passages ON DELETE CASCADE
    );

    -- The HNSW index is made once the embedder, and so the number of dimensions, is known.
    CREATE TABLE vectors (
        workspace text COLLATE "C", key bigint, kind text NOT NULL, vector vector NOT NULL,
        PRIMARY KEY (workspace, key), FOREIGN KEY (workspace, key) REFERENCES passages ON DELETE CASCADE
    );

    CREATE TABLE logs (
        workspace text COLLATE "C", log text, topic text COLLATE "C", id text COLLATE "C",
        arrival bigint NOT NULL DEFAULT nextval('arrivals'), at timestamptz NOT NULL,
        role text NOT NULL, cause_by text NOT NULL, text text NOT NULL, data text NOT NULL,
        sent_from text, send_to text[],
        PRIMARY KEY (workspace, log, topic, id)
    );
    CREATE INDEX ON logs (workspace, log, topic, arrival);

    CREATE TABLE tokens (
        digest text PRIMARY KEY, name text NOT NULL, workspaces text[] NOT NULL, read_only boolean NOT NULL,
        created_at timestamptz NOT NULL, revoked_at timestamptz
    );
    """,
]


def migrate(connection: Connection, migrations: Sequence[str]) -> None:
    """All pending steps commit together. Servers that start together take turns."""
    if _version(connection, len(migrations)) == len(migrations):
        if not connection.execute(
            "SELECT FROM pg_tables WHERE (schemaname, tablename) = ('wellkept', 'vectors')"
        ).rowcount:
            raise StoreError(
                "The database lacks the table of vectors, as after a restore without pgvector. "
                "Restore again, into a database where a superuser has run: CREATE EXTENSION vector"
            )
        return
    connection.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])  # Held until the connection closes.
    with connection.transaction():
        version = _version(connection, len(migrations))
        connection.execute(f"SET LOCAL search_path = wellkept, {_pgvector_schema(connection)}")
        if not version:
            if not connection.execute("SELECT FROM pg_namespace WHERE nspname = 'wellkept'").rowcount:
                connection.execute("CREATE SCHEMA wellkept")
            connection.execute("CREATE TABLE properties (name text PRIMARY KEY, value text NOT NULL)")
            connection.execute("INSERT INTO properties VALUES ('format', '0')")
        for migration in migrations[version:]:
            connection.execute(migration)
        connection.execute("UPDATE properties SET value = %s WHERE name = 'format'", [len(migrations)])


def _version(connection: Connection, newest: int) -> int:
    if not connection.execute(
        "SELECT FROM pg_tables WHERE (schemaname, tablename) = ('wellkept', 'properties')"
    ).rowcount:
        return 0
    [(version,)] = connection.execute("SELECT value::int FROM wellkept.properties WHERE name = 'format'")
    if version > newest:
        raise StoreError(
            f"The database has format {version}, and this Wellkept reads up to {newest}. "
            "Upgrade Wellkept. The database was left as it is."
        )
    return int(version)


def _pgvector_schema(connection: Connection) -> str:
    if connection.info.parameter_status("server_encoding") != "UTF8":
        raise StoreError("The database's encoding must be UTF8.")
    try:
        connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except (psycopg.errors.InsufficientPrivilege, psycopg.NotSupportedError, psycopg.errors.UndefinedFile):
        raise StoreError(
            "The database lacks pgvector. Install it, and as a superuser run: CREATE EXTENSION vector"
        ) from None
    [(schema, version)] = connection.execute(
        "SELECT extnamespace::regnamespace::text, extversion FROM pg_extension WHERE extname = 'vector'"
    )
    if [int(part) for part in version.split(".")[:2]] < [0, 8]:
        raise StoreError(f"The database has pgvector {version}, and Wellkept needs 0.8 or later.")
    return str(schema)
