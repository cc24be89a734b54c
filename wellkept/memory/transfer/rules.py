"""A project's notes as Markdown that a team can commit, and that imports back."""

import re
import textwrap
from typing import TextIO

from pydantic import BaseModel, ValidationError

from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects.manage import existing
from wellkept.models.arguments import Name, Names, Paths, explain
from wellkept.models.enums import MemoryKind
from wellkept.models.errors import InvalidInputError
from wellkept.models.records import ACTIVE, Record

MARK = "<!-- Project notes. `wellkept import` reads this file. -->"
TITLE = "Notes on "
_EXTRAS = re.compile(r"\s*<!-- wellkept (\{[^\n]*\}) -->\Z")


class Extras(BaseModel):
    """What Markdown has no form for. It is written in a comment after the note."""

    about: Name | None = None
    pinned: bool = False
    files: Paths = []
    title: Name | None = None
    avoid: Names[Name] = []


def write_rules(space: Workspace, file: TextIO) -> int:
    if not space.project:
        raise InvalidInputError("project: no project was found here. Name the one whose notes are wanted.")
    name = existing(space, space.project.name)
    notes = space.store.find(space.own(kinds=[MemoryKind.PROJECT], projects=[name], states=ACTIVE))
    sections: dict[str, list[Record]] = {"": []}
    for note in sorted(notes, key=lambda note: note.created_at):
        sections.setdefault(note.fact.origin.heading if note.fact.origin else "", []).append(note)
    file.write(f"{MARK}\n\n# {TITLE}{name}\n")
    for heading, members in sections.items():
        file.write(f"\n## {' '.join(heading.split())}\n" if heading else "")
        file.write("\n" + "".join(map(_item, members)) if members else "")
    return len(notes)


def read_note(written: str, line: int) -> tuple[str, Extras]:
    if not (comment := _EXTRAS.search(written[-20_000:])):
        return written, Extras()
    try:
        extras = Extras.model_validate_json(comment[1])
    except ValidationError as error:
        raise InvalidInputError(f"line {line}: in the comment, {explain(error)}") from None
    return written.removesuffix(comment[0]).removeprefix(_subject(extras.about)).strip(), extras


def _item(note: Record) -> str:
    extras = Extras(about=note.fact.about, pinned=note.pinned, files=list(note.fact.files))
    extras.title, extras.avoid = note.title or None, note.fact.avoid
    text = _subject(extras.about) + note.body
    if (comment := extras.model_dump_json(exclude_defaults=True)) != "{}":
        escaped = comment.replace(">", r"\u003e")  # It could end the comment.
        text += ("\n" if "\n" in text else " ") + f"<!-- wellkept {escaped} -->"
    return f"- {textwrap.indent(text, '  ').lstrip()}\n"


def _subject(about: str | None) -> str:
    return f"**{about}:** " if about else ""
