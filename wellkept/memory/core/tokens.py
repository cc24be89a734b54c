"""Bearer tokens, each for named workspaces."""

import hashlib
import secrets

from wellkept.models import clock
from wellkept.models.arguments import Name, Names, checked
from wellkept.models.errors import InvalidInputError
from wellkept.models.tokens import Token
from wellkept.store.protocol import Store


class Tokens:
    def __init__(self, store: Store) -> None:
        self._store = store

    @checked
    def create(self, name: Name, workspaces: Names[Name], *, read_only: bool = False) -> str:
        """Returns the secret. Only its hash is stored."""
        if not workspaces or "*" in workspaces:
            raise InvalidInputError("workspaces: name each one that the token is for.")
        secret = f"wk_{secrets.token_hex(32)}"
        with self._store.transaction(""):  # No workspace has that name.
            if any(token.name == name and not token.revoked_at for token in self._store.tokens()):
                raise InvalidInputError(
                    f"A token named {name!r} exists already. Revoke it, or choose another name."
                )
            names = list(dict.fromkeys(workspaces))
            self._store.save_token(
                Token(digest=_digest(secret), name=name, workspaces=names, read_only=read_only)
            )
        return secret

    def all(self) -> list[Token]:
        return self._store.tokens()

    def revoke(self, name: str) -> None:
        """Its row stays, so that revoking the last token does not leave a server open."""
        if not (live := [token for token in self.all() if token.name == name and not token.revoked_at]):
            raise InvalidInputError("No token in use has that name. `wellkept token list` shows them.")
        self._store.save_token(live[0].model_copy(update={"revoked_at": clock.now()}))

    def in_use(self) -> bool:
        return bool(self._store.tokens(limit=1))

    def verify(self, secret: str) -> Token | None:
        return next((token for token in self._store.tokens(_digest(secret)) if not token.revoked_at), None)


def _digest(secret: str) -> str:
    """The secret is 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()
