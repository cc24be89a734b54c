"""Telling what a file is by its content, and naming a bad record by its line."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from wellkept.files import decode, json_values
from wellkept.language.credentials import Masker
from wellkept.memory.core.export import MARKDOWN_MARK
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects.rule_files import folder_of_rules, imports_of, is_rule_file, rule_files_in
from wellkept.memory.transfer import memory_files, native, objects, tables
from wellkept.memory.transfer.documents import Document, of_files_that_are_gone, read_document
from wellkept.memory.transfer.links import NOTES, why_not_followed
from wellkept.memory.transfer.reme_objects import from_reme
from wellkept.memory.transfer.restore import Item
from wellkept.models import limits
from wellkept.models.arguments import ALL_PRIVATE, check_size, explain
from wellkept.models.enums import MemoryKind
from wellkept.models.errors import InvalidInputError
from wellkept.models.folders import possible_roots
from wellkept.models.records import Record
from wellkept.store.sqlite import foreign

Reader = Callable[[Workspace, dict[str, Any], Masker], list[Item]]
Located = tuple[str, Any]  # Where in the file a record is, and the record.

_OWN_LEVELS = 8
_TABLES = (".csv", ".tsv")
_FORMATS = (
    "a Wellkept, ReMe, agent-memory-sdk, mem0, MCP memory server or mcp-memory-service file, CSV or Markdown"
)


@dataclass
class Source:
    format: str = "empty"
    items: list[Item] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)  # In place of `items`, for Markdown.
    dated_facts: list[Record] = field(default_factory=list)
    database: Path | None = None
    warnings: list[str] = field(default_factory=list)


def read(space: Workspace, path: Path) -> Source:
    source, masker = Source(), space.masker()
    origins: dict[str, list[Item]] = {}  # By ReMe's workspace.
    ended = True
    if (path / ".git").exists():
        source.documents = of_files_that_are_gone(space, path)
        source.format = "rules" if source.documents else source.format
    files: dict[Path, Path | None] = dict.fromkeys(_files(path, may_have_none=bool(source.documents)))
    files |= pulled_in(files, source.warnings)
    for file, importer in files.items():
        if reason := why_not_followed(file, path):
            if file == path:
                raise InvalidInputError(reason)
            source.warnings.append(reason)
            continue
        for kind, (location, value) in _records(file):
            if kind == "Markdown":
                source.documents += _documents(
                    space, file, value, masker, in_a_folder=file != path, importer=importer
                )
                source.format = (
                    "rules" if any(one.holds_project_notes for one in source.documents[:1]) else kind
                )
                continue
            name, reader = _reader(kind, value)
            items = convert(reader, space, value, masker, f"{file}, {location}")
            source.format = name if source.format == "empty" else source.format
            source.items += items
            source.database = file if kind == "agent-memory-sdk" else None
            ended = reader is not native.read or "end" in value
            if reader is from_reme:
                origins.setdefault(str(value.get("workspace_id") or "").strip() or space.name, []).extend(
                    items
                )
            if reader is not native.read:
                source.dated_facts += [
                    item
                    for item in items
                    if isinstance(item, Record)
                    and item.kind is MemoryKind.PERSONAL
                    and objects.is_dated(item)
                ]
    source.warnings += masker.warnings
    if not source.items and not any(document.records for document in source.documents):
        source.warnings.append("The file holds no memories.")
    if not ended:
        source.warnings.append("The export lacks its last line, so it may have been cut short.")
    if len(origins) > 1:
        _keep_apart(origins)
        source.dated_facts = [fact for fact in source.dated_facts if fact.workspace == space.name]
    elif origins.keys() - {space.name}:
        source.warnings.append(
            f"ReMe's clients will look for these in {min(origins)!r}: name it as the workspace."
        )
    return source


def _keep_apart(origins: dict[str, list[Item]]) -> None:
    """Each workspace may be another person's."""
    for name, items in origins.items():
        for item in items:
            item.workspace = name.replace(",", "%2C")


def convert(reader: Reader, space: Workspace, value: Any, masker: Masker, location: str) -> list[Item]:
    try:
        if not isinstance(value, dict):
            raise ValueError(f"is not a record. Import takes {_FORMATS}")
        if reader is native.read:  # A line of ours wraps what one call, or several, gave.
            check_size(value, limits.NESTING + _OWN_LEVELS, math.inf)
        else:
            check_size(value)
        items = reader(space, value, masker)
        for item in items:
            item.model_dump_json()  # Fails on half a surrogate pair, which the store could not hold.
        return items
    except ValueError as error:
        if ALL_PRIVATE in _problem(error):  # That is no fault in the file.
            masker.saw_private = True
            return []
        raise InvalidInputError(f"{location}: {_problem(error)} Nothing was imported.") from None


def _documents(
    space: Workspace, file: Path, text: str, masker: Masker, *, in_a_folder: bool, importer: Path | None
) -> list[Document]:
    # A span may run over several notes. Its line breaks stay, so that the others keep their numbers.
    text = masker.public(text, lambda span: "\n" * span.count("\n"))
    try:
        remembered = memory_files.read(space, file, text, masker)
        return (
            remembered
            if remembered is not None
            else [read_document(space, file, text, masker, in_a_folder=in_a_folder, importer=importer)]
        )
    except ValueError as error:
        raise InvalidInputError(f"{file}, {_problem(error)} Nothing was imported.") from None


def _problem(error: ValueError) -> str:
    return explain(error) if isinstance(error, ValidationError) else f"{str(error).rstrip('.')}."


