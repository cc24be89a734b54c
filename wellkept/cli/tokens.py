"""`wellkept token`."""

from cyclopts import App

from wellkept.cli.common import DEFAULTS, Flag, Listed, Options, split_commas

app = App(name="token", help="Manage the bearer tokens of the HTTP server.")


@app.command
def create(
    name: str, /, *, workspaces: Listed = None, read_only: Flag = False, options: Options = DEFAULTS
) -> None:
    """Make a token and print it, this once. From then on, every HTTP request needs one.

    Args:
        name: Who it is for. What it writes bears this name.
        workspaces: Those that it may use, with commas.
    """
    names = split_commas([*(workspaces or ()), options.workspace or ""])
    with options.open() as memory:
        secret = memory.tokens.create(name, names or [], read_only=read_only)
    options.show({"name": name, "token": secret}, [secret])


@app.command(name="list")
def list_tokens(*, options: Options = DEFAULTS) -> None:
    """List the tokens, without their secrets."""
    with options.open() as memory:
        tokens = memory.tokens.all()
    lines = []
    for token in tokens:
        rights = "revoked" if token.revoked_at else "read-only" if token.read_only else "read-write"
        lines.append(f"{token.name}  {rights}  {','.join(token.workspaces)}  {token.created_at:%Y-%m-%d}")
    options.show(
        {"tokens": [token.model_dump(exclude={"digest"}) for token in tokens]}, lines or ["No tokens."]
    )


@app.command
def revoke(name: str, /, *, options: Options = DEFAULTS) -> None:
    """Stop a token from working, at once and on every server."""
    with options.open() as memory:
        memory.tokens.revoke(name)
    options.show({"revoked": name}, [f"Revoked {name}"])
