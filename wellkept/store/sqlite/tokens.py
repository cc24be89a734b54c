"""The TokenStore role on SQLite."""

from wellkept.models.tokens import Token
from wellkept.store.sqlite import rows
from wellkept.store.sqlite.database import Database


class SqliteTokens:
    _database: Database

    def save_token(self, token: Token) -> None:
        with self._database.writing() as connection:
            connection.execute(
                "REPLACE INTO tokens VALUES (?, ?, ?, ?, ?, ?)", [*rows.to_row(token).values()]
            )

    def tokens(self, digest: str | None = None, limit: int | None = None) -> list[Token]:
        with self._database.connection() as connection:
            found = connection.execute(
                f"SELECT * FROM tokens {'WHERE digest = :digest' if digest else ''} ORDER BY created_at "
                f"LIMIT :limit",
                {"digest": digest, "limit": limit or -1},
            )
            return [rows.from_row(Token, row) for row in found]
