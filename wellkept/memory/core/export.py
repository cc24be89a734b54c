"""Writing a store out: as JSON Lines that restore it, or as Markdown for reading."""

import json
import re
from collections.abc import Callable, Sequence
from typing import TextIO

from wellkept.models.enums import LISTED_KINDS, MemoryKind, MemoryState
from wellkept.models.prompts import quote
from wellkept.models.records import Filter, LogEntry, LogFilter, Record
from wellkept.store.protocol import Store

VERSION = 3
MARKDOWN_MARK = "<!-- Written by Wellkept, for reading. -->"
_HEADINGS = {
    MemoryKind.PERSONAL: "Facts",
    MemoryKind.PROJECT: "Project notes",
    MemoryKind.ANSWER: "Answers",
    MemoryKind.TASK: "Lessons",
    MemoryKind.TOOL: "Tools",
    MemoryKind.MESSAGE: "Messages",
    MemoryKind.COMMIT: "Commits",
}
_MARKUP = re.compile(r"[\\`*_\[\]<>&#|~]")


Take = Callable[[Record | LogEntry], object]


def write_json_lines(store: Store, workspaces: Sequence[str], file: TextIO) -> int:
    return write_items(lambda take: store.dump(workspaces, take), file)


def write_items(dump: Callable[[Take], object], file: TextIO) -> int:
    """Returns how many of them were memories."""
    count = 0

    def write(item: Record | LogEntry) -> None:
        nonlocal count
        if isinstance(item, Record):
            count += 1
        file.write(f'{{"{"memory" if isinstance(item, Record) else "entry"}":{item.model_dump_json()}}}\n')

    file.write(json.dumps({"format": "wellkept", "version": VERSION}) + "\n")
    dump(write)
    file.write(json.dumps({"format": "wellkept", "end": True}) + "\n")
    return count


def write_markdown(store: Store, workspaces: Sequence[str], file: TextIO) -> int:
    count = 0
    file.write(f"{MARKDOWN_MARK}\n\n")
    for workspace in workspaces:
        count += _write_sections(workspace, store.find(Filter([workspace], kinds=LISTED_KINDS)), file)
    return count


def write_chosen(
    store: Store, workspace: str, records: Sequence[Record], file: TextIO, *, markdown: bool
) -> int:
    """Some of a workspace's memories, with what it takes to recognise their projects."""
    if markdown:
        file.write(f"{MARKDOWN_MARK}\n\n")
        return _write_sections(workspace, records, file)
    names = {record.project for record in records}
    projects = [entry for entry in store.read_log(LogFilter(workspace, "projects")) if entry.topic in names]
    items: list[Record | LogEntry] = [*reversed(records), *projects]
    return write_items(lambda take: [take(item) for item in items], file)


def _write_sections(workspace: str, records: Sequence[Record], file: TextIO) -> int:
    file.write(f"# {_as_text(workspace)}\n")
    for kind, heading in _HEADINGS.items():
        if section := sorted((one for one in records if one.kind is kind), key=lambda one: one.at):
            file.write(f"\n## {heading}\n")
            file.writelines(map(_entry, section))
    file.write("\n")
    return len(records)


def _entry(record: Record) -> str:
    state = [record.current_state.value] if record.current_state is not MemoryState.ACTIVE else []
    notes = " · ".join(
        [f"{record.at:%Y-%m-%d}", *state, *filter(None, [record.speaker, record.project]), *record.tags]
    )
    heading = record.cue or record.title
    title = f"\n### {_as_text(' '.join(heading.split()))}\n" if heading else ""
    return f"{title}\n{quote(_as_text(record.body))}\n\n{_as_text(' '.join(notes.split()))}\n"


def _as_text(text: str) -> str:
    """So that a viewer shows stored markup, and does not follow it."""
    return _MARKUP.sub(r"\\\g<0>", text)
