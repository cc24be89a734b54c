"""`wellkept import`."""

import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated, Literal, NamedTuple, get_args

from cyclopts import Parameter

from wellkept.cli.common import IN_PROJECT, Flag, ProjectOptions, agrees, progress_bar, show
from wellkept.integrations.clients.transcripts import (
    Transcribing,
    memory_of,
    transcripts_of,
    with_transcripts,
)
from wellkept.language.chunks import shorten
from wellkept.memory.facade import Memory
from wellkept.models.entries import Imported
from wellkept.models.errors import InvalidInputError, ModelError

_LATER = "They can be found by their words now. A running server adds their meaning."


class _Found(NamedTuple):
    name: str
    read: Callable[..., Imported]


def import_(
    path: str | None = None,
    /,
    *,
    source: Annotated[Literal[Transcribing, "git"] | None, Parameter(name="--from")] = None,
    wait: Flag = False,
    dry_run: Flag = False,
    yes: Flag = False,
    options: ProjectOptions = IN_PROJECT,
) -> None:
    """Add what the store lacks. Given nothing, it finds what there is for this repository, and asks.

    Args:
        path: A client's transcripts or memory files; an export of ChatGPT, Claude, Wellkept, ReMe, mem0,
            agent-memory-sdk, the MCP memory server or mcp-memory-service; CSV or Markdown notes; or a rule
            file such as CLAUDE.md, or its repository.
        source: In place of a path: all of this client's transcripts, or the repository's commits.
        wait: Embed and read the history now, and do not leave that to a server.
        dry_run: Only say what would be added.
        yes: Import all that is found, without asking.
    """
    if path is not None and (source or not path.strip()):
        raise InvalidInputError("Give either a path, or --from, or neither.")
    with options.open() as memory:
        if source == "git":
            reads = [memory.import_commits]
        elif path or source:
            paths = transcripts_of(source) if source else [path]
            reads = [partial(memory.import_file, str(one), workspace=options.workspace) for one in paths]
        else:
            _start_full(memory, options, wait=wait, dry_run=dry_run, yes=yes)
            return
        for read in reads:
            with progress_bar("Importing", quiet=options.json) as advance:
                result = read(dry_run=dry_run, progress=_meanwhile(memory, advance, wait and not dry_run))
            lines = _described(result)
            lines += [] if dry_run else _finish(memory, [result], wait=wait, quiet=options.json)
            options.show(result, lines, result.warnings)


def _start_full(memory: Memory, options: ProjectOptions, *, wait: bool, dry_run: bool, yes: bool) -> None:
    if not ((folder := memory.project.folder) and (folder / ".git").exists()):
        raise InvalidInputError("No repository was found here. Run this in one, or give a path or --from.")
    warnings: list[str] = []
    here = memory.in_project(folder, by_default=True)  # So that each transcript tells its own project.
    new = _with_something_new(list(_candidates(here)), warnings)
    report = {"found": [{"source": one.name} | result.model_dump() for one, result in new], "imported": []}
    lines = [f"  {one.name}: {_counted(result)}" for one, result in new]
    lines.insert(0, f"Found for {memory.project.name}:" if new else "There is nothing new to read here.")
    if dry_run or not new or not (yes or (sys.stdin.isatty() and not options.json)):
        advice = ["Nothing was imported. Add --yes to go ahead."] if new and not dry_run else []
        options.show(report, lines + advice, warnings)
        return
    show(False, None, [] if options.json else lines, warnings)
    if not yes and not agrees("Import it? It stays on this machine.", default=True):
        return
    results = []
    for one, _ in new:
        with progress_bar(one.name, quiet=options.json) as advance:
            results.append(one.read(progress=_meanwhile(memory, advance, wait)))
    closing = ["Imported.", *_finish(memory, results, wait=wait, quiet=options.json)]
    if waiting := len(memory.learning.waiting()):
        closing.append(
            f"Next, run `wellkept learn` to have notes written from the conversations ({waiting})."
        )
    options.show(
        report | {"imported": results},
        closing,
        dict.fromkeys(one for result in results for one in result.warnings),
    )


def _candidates(memory: Memory) -> Iterator[_Found]:
    """The commits come first. They put the repository on record, by which the rest is then recognised."""
    yield _Found("The git log", memory.import_commits)
    if memory.project.rule_files():
        yield _Found("Rule files", partial(memory.import_file, str(memory.project.folder)))
    for client in get_args(Transcribing):
        for name, paths in (("Transcripts", with_transcripts(client)), ("The memory", memory_of(client))):
            for path in paths:
                yield _Found(f"{name} of {client}", partial(memory.import_file, path, only_here=True))


def _with_something_new(candidates: list[_Found], warnings: list[str]) -> list[tuple[_Found, Imported]]:
    new = []
    for one in candidates:
        try:
            result = one.read(dry_run=True)
        except InvalidInputError as error:  # One bad file must not keep the rest out.
            warnings.append(str(error))
            continue
        new += [(one, result)] if result.added or result.archived else []
        warnings += [text for text in result.warnings if "excluded" in text and text not in warnings]
    return new


def _meanwhile(memory: Memory, advance: Callable[[int, int], None], wait: bool) -> Callable[[int, int], None]:
    """If all is to be embedded anyway, another core begins while the files are still being read."""

    def progress(done: int, total: int) -> None:
        if wait:
            memory.start_indexing()
        advance(done, total)

    return progress


def _finish(memory: Memory, results: list[Imported], *, wait: bool, quiet: bool) -> list[str]:
    """Notes get their vectors at once. History is long, so it is left to a server."""
    if not wait and any(
        result.added.keys() & {"message", "commit"} and result.format != "Wellkept" for result in results
    ):
        return [_LATER]
    try:
        if wait:
            memory.start_indexing()
            memory.finish_reading()
        if wait or any(result.added for result in results):
            with progress_bar("Indexing", quiet=quiet) as advance:
                memory.finish_indexing(advance)
    except ModelError as error:
        results[0].warnings.append(f"They are found by keywords only for now: {error}.")
    return []


def _counted(result: Imported) -> str:
    nouns = {"commit": "commit", "project": "note", "personal": "fact about you"}
    counts = {"conversation": result.conversations} | {
        nouns[kind]: result.added.get(kind, 0) for kind in nouns
    }
    plural = {
        noun: noun if count == 1 else re.sub(r"^\w+", r"\g<0>s", noun) for noun, count in counts.items()
    }
    return ", ".join(f"{count:,} {plural[noun]}" for noun, count in counts.items() if count) or "changes"


def _described(result: Imported) -> list[str]:
    kinds = ", ".join(f"{count} {kind}" for kind, count in result.added.items())
    verb = "Would add" if result.dry_run else "Added"
    gone = (
        "no branch has them any more" if result.format == "git" else "the file no longer has them as current"
    )
    optional = {
        "Conversations": result.conversations,
        "Projects": shorten(", ".join(result.projects), 300),
        "Superseded by edited lines": result.superseded,
        f"Archived, as {gone}": result.archived,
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
