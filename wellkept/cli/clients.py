"""`wellkept context` and `hook`."""

from pathlib import Path

from wellkept.cli.common import IN_PROJECT, ProjectOptions, StoreOptions
from wellkept.integrations.clients.hooks import command

_DEFAULT_STORE = StoreOptions()


def context(prompt: str = "", /, *, tokens: int = 600, options: ProjectOptions = IN_PROJECT) -> None:
    """Print the briefing and the memories that bear on a prompt, as notes for an agent.

    Args:
        tokens: The budget, at 3.5 bytes a token.
    """
    with options.open() as memory:
        notes = memory.context(prompt.strip() or None, tokens=tokens)
        warnings = memory.status().warnings if prompt.strip() else []
    options.show({"context": notes}, [notes] if notes else [], warnings)


def hook(
    *,
    tokens: int = 2400,
    config: Path | None = None,
    client: str | None = None,
    store: StoreOptions = _DEFAULT_STORE,
) -> None:
    """Answer a client's hook event on standard input. It always succeeds, within 5 seconds.

    Args:
        config: The client's file that lists the server. The hook takes its settings from there.
        client: The client that the hook was installed for, by the name that `install` takes.
    """
    options = {
        "tokens": tokens,
        "config": config,
        "client": client,
        "data-dir": store.data_dir,
        "workspace": store.workspace,
    }
    command.run(["hook", *(f"--{name}={value}" for name, value in options.items() if value)])
