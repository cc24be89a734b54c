"""Bring a database up to the current format, and look after the backups that this takes."""

from collections.abc import Sequence

import psycopg
from psycopg.sql import SQL, Identifier

from wellkept.models.errors import StoreError
from wellkept.store.postgres.database import Connection
from wellkept.store.postgres.schema import MIGRATION_LOCK, Migration
from wellkept.store.protocol import BACKUP_DAYS

# The other tables are indexes, which `wellkept doctor` makes again.
_BACKED_UP = ("memories", "records", "links", "logs", "calls", "project_keys", "queue", "tokens")
_TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'wellkept'"


def migrate(connection: Connection, migrations: Sequence[Migration]) -> None:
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
        _check_privileges(connection)
        if not version:
            if not connection.execute("SELECT FROM pg_namespace WHERE nspname = 'wellkept'").rowcount:
                connection.execute("CREATE SCHEMA wellkept")
            connection.execute("CREATE TABLE properties (name text PRIMARY KEY, value text NOT NULL)")
            connection.execute("INSERT INTO properties VALUES ('format', '0')")
        elif version < len(migrations):
            _back_up(connection, version)
        for migration in migrations[version:]:
            if isinstance(migration, str):
                connection.execute(migration)
            else:
                migration(connection)
        connection.execute("UPDATE properties SET value = %s WHERE name = 'format'", [len(migrations)])


def live_backups(connection: Connection) -> list[str]:
    """The tables that upgrades have copied, after dropping those that have expired."""
    found = connection.execute(
        """SELECT name, value::timestamptz < now() - make_interval(days => %s) FROM wellkept.properties
        WHERE starts_with(name, 'backup_') ORDER BY name""",
        [BACKUP_DAYS],
    ).fetchall()
    for table, expired in found:
        if expired:
            connection.execute(SQL("DROP TABLE IF EXISTS {}").format(Identifier("wellkept", table)))
            connection.execute("DELETE FROM wellkept.properties WHERE name = %s", [table])
    standing = {name for (name,) in connection.execute(_TABLES)}
    return [f"wellkept.{table}" for table, _ in found if table in standing]


def _back_up(connection: Connection, version: int) -> None:
    tables = {name for (name,) in connection.execute(_TABLES)}
    for table in (name for name in _BACKED_UP if name in tables):
        # Locked first, or a running server's write could come between the copy and the upgrade.
        connection.execute(f"LOCK {table}; CREATE TABLE backup_v{version}_{table} AS TABLE {table}")
        connection.execute("INSERT INTO properties VALUES (%s, now())", [f"backup_v{version}_{table}"])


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


def _check_privileges(connection: Connection) -> None:
    """Asked beforehand, as PostgreSQL silently passes over a schema that the role may not use."""
    [(role, database, may_add_schemas, may_add_tables)] = connection.execute(
        """SELECT quote_ident(current_user), quote_ident(current_database()),
            has_database_privilege(current_database(), 'CREATE'),
            (SELECT has_schema_privilege(oid, 'USAGE') AND has_schema_privilege(oid, 'CREATE')
                FROM pg_namespace WHERE nspname = 'wellkept')"""
    )
    if may_add_tables is None and not may_add_schemas:
        raise StoreError(
            f"The role {role} needs CREATE on the schema wellkept, which does not exist, and it may not make "
            f"one. As the owner of {database}, run: CREATE SCHEMA wellkept AUTHORIZATION {role}"
        )
    if may_add_tables is False:
        raise StoreError(
            f"The role {role} needs CREATE on the schema wellkept. As the schema's owner, run: "
            f"GRANT USAGE, CREATE ON SCHEMA wellkept TO {role}"
        )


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