def json_records(text: str, name: str) -> Iterator[Located]:
    """With their keys in lower case, and taken out of any object that only wraps a list of them."""
    for line, value in (values := json_values(text, name)):
        value = _lowered(value)
        inner = value.get("metadata") if isinstance(value, dict) else None
        holder = inner if isinstance(inner, dict) and "memory_list" in inner else value
        keys = (
            ("memories", "results", "memory_list", "entities", "relations")
            if isinstance(holder, dict)
            else ()
        )
        lists = [key for key in keys if isinstance(holder.get(key), list)]
        if not lists:
            yield f"line {line}", value
        for key in lists:
            lines = _lines_of_items(text, key) if len(values) == 1 else []
            for number, item in enumerate(holder[key]):
                own = lines[number] if len(lines) == len(holder[key]) else line
                yield f"line {own} (record {number + 1})", _lowered(item)


def _lines_of_items(text: str, key: str) -> list[int]:
    if not (start := re.search(rf'(?i)"{key}"\s*:\s*(?=\[)', text)):
        return []
    end = json.JSONDecoder().raw_decode(text, start.end())[1]
    above = text.count("\n", 0, start.end())
    return [above + line for line, _ in json_values(text[start.end() : end], key)]


def pulled_in(files: Iterable[Path], warnings: list[str]) -> dict[Path, Path]:
    """The files that rule files import, each with the rule file that it belongs to."""
    found: dict[Path, Path] = {}
    waiting = [(file, file) for file in files if file.name.lower().startswith(("claude.", "gemini."))]
    for file, importer in waiting:  # It grows.
        above = possible_roots(importer.absolute().parent)
        top = next((one for one in above if (one / ".git").exists()), folder_of_rules(importer)).resolve()
        if not file.resolve().is_relative_to(top) or why_not_followed(file, top):
            continue
        texts = (text for kind, (_, text) in _records(file) if kind == "Markdown")
        for other in imports_of(file, next(texts, "")):
            if other.suffix.lower() not in NOTES or not other.resolve().is_relative_to(top):
                warnings.append(
                    f"{file} pulls in {other}, which was not read: it is no Markdown of this project."
                )
            elif other not in found and other != importer:
                found[other] = importer
                waiting.append((other, importer))
    return found


def _files(path: Path, *, may_have_none: bool) -> list[Path]:
    if not path.is_dir():
        return [path]
    if (database := path / "agent_memories.db").exists():
        return [database]
    if memory_files.is_codex_folder(path):  # Its other files are what this one was made from.
        return [path / memory_files.INDEX]
    rules = rule_files_in(path)
    if (rules or may_have_none) and (path / ".git").exists() and not (path / ".obsidian").exists():
        return rules  # A repository's other Markdown is documentation, which an agent can read there.
    notes = [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in NOTES[:2]
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
        and file.is_file()
    ]
    if not (found := list(dict.fromkeys(notes + rules))):
        raise InvalidInputError(
            f"{path} is a folder with no agent_memories.db, rule files or Markdown notes."
        )
    return found


def _records(file: Path) -> Iterator[tuple[str, Located]]:
    try:
        with file.open("rb") as opened:
            content = opened.read(len(foreign.HEADER))
            content += b"" if content == foreign.HEADER else opened.read()
    except OSError as error:
        raise InvalidInputError(f"{file} cannot be read: {error.strerror}.") from None
    if content == foreign.HEADER:
        yield from (
            ("agent-memory-sdk", (f"row {n}", row)) for n, row in enumerate(foreign.sdk_rows(file), 1)
        )
        return
    text, suffix = decode(content, str(file)), file.suffix.lower()
    if text.startswith(MARKDOWN_MARK):
        raise InvalidInputError(f"{file} is an export for reading. Import takes the JSON Lines one.")
    if is_rule_file(file):
        suffix = ".md"
    if fenced := suffix not in NOTES and re.fullmatch(r"(?s)(\s*)```\w*(\n.*)```\s*", text):  # Out of a chat.
        text = fenced[1] + fenced[2]
    if "\0" in text:
        raise InvalidInputError(f"{file} is not text. Import takes {_FORMATS}.")
    if suffix in (".json", ".jsonl", ".ndjson") or (
        not is_rule_file(file) and re.match(r'\s*(?:\[\s*)?\{\s*"', text)
    ):
        yield from (("JSON", record) for record in json_records(text, str(file)))
    elif suffix in _TABLES or (suffix not in NOTES[:2] and tables.has_header(text)):
        yield from (("CSV", record) for record in tables.rows(text, str(file)))
    elif suffix in (*NOTES, ""):
        yield "Markdown", ("", text)
    else:
        raise InvalidInputError(f"{file} is not {_FORMATS}.")


def _reader(kind: str, value: Any) -> tuple[str, Reader]:
    keys = value.keys() if isinstance(value, dict) and kind == "JSON" else set()
    if (
        keys
        and (keys <= {"memory", "entry"} or value.get("format") == "wellkept")
        and not isinstance(value.get("memory"), str)
    ):
        return "Wellkept", native.read
    if keys & {"experience_id", "workspace_id"} or {"memory_id", "when_to_use"} <= keys:
        return "ReMe", from_reme
    if keys & {"observations", "entitytype", "relationtype"}:
        return "MCP memory server", objects.from_graph
    if {"memory", "user_id"} <= keys or {"memory", "hash"} <= keys:
        return "mem0", objects.from_mem0
    return "mcp-memory-service" if "content_hash" in keys else kind, objects.from_fields


def _lowered(value: Any) -> Any:
    return {key.strip().lower(): item for key, item in value.items()} if isinstance(value, dict) else value
