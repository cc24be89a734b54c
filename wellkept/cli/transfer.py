"""`wellkept export`, `import` and `backup`."""

import io
import sys
from typing import Annotated, Literal, TextIO

from cyclopts import Parameter

from wellkept.cli.common import DEFAULTS, IN_PROJECT, Flag, Options, ProjectOptions, progress_bar
from wellkept.files import replacing
from wellkept.integrations.clients.transcripts import Transcribing, transcripts_of
from wellkept.language.chunks import shorten
from wellkept.memory.facade import Memory
from wellkept.models.entries import Imported
from wellkept.models.errors import InvalidInputError, ModelError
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


def import_(
    path: str | None = None,
    /,
    *,
    client: Annotated[Transcribing | None, Parameter(name="--from")] = None,
    wait: Flag = False,
    dry_run: Flag = False,
    options: ProjectOptions = IN_PROJECT,
) -> None:
    """Add what a file or a folder holds and the store lacks.

    Args:
        path: Transcripts of Claude Code, Codex or Cursor; an export of ChatGPT, Claude, Wellkept, ReMe, mem0,
            agent-memory-sdk, the MCP memory server or mcp-memory-service; CSV or Markdown notes; or a rule
            file such as CLAUDE.md, or its repository.
        client: In place of a path: find this client's transcripts.
        wait: Embed and read the conversations now, and do not leave that to a server.
        dry_run: Only say what would be added.
    """
    if (path is None) == (client is None):
        raise InvalidInputError("Give either a path, or --from and a client.")
    for source in transcripts_of(client) if client else [path or ""]:
        with options.open() as memory:
            with progress_bar("Importing", quiet=options.json) as advance:
                result = memory.import_file(
                    source, workspace=options.workspace, dry_run=dry_run, progress=advance
                )
            lines = _described(result)
            if not dry_run and (wait or (result.added and not result.conversations)):
                _finish(memory, result, with_reading=wait, quiet=options.json)
            elif not dry_run and result.conversations:
                lines.append("They can be found by their words now. A running server adds meaning and notes.")
        options.show(result, lines, result.warnings)


def _finish(memory: Memory, result: Imported, *, with_reading: bool, quiet: bool) -> None:
    try:
        with progress_bar("Indexing", quiet=quiet) as advance:
            memory.finish_indexing(advance)
        if with_reading:
            memory.finish_reading()
    except ModelError as error:
        result.warnings.append(f"They are found by keywords only for now: {error}.")


def _described(result: Imported) -> list[str]:
    kinds = ", ".join(f"{count} {kind}" for kind, count in result.added.items())
    verb = "Would add" if result.dry_run else "Added"
    optional = {
        "Conversations": result.conversations,
        "Projects": shorten(", ".join(result.projects), 300),
        "Superseded by edited lines": result.superseded,
        "Archived, as the file no longer has them as current": result.archived,
        "Erased, as they were forgotten there": result.forgotten,
        "Tool calls" if result.conversations else "Log entries": result.log_entries,
        "Lines not understood": result.skipped_lines,
    }
    return [
        f"Format: {result.format}",
        f"Workspace: {', '.join(result.workspaces) or 'none'}",
        f"{verb}: {sum(result.added.values())}{kinds and f' ({kinds})'}",
        f"Already there: {result.already_there}",
        *(f"{label}: {value}" for label, value in optional.items() if value),
    ]


def backup(path: str, /, *, options: Options = DEFAULTS) -> None:
    """Copy the whole store to a new file or into a folder, safely while servers write."""
    with options.open() as memory:
        target = memory.backup(path)
    options.show({"path": str(target)}, [f"Backed up to {target}"])
