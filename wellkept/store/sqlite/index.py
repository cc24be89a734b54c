"""The SearchIndex role on SQLite."""

from collections.abc import Iterable, Sequence

from wellkept.models.records import Filter, Hit
from wellkept.store.protocol import Probe, Vector
from wellkept.store.sqlite.codes import CodeIndex, code_of
from wellkept.store.sqlite.conditions import SqliteConditions
from wellkept.store.sqlite.database import Database
from wellkept.store.sqlite.search import Search

# Each commit adds a segment to the keyword index, and a search seeks each of its terms in every segment.
_MERGE_A_LITTLE = "INSERT INTO keywords (keywords, rank) VALUES ('merge', 8)"


class SqliteIndex:
    _database: Database
    _codes: CodeIndex

    def search(self, where: Filter, terms: Sequence[str], probe: Probe | None, limit: int) -> list[Hit]:
        with self._database.reading() as connection:
            usable = probe if probe and probe.embedder == self.embedder() else None
            return Search(connection, self._codes, where, usable).run(terms, limit)

    def count_passages(self, where: Filter) -> int:
        sql = SqliteConditions()
        total = f"SELECT total(passages) FROM spaces WHERE {sql.on_spaces(where, 'spaces')}"
        with self._database.connection() as connection:
            return int(connection.execute(total, sql.parameters).get)

    def unembedded(self, limit: int, where: Filter | None = None) -> list[tuple[int, str]]:
        sql = SqliteConditions()
        chosen = (
            f"WHERE space IN (SELECT key FROM spaces WHERE {sql.on_spaces(where, 'spaces')})" if where else ""
        )
        with self._database.connection() as connection:
            if not connection.execute("SELECT 1 FROM unembedded LIMIT 1").get:  # As before most searches.
                return []
            found = connection.execute(
                f"""SELECT p.key, p.text FROM passages AS p WHERE p.key IN (
                    SELECT passage FROM unembedded {chosen} ORDER BY passage DESC LIMIT :limit
                ) ORDER BY p.key DESC""",
                sql.parameters | {"limit": limit},
            )
            return [(key, text) for key, text in found]

    def add_vectors(self, embedder: str, vectors: Iterable[tuple[int, Vector]]) -> bool:
        with self._database.writing_unsynced() as connection:
            connection.execute("INSERT OR IGNORE INTO properties VALUES ('embedder', ?)", (embedder,))
            if self.embedder() != embedder:
                return False
            for key, vector in vectors:
                space = connection.execute(
                    "DELETE FROM unembedded WHERE passage = ? RETURNING space", (key,)
                ).get
                if space is not None:  # Else it was deleted meanwhile, or another process was quicker.
                    connection.execute("INSERT INTO vectors VALUES (?, ?)", (key, vector.tobytes()))
                    connection.execute(
                        "INSERT INTO codes (passage, space, code) VALUES (?, ?, ?)",
                        (key, space, code_of(vector)),
                    )
            connection.execute(_MERGE_A_LITTLE)
            return True

    def embedder(self) -> str | None:
        with self._database.connection() as connection:
            name: str | None = connection.execute("SELECT value FROM properties WHERE name = 'embedder'").get
            return name

    def change_embedder(self, embedder: str) -> None:
        with self._database.writing() as connection:
            connection.execute(
                """INSERT OR REPLACE INTO properties VALUES ('embedder', ?);
                DELETE FROM vectors; DELETE FROM codes;
                INSERT OR IGNORE INTO unembedded SELECT key, space FROM passages""",
                (embedder,),
            )
