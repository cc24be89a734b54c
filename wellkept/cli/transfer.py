"""`wellkept export`, `import` and `backup`."""

import io
import sys
from typing import Literal, TextIO

from wellkept.cli.common import DEFAULTS, IN_PROJECT, Flag, Options, ProjectOptions, progress_bar
from wellkept.files import replacing
from wellkept.memory.facade import Memory
from wellkept.models.errors import InvalidInputError, ModelError
from wellkept.models.settings import expand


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


def import_(path: str, /, *, dry_run: Flag = False, options: ProjectOptions = IN_PROJECT) -> None:
    """Add what a file holds and the store lacks, all or none of it.

    Args:
        path: An export of Wellkept, ReMe, agent-memory-sdk, the MCP memory server or mcp-memory-service;
            CSV or Markdown notes; a folder of Markdown; or a rule file such as CLAUDE.md, or its repository.
        dry_run: Only say what would be added.
    """
    with options.open() as memory:
        with progress_bar("Importing", quiet=options.json) as advance:
            result = memory.import_file(path, workspace=options.workspace, dry_run=dry_run, progress=advance)
        if result.added and not dry_run:
            try:
                with progress_bar("Indexing", quiet=options.json) as advance:
                    memory.finish_indexing(advance)
            except ModelError as error:
                result.warnings.append(f"They are found by keywords only for now: {error}.")
    kinds = ", ".join(f"{count} {kind}" for kind, count in result.added.items())
    lines = [
        f"Format: {result.format}",
        f"Workspace: {', '.join(result.workspaces) or 'none'}",
        f"{'Would add' if dry_run else 'Added'}: {sum(result.added.values())}{kinds and f' ({kinds})'}",
        f"Already there: {result.already_there}",
        *([f"Project: {', '.join(result.projects)}"] if result.projects else []),
        *([f"Superseded by edited lines: {result.superseded}"] if result.superseded else []),
        *([f"Archived, as their lines are gone: {result.archived}"] if result.archived else []),
        *([f"Log entries: {result.log_entries}"] if result.log_entries else []),
    ]
    options.show(result, lines, result.warnings)


def backup(path: str, /, *, options: Options = DEFAULTS) -> None:
    """Copy the whole store to a new file or into a folder, safely while servers write."""
    with options.open() as memory:
        target = memory.backup(path)
    options.show({"path": str(target)}, [f"Backed up to {target}"])
