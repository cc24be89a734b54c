"""The `wellkept` command."""

import gc
import os
import sys


def main() -> None:
    arguments = _options_last(sys.argv[1:])
    # A hook runs on every prompt and tool call, and the command parser alone would take longer than it does.
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        from wellkept.integrations.clients.hooks.command import run

        run(arguments)
    elif arguments[:1] == ["serve"]:
        _serve(arguments[1:])
    else:
        _run(arguments)


def _run(arguments: list[str]) -> None:
    from wellkept.cli.app import run

    run(arguments)


def _serve(options: list[str]) -> None:
    """Begins to answer the client before anything large is imported."""
    from wellkept.server import wire

    gc.disable()  # Until all is imported, which makes many objects and no garbage.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Our arrays are too small for a thread on each core.
    if options and options[0].startswith("--plugin="):
        from wellkept.integrations.clients.plugins import server_arguments

        options = server_arguments(options[0].partition("=")[2])
    if toolset := wire.toolset_to_greet_with(options):
        wire.early = wire.Wire(toolset)
        if options in ([], ["--toolsets", toolset]):
            from wellkept.cli.serving import serve_by_the_environment

            serve_by_the_environment(toolset, wire.early)
            return
    _run(["serve", *options])


def _options_last(arguments: list[str]) -> list[str]:
    """agent-memory-sdk takes --data-dir before the command."""
    width = 2 if arguments[:1] == ["--data-dir"] else int("".join(arguments[:1]).startswith("--data-dir="))
    end = arguments.index("--") if "--" in arguments else len(arguments)
    return arguments[width:end] + arguments[:width] + arguments[end:]
