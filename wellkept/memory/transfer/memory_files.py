"""The notes that clients keep by themselves. Each is taken whole, with its title, into its own project.

Claude Code has a file for each, in projects/FOLDER/memory. Codex has them all in memories/MEMORY.md.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from wellkept.language.chunks import shorten
from wellkept.language.credentials import Masker
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.records import new_fact
from wellkept.memory.projects.registry import is_path, locate
from wellkept.memory.projects.rule_files import LABEL
from wellkept.memory.transcripts import cursor, sources
from wellkept.memory.transcripts.remotes import folder_and_remotes
from wellkept.memory.transfer.documents import Document, in_its_project
from wellkept.memory.transfer.markdown import read_markdown, split_front_matter
from wellkept.models import clock, limits
from wellkept.models.details import Origin
from wellkept.models.enums import MemoryKind
from wellkept.models.errors import InvalidInputError
from wellkept.models.links import Relation
from wellkept.models.projects import CurrentProject

INDEX = "MEMORY.md"
_DASHED_PATH = re.compile(r"(?:-|[A-Za-z]--)[A-Za-z0-9-]*")
_TYPES = ("user", "project", "feedback", "reference")
_POINTS_TO_A_FILE = re.compile(r"\[[^\n]*\]\([^\s()]+\.md\)")
_HEADING = re.compile(r"\A#+ +(.+)\n+")
_GROUP = re.compile(r"^# Task Group: *(.*)", re.MULTILINE)
_FOLDER = re.compile(r"^applies_to: *cwd=`?(.+?)`?(?:[;,]| and cwd=|$).*\n?", re.MULTILINE)
_TASK = re.compile(r"^## Task \d.*\n(?:(?!## ).*\n?)*", re.MULTILINE)  # It lists other files, and keywords.
Note = tuple[int, str, str]  # Its line, its title and its text.


def read(space: Workspace, path: Path, text: str, masker: Masker) -> list[Document] | None:
    """None if it is no such file."""
    path = path.parent.resolve() / path.name
    if _GROUP.match(text.lstrip()) or (path.name == INDEX and is_codex_folder(path.parent)):
        return _of_codex(space, path, text, masker)
    fields, body = split_front_matter(text)
    kept, type_ = _kept_in(path), _type_of(fields)
    if not (kept or type_):  # A copy that was saved elsewhere still has its front matter.
        return None
    notes = list(_sections(text) if path.name == INDEX else _whole(path, fields, body))
    if kept and not space.named_project:
        space = replace(space, project=_project_of(space, kept))
    else:
        space = in_its_project(space, path)
    if type_ == "user":
        return [_document(space, path.as_posix(), notes, masker, MemoryKind.PERSONAL)]
    return [_document(space, path.name if space.project else path.as_posix(), notes, masker)]


def is_codex_folder(folder: Path) -> bool:
    return (folder / INDEX).is_file() and (folder / "rollout_summaries").is_dir()


def _type_of(fields: dict[str, Any]) -> str | None:
    given = fields["metadata"] if isinstance(fields.get("metadata"), dict) else fields
    return given["type"] if {"name", "description"} <= fields.keys() and given.get("type") in _TYPES else None


def _whole(path: Path, fields: dict[str, Any], body: str) -> Iterator[Note]:
    line, body = body.count("\n", 0, len(body) - len(body.lstrip())) + 1, body.strip()
    heading = _HEADING.match(body)
    name, description = str(fields.get("name") or ""), str(fields.get("description") or "")
    # The name is often only that of the file.
    title = name if " " in name else description or (heading[1] if heading else name or path.stem)
    if text := body[heading.end() :] if heading else body or description:
        yield line, title, text


def _sections(text: str) -> Iterator[Note]:
    """The index lists the other files, and may hold notes of its own."""
    for section in read_markdown(text)[1]:
        if own := [note for note in section.notes if not _POINTS_TO_A_FILE.match(note.text)]:
            whole = section.text if own == section.notes and own[1:] else "\n".join(note.text for note in own)
            yield own[0].line, " ".join(section.headings[-1:]), whole


def _of_codex(space: Workspace, path: Path, text: str, masker: Masker) -> list[Document]:
    """A group that names no folder is left out, since it would be shown in every project."""
    groups, by_project = list(_GROUP.finditer(text)), dict[str, tuple[CurrentProject, list[Note]]]()
    for group, end in zip(groups, [*(one.start() for one in groups[1:]), len(text)], strict=False):
        body = text[group.end() : end]
        folder = named[1].strip().removeprefix("\\\\?\\") if (named := _FOLDER.search(body)) else ""
        if is_path(folder) and (project := locate(space, folder, named=True)):
            said = _TASK.sub("", _FOLDER.sub("", body)).strip().removeprefix("scope:").strip()
            note = (text.count("\n", 0, group.start()) + 1, group[1], said or group[1])
            by_project.setdefault(project.place.keys[0], (project, []))[1].append(note)
    name = f"memories/{path.name}"
    return [_document(replace(space, project=one), name, notes, masker) for one, notes in by_project.values()]


def _document(
    space: Workspace, name: str, notes: list[Note], masker: Masker, kind: MemoryKind = MemoryKind.PROJECT
) -> Document:
    document = Document(space, f"{LABEL}{name}", [], holds_project_notes=kind is MemoryKind.PROJECT)
    now = clock.in_zone(space.present(), space.engine.zone)
    for line, title, text in notes:
        if len(text) > limits.TEXT:
            raise InvalidInputError(f"line {line}: a note must have at most {limits.TEXT} characters")
        record = new_fact(space, masker.text(text), now, kind)
        record.title = shorten(" ".join(masker.text(title).split()), limits.NAME)
        record.fact.origin = Origin(file=name, line=line)
        record.link(Relation.IMPORTED_FROM, document.label)
        document.records.append(record)
    return document


def _kept_in(path: Path) -> Path | None:
    """Claude Code's folder for one project, whose name is that project's path with dashes."""
    above = (folder.parent for folder in path.parents if folder.name == "memory")
    return next(
        (one for one in above if one.parent.name == "projects" and _DASHED_PATH.fullmatch(one.name)), None
    )


def _project_of(space: Workspace, kept: Path) -> CurrentProject | None:
    """The transcripts there spell the path out. If nothing does, the dashed path serves as a name."""
    for source in filter(None, map(sources.recognise, sorted(kept.glob("*.jsonl")))):
        folder, remotes = folder_and_remotes(source)
        if folder and re.sub("[^A-Za-z0-9]", "-", str(folder))[:200] == kept.name[:200]:
            return locate(space, str(folder), named=True, remotes=remotes)
    slug = re.sub("-+", "-", kept.name).strip("-")
    return locate(space, str(cursor.undashed(slug, kept.anchor) or slug[-limits.NAME :]), named=True)
