"""`wellkept export` and `backup`."""

import io
import sys
from typing import Literal, TextIO

from wellkept.cli.common import DEFAULTS, IN_PROJECT, Flag, Options, ProjectOptions
from wellkept.files import replacing
from wellkept.memory.facade import Memory
from wellkept.models.errors import InvalidInputError
from wellkept.models.folders import expand


def export(
    file: str | None = None,
    /,
    *,
    format: Literal["jsonl", "markdown", "rules"] | None = None,
    overwrite: Flag = False,
    options: ProjectOptions = IN_PROJECT,
) -> None:
    """Write out every workspace, or the one that --workspace names.

    Args:
        file: Default: standard output.
        format: Default: Markdown for a .md file, else JSON Lines, which `import` restores.
            `rules` writes one project's current notes, for a team to commit.
        overwrite: Replace the file if it exists.
    """
    markdown = format == "markdown" or (not format and (file or "").lower().endswith((".md", ".markdown")))
    everything = options.workspace is None
    if options.project and format != "rules":
        raise InvalidInputError(
            "--project: goes with --format rules. The other formats hold whole workspaces."
        )

    def write(memory: Memory, target: TextIO) -> int:
        if format == "rules":
            return memory.project.export_rules(target)
        return memory.export(target, markdown=markdown, all_workspaces=everything)

    with options.open() as memory:
        if not file:
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8")
            write(memory, sys.stdout)
            return
        if expand(file).name.startswith("wellkept.db"):
            raise InvalidInputError(f"{file} is a store's name. Name another file.")
        if expand(file).is_file() and not overwrite:
            raise InvalidInputError(f"{file} exists already. Name a new file, or give --overwrite.")
        names = memory.workspaces()
        if not (names if everything else memory.workspace in names):
            raise InvalidInputError("There is nothing to export. Check --data-dir and --workspace.")
        with replacing(expand(file)) as target:
            count = write(memory, target)
    options.show({"exported": count, "path": file}, [f"Exported {count} to {file}"])


def backup(path: str, /, *, options: Options = DEFAULTS) -> None:
    """Copy the whole store to a new file or into a folder, safely while servers write."""
    with options.open() as memory:
        target = memory.backup(path)
    options.show({"path": str(target)}, [f"Backed up to {target}"])
