"""The commands that apply to memories of every kind."""

import sys
from typing import Any, Literal

from wellkept.cli.common import (
    DEFAULTS,
    IN_PROJECT,
    Flag,
    Listed,
    Options,
    ProjectOptions,
    one_line,
    split_commas,
)
from wellkept.models.enums import MemoryKind, MemoryState
from wellkept.models.erasure import Change, Erasure


def search(
    query: str,
    /,
    *,
    kinds: Listed = None,
    tags: Listed = None,
    since: str | None = None,
    until: str | None = None,
    top_k: int = 10,
    options: ProjectOptions = IN_PROJECT,
) -> None:
    """Search memories of every kind."""
    with options.open() as memory:
        found = memory.search(
            query, kinds=split_commas(kinds), tags=split_commas(tags), since=since, until=until, top_k=top_k
        )
    lines = [
        f"{hit.id}  {hit.kind:<8}  {one_line(hit.query, hit.content, size=400)}" for hit in found.memories
    ]
    options.show(found, lines or ["Nothing found."], found.warnings)


def list_memories(
    *,
    limit: int = 20,
    offset: int = 0,
    kind: MemoryKind | None = None,
    scope: Listed = None,
    include_archived: Flag = False,
    options: ProjectOptions = IN_PROJECT,
) -> None:
    """List memories, the most recently changed first."""
    scopes = split_commas(scope)
    with options.open() as memory:
        entries = memory.list(limit, offset, kind=kind, scope=scopes, include_archived=include_archived)
        total = memory.count(kind=kind, scope=scopes, include_archived=include_archived)
    lines = [f"{e.id}  {e.kind:<8}  {e.state:<10}  {one_line(e.query, e.response, size=60)}" for e in entries]
    result = {"memories": [entry.to_dict() for entry in entries], "total": total}
    options.show(result, [*lines, f"{len(entries)} of {total}"])


def update(
    memory_id: str,
    /,
    *,
    query: str | None = None,
    response: str | None = None,
    title: str | None = None,
    tags: Listed = None,
    state: Literal["active", "archived"] | None = None,
    replaces: str | None = None,
    coexists_with: str | None = None,
    pinned: bool | None = None,
    avoid: Listed = None,
    options: Options = DEFAULTS,
) -> None:
    """Correct a memory, archive or restore it, or settle a conflict.

    Args:
        response: The answer, or the text of a fact or a lesson.
        title: About eight words that name a note's subject.
        replaces: Id of a memory that this one outdates.
        coexists_with: Id of a memory that is true as well.
        avoid: The beginning of a command that a note forbids. An empty one lifts them all.
    """
    with options.open() as memory:
        entry = memory.update(
            memory_id,
            query=query,
            response=response,
            title=title,
            tags=split_commas(tags),
            state=MemoryState(state) if state else None,
            replaces=replaces,
            coexists_with=coexists_with,
            pinned=pinned,
            avoid=avoid,
        )
    options.show(entry.to_dict(), [f"Updated {entry.id}"], entry.warnings)


def forget(
    memory_id: str | None = None,
    /,
    *more_ids: str,
    about: str | None = None,
    tags: Listed = None,
    kinds: Listed = None,
    spare: Listed = None,
    yes: Flag = False,
    dry_run: Flag = False,
    options: ProjectOptions = IN_PROJECT,
) -> None:
    """Erase memories and their earlier versions for good. Without ids, it shows what would go, and asks.

    Args:
        about: A subject, or any words. It reaches messages and logs too.
        spare: Ids from the list that it showed, to leave as they are.
        yes: Do not ask.
        dry_run: Only show what would go.
    """
    memory_ids = [] if memory_id is None else [memory_id, *more_ids]
    filters: dict[str, Any] = {"about": about, "tags": split_commas(tags), "kinds": split_commas(kinds)}
    filters["spare"] = split_commas(spare)
    with options.open() as memory:
        if len(memory_ids) == 1 and not (dry_run or any(filters.values())):
            forgotten = memory.erase(memory_ids[0])
            lines = [
                *(f"Erased {key}" for key in forgotten.erased),
                *(f"Cut from {key}" for key in forgotten.cut),
            ]
            options.show(forgotten, lines, forgotten.warnings)
            return
        result = memory.forget_memories(memory_ids, dry_run=dry_run or not memory_ids, **filters)
        lines = [_change(one) for one in result.changes if result.dry_run]
        anything = result.changes or result.log_entries
        if (
            result.dry_run
            and anything
            and not dry_run
            and (yes or _agrees([*lines, *result.remains, _counted(result)], options))
        ):
            result, lines = memory.forget_memories(dry_run=False, **filters), []
    ending = (
        f"Would erase {_counted(result)}. Add --yes to go ahead."
        if result.dry_run
        else f"Erased {_counted(result)}."
    )
    options.show(
        result,
        [*lines, ending] if anything else ["Nothing matches."],
        result.remains,
    )


def _counted(result: Erasure) -> str:
    memories, entries = len(result.memory_ids), sum(result.log_entries.values())
    words = ("memory" if memories == 1 else "memories", "log entry" if entries == 1 else "log entries")
    cut = sum(one.action == "cut" for one in result.changes)
    return f"{memories} {words[0]} and {entries} {words[1]}" + (f", and words from {cut} more" if cut else "")


def _change(one: Change) -> str:
    words = f": {one_line(', '.join(one.words), size=70)}" if one.words else ""
    project = f", in {one.project}" if one.project else ""
    why = f"({one.because}{words}{project})"
    return f"{one.id}  {one.action:<5}  {one.kind:<8}  {one_line(one.text, size=200)}  {why}"


def _agrees(lines: list[str], options: Options) -> bool:
    if options.json or not sys.stdin.isatty():
        return False
    options.show(None, lines)
    return input("Erase them for good? [y/N] ").strip().lower() in ("y", "yes")


def stats(*, options: Options = DEFAULTS) -> None:
    """Show where the store is and what the workspace holds."""
    with options.open() as memory:
        counts, status = memory.stats(), memory.status()
    lines = [f"Store: {status.path}", f"Workspace: {status.workspace}", f"Memories: {counts['total']}"]
    for field in ("kind", "state", "type") if counts["total"] else ():
        lines.append(f"By {field}: {', '.join(f'{n} {name}' for name, n in counts[f'by_{field}'].items())}")
    lines.append(f"Replays: {counts['total_access_count']}")
    options.show(counts | {"path": status.path, "workspace": status.workspace}, lines, status.warnings)


def cleanup(*, delete: Flag = False, options: Options = DEFAULTS) -> None:
    """Count the expired memories.

    Args:
        delete: Erase them.
    """
    with options.open() as memory:
        counts = memory.cleanup(delete=delete)
    options.show(counts, [f"{counts['deleted']} deleted" if delete else f"{counts['expired']} expired"])


def outcome(*memory_ids: str, helpful: bool, query: str | None = None, options: Options = DEFAULTS) -> None:
    """Say whether memories helped.

    Args:
        query: The question that was wrongly replayed.
    """
    with options.open() as memory:
        feedback = memory.report_outcome(list(memory_ids), helpful, query=query)
    lines = [f"{one.id}  helped {one.utility} of {one.frequency}" for one in feedback]
    options.show({"memories": feedback}, lines)
