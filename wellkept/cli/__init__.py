"""The `wellkept` command."""

import sys


def main() -> None:
    arguments = _options_last(sys.argv[1:])
    # A hook runs on every prompt and tool call, and the command parser alone would take longer than it does.
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        from wellkept.integrations.clients.hooks.command import run
    else:
        if arguments[:1] == ["serve"]:
            arguments[1:] = _greet(arguments[1:])
        from wellkept.cli.app import run
    run(arguments)


def _greet(options: list[str]) -> list[str]:
    """Begins to answer the client before anything large is imported. Returns the options to serve with."""
    from wellkept.server import wire

    if options and options[0].startswith("--plugin="):
        from wellkept.integrations.clients.plugins import server_arguments

        options = server_arguments(options[0].partition("=")[2])
    if toolset := wire.toolset_to_greet_with(options):
        wire.early = wire.Wire(toolset)
    return options


def _options_last(arguments: list[str]) -> list[str]:
    """agent-memory-sdk takes --data-dir before the command."""
    width = 2 if arguments[:1] == ["--data-dir"] else int("".join(arguments[:1]).startswith("--data-dir="))
    end = arguments.index("--") if "--" in arguments else len(arguments)
    return arguments[width:end] + arguments[:width] + arguments[end:]
