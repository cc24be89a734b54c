"""The SearchIndex role on PostgreSQL."""

from collections.abc import Iterable, Sequence

from wellkept.models.records import Filter, Hit
from wellkept.store.postgres import vectors
from wellkept.store.postgres.conditions import PostgresConditions
from wellkept.store.postgres.database import Database
from wellkept.store.postgres.rows import decode
from wellkept.store.postgres.search import Search
from wellkept.store.protocol import PassageKey, Probe, Vector


class PostgresIndex:
    _database: Database

    def search(self, where: Filter, terms: Sequence[str], probe: Probe | None, limit: int) -> list[Hit]:
        with self._database.transaction(snapshot=True) as transaction:
            usable = probe if probe and probe.embedder == self.embedder() else None
            return Search(transaction.connection, where, usable).run(terms, limit)

    def count_passages(self, where: Filter) -> int:
        sql = PostgresConditions()
        chosen = sql.on_spaces(where, "spaces")
        [(count,)] = self._database.rows(f"SELECT sum(passages) FROM spaces WHERE {chosen}", sql.parameters)
        return int(count or 0)

    def unembedded(self, limit: int, where: Filter | None = None) -> list[tuple[PassageKey, str]]:
        sql = PostgresConditions()
        chosen = sql.on_spaces(where, "u") if where else "true"
        found = self._database.rows(
            f"""SELECT workspace, key,
                (SELECT text FROM passages WHERE (workspace, key) = (u.workspace, u.key))
            FROM unembedded AS u WHERE {chosen} ORDER BY workspace DESC, key DESC LIMIT %(limit)s""",
            sql.parameters | {"limit": limit},
        )
        return [((workspace, key), decode(text)) for workspace, key, text in found]

    def add_vectors(self, embedder: str, given: Iterable[tuple[PassageKey, Vector]], /) -> bool:
        with self._database.transaction() as transaction:
            return vectors.add(transaction.connection, embedder, list(given))

    def embedder(self) -> str | None:
        with self._database.connection() as connection:
            return vectors.read_property(connection, "embedder")

    def change_embedder(self, embedder: str) -> None:
        with self._database.transaction(no_deadline=True) as transaction:
            vectors.change_embedder(transaction.connection, embedder)
