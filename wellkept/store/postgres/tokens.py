"""The TokenStore role on PostgreSQL."""

from wellkept.models.tokens import Token
from wellkept.store.postgres import rows
from wellkept.store.postgres.database import Database
from wellkept.store.postgres.rows import columns, placeholders


class PostgresTokens:
    _database: Database

    def save_token(self, token: Token) -> None:
        with self._database.connection() as connection:
            connection.execute(
                f"""INSERT INTO tokens VALUES ({placeholders(Token)})
                ON CONFLICT (digest) DO UPDATE SET ({columns(Token)}) = ({placeholders(Token)})""",
                rows.to_row(token),
            )

    def tokens(self, digest: str | None = None, limit: int | None = None) -> list[Token]:
        found = self._database.rows(
            f"SELECT * FROM tokens {'WHERE digest = %(digest)s' if digest else ''} ORDER BY created_at "
            f"LIMIT %(limit)s",
            {"digest": digest, "limit": limit},
        )
        return [rows.from_row(Token, row) for row in found]
