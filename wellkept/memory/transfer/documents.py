"""A Markdown file as records: rules as project notes, and anything else as facts and answers."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from wellkept.language.credentials import Masker
from wellkept.memory.core.editing import set_title
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.records import new_fact
from wellkept.memory.facts.subjects import set_subject
from wellkept.memory.projects.avoided import set_avoid
from wellkept.memory.projects.files import marked_again
from wellkept.memory.projects.registry import locate
from wellkept.memory.projects.rule_files import LABEL, folder_of_rules, is_at_the_top, is_rule_file, loaded_by
from wellkept.memory.transfer import rules
from wellkept.memory.transfer.markdown import Section, read_markdown
from wellkept.memory.transfer.objects import field_name, record_from_fields
from wellkept.models import clock, limits
from wellkept.models.arguments import as_names, check_size
from wellkept.models.details import Origin
from wellkept.models.enums import FACT_KINDS, MemoryKind
from wellkept.models.errors import InvalidInputError
from wellkept.models.folders import in_a_repository
from wellkept.models.links import Relation
from wellkept.models.records import ACTIVE, Record

_INCLUDES_A_FILE = re.compile(r"@\S+")
_LONGEST_HEADING = 120


@dataclass
class Document:
    space: Workspace  # In the project that its notes belong to, if they belong to one.
    label: str  # What its records are linked to.
    records: list[Record]
    holds_project_notes: bool


def read_document(
    space: Workspace,
    path: Path,
    text: str,
    masker: Masker,
    *,
    in_a_folder: bool,
    importer: Path | None = None,
) -> Document:
    """In a folder of notes, a file's name is its title.

    `importer` is the rule file that pulls this one in.
    """
    path, readers = path.parent.resolve() / path.name, None
    fields, sections = read_markdown(text)
    check_size(fields)
    if importer or is_rule_file(path) or text.lstrip().startswith(rules.MARK) or space.named_project:
        ruling = importer.parent.resolve() / importer.name if importer else path
        space = in_its_project(space, ruling)
        name, place = _name_in_project(space, path), _name_in_project(space, ruling)
        readers = loaded_by(ruling, fields) if is_at_the_top(place) else []
        if importer:  # Of the clients that read a rule file, only these follow an import.
            readers = [one for one in readers if one in ("claude-code", "gemini")] + loaded_by(
                path, fields
            ) * is_at_the_top(name)
        located = list(_project_notes(space, place, fields, sections, masker))
        document = Document(space, f"{LABEL}{name}", [], holds_project_notes=True)
    else:
        title = fields.get("title") or (path.stem if in_a_folder else "")
        located, name = list(_facts_and_answers(space, str(title), fields, sections, masker)), path.as_posix()
        document = Document(replace(space, project=None), f"{LABEL}{name}", [], holds_project_notes=False)
    for record, line, headings in located:
        if record.kind in FACT_KINDS:
            heading = masker.text(" > ".join(dict.fromkeys(headings)))[-_LONGEST_HEADING:]
            record.fact.origin = Origin(file=name, line=line, heading=heading, loaded_by=readers)
        record.link(Relation.IMPORTED_FROM, document.label)
        document.records.append(record)
    return document


def of_files_that_are_gone(space: Workspace, folder: Path) -> list[Document]:
    """An empty one for each rule file that the repository had, so that its notes are archived."""
    space = in_its_project(space, folder.resolve() / "AGENTS.md")
    if not (space.project and (root := space.project.root) == folder.resolve()):
        return []
    linked = space.own(linked_to=(Relation.IMPORTED_FROM, None), projects=[space.project.name], states=ACTIVE)
    names = {
        origin.file
        for note in space.store.find(linked)
        if note.kind is MemoryKind.PROJECT and (origin := note.fact.origin)
        if is_rule_file(Path(origin.file)) or origin.loaded_by
    }
    gone = sorted(name for name in names if not os.path.lexists(root / name))
    return [Document(space, f"{LABEL}{name}", [], holds_project_notes=True) for name in gone]


def _name_in_project(space: Workspace, path: Path) -> str:
    root = space.project.root if space.project else None
    name = path.relative_to(root).as_posix() if root and path.is_relative_to(root) else path.name
    return name if space.project else path.as_posix()


def in_its_project(space: Workspace, path: Path) -> Workspace:
    """The project that the caller named, or else the one that the file is in."""
    if space.named_project:
        return space
    folder = folder_of_rules(path)
    if space.project and not in_a_repository(folder) and not is_rule_file(path):  # An export, saved anywhere.
        return space
    return replace(space, project=locate(space, str(folder), named=True))


def _project_notes(
    space: Workspace, name: str, fields: dict[str, Any], sections: list[Section], masker: Masker
) -> Iterator[tuple[Record, int, list[str]]]:
    # A heading over the whole file only names the project.
    titles = {section.headings[0] for section in sections if section.headings}
    skipped = (
        1
        if len(titles) == 1 and all(section.headings for section in sections) and _has_a_title(sections)
        else 0
    )
    applies_to = (
        fields.get("globs")
        or fields.get("applyTo")
        or fields.get("paths")
        or folder_of_rules(Path(name)).as_posix()
    )
    applies_to = ", ".join(map(str, applies_to)) if isinstance(applies_to, list) else str(applies_to)
    scope = [] if applies_to.strip('*/."') == "" or Path(name).is_absolute() else [f"In {applies_to}"]
    now, root = clock.in_zone(space.present(), space.engine.zone), space.project and space.project.root
    for section in sections:
        for line, written in section.notes:
            text, extras = rules.read_note(written, line)
            if _INCLUDES_A_FILE.fullmatch(text) or not text:
                continue
            if len(text) > limits.TEXT:
                raise InvalidInputError(f"line {line}: a note must have at most {limits.TEXT} characters")
            record = new_fact(space, masker.text(text), now, MemoryKind.PROJECT, pinned=extras.pinned)
            set_subject(record, extras.about and masker.text(extras.about))
            set_title(record, masker.text(extras.title or ""))
            set_avoid(record, [masker.text(one) for one in extras.avoid])
            files = dict.fromkeys(extras.files)
            record.fact.files = {**files, **marked_again(root, files)} if root else files
            yield record, line, scope + section.headings[skipped:][-2:]


def _has_a_title(sections: list[Section]) -> bool:
    return any(len(section.headings) > 1 for section in sections) or sections[0].headings[0].startswith(
        rules.TITLE
    )


def _facts_and_answers(
    space: Workspace, title: str, fields: dict[str, Any], sections: list[Section], masker: Masker
) -> Iterator[tuple[Record, int, list[str]]]:
    shared, own_tags = _shared_fields(fields)
    asked = Counter(section.headings[-1] for section in sections if section.headings)
    for headings, notes, text in sections:
        labels = [heading[: limits.NAME] for heading in [title, *headings] if heading and not _asks(heading)]
        given = shared | {"tags": [*labels, *own_tags][: limits.TAGS]}
        if headings and _asks(headings[-1]):
            # One question under two headings is two questions.
            question = ": ".join(headings if asked[headings[-1]] > 1 else headings[-1:])
            items = [(notes[0].line, {"query": question, "response": text})]
        else:
            items = [(note.line, {"content": note.text}) for note in notes]
        for line, item in items:
            yield record_from_fields(space, given | item, masker), line, labels[-2:]
    if not sections and shared["metadata"]:  # Front matter and nothing else.
        text = "; ".join(f"{name}: {value}" for name, value in shared["metadata"].items())
        yield record_from_fields(space, shared | {"content": text, "tags": own_tags}, masker), 1, [title]


def _shared_fields(front_matter: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """What the front matter says of every note: its date and its other fields, and then its tags."""
    shared: dict[str, Any] = {"metadata": dict(front_matter)}
    tags = []
    for name, value in front_matter.items():
        with suppress(ValueError):  # Then it stays among the other fields.
            if field_name(name) == "tags" and isinstance(listed := as_names(value), list):
                tags = [str(tag).strip().lstrip("#")[: limits.NAME] for tag in listed if str(tag).strip("# ")]
                del shared["metadata"][name]
            elif field_name(name) == "created_at":
                shared["created_at"] = clock.parse_time(value)
    return shared, tags[: limits.TAGS]


def _asks(heading: str) -> bool:
    return heading.rstrip("*_ ").endswith(("?", "？"))
