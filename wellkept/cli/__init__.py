"""The `wellkept` command."""

import os
import sys

from cyclopts import App

from wellkept import __version__
from wellkept.models.errors import WellkeptError

# Each is imported only when it runs, so that no command pays for another's imports.
COMMANDS = {
    "serve": "serve:serve",
    "remember": "answers:remember",
    "resolve": "answers:resolve",
    "consolidate": "answers:consolidate",
    "search": "manage:search",
    "list": "manage:list_memories",
    "forget": "manage:forget",
    "stats": "manage:stats",
    "cleanup": "manage:cleanup",
    "eval": "measure:evaluate",
    "benchmark": "measure:benchmark",
    "models": "models:app",
}

app = App(name="wellkept", help="Long-term memory for AI agents.", version=__version__)
for _name, _target in COMMANDS.items():
    app.command(f"wellkept.cli.{_target}", name=_name)


def main() -> None:
    try:
        app(_options_last(sys.argv[1:]))
    except WellkeptError as error:
        sys.exit(f"wellkept: {error}")
    except BrokenPipeError:  # As in `wellkept list | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _options_last(arguments: list[str]) -> list[str]:
    """agent-memory-sdk takes --data-dir before the command."""
    width = 2 if arguments[:1] == ["--data-dir"] else int("".join(arguments[:1]).startswith("--data-dir="))
    end = arguments.index("--") if "--" in arguments else len(arguments)
    return arguments[width:end] + arguments[:width] + arguments[end:]
