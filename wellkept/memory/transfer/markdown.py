"""Cutting Markdown into notes: each paragraph or list item is one, with the code block that follows it."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

_FRONT_MATTER = re.compile(
    r"\A\s*---[ \t]*\n((?:[^\s:][^\n:]*:.*\n(?:(?:[ \t-].*)?\n)*?)+?)---[ \t]*(?:\n|\Z)"
)
_BULLET = re.compile(r"\A\s*(?:[-*+•]|\d+[.)])(?:[ \t]+|\Z)")
_COMMENT = re.compile(r"\A<!--.*?-->", re.S)
_BLOCKS = ("paragraph_open", "blockquote_open", "html_block", "fence", "code_block")
# What editors and web pages leave in place of a space, or of nothing.
_ODD_SPACES = str.maketrans({"\xa0": " ", "\u202f": " ", "\u2007": " ", "\u200b": None, "\ufeff": None})


class Note(NamedTuple):
    line: int
    text: str


class Section(NamedTuple):
    headings: list[str]  # Those above it, the outermost first.
    notes: list[Note]
    text: str  # All of it.


def read_markdown(text: str) -> tuple[dict[str, Any], list[Section]]:
    """The front matter's fields, and the sections that hold any text."""
    fields, text = split_front_matter(text)
    lines = text.split("\n")
    sections = []
    for headings, spans in _sections(text, lines):
        notes = [Note(start + 1, _note(lines[start:end])) for start, end in spans]
        if notes := [note for note in notes if note.text]:
            sections.append(Section(headings, notes, "\n".join(lines[spans[0][0] : spans[-1][1]]).strip()))
    return fields, sections


def split_front_matter(text: str, *, strict: bool = False) -> tuple[dict[str, Any], str]:
    """Blank lines take its place, so that the others keep their numbers.

    If it is `strict`, front matter that is broken raises a ValueError.
    """
    text = text.translate(_ODD_SPACES)
    if not (front := _FRONT_MATTER.match(text)):
        if strict and re.match(r"\s*---[ \t]*\n\w+:", text):
            raise ValueError("the front matter has no end")
        return {}, text
    return _fields(front[1], strict), "\n" * front[0].count("\n") + text[front.end() :]


def _fields(front_matter: str, strict: bool) -> dict[str, Any]:
    import yaml

    try:
        fields = yaml.load(front_matter, yaml.BaseLoader)  # Which makes only texts, lists and mappings.
    except (yaml.YAMLError, RecursionError):  # Cursor writes `globs: *.ts`, which is no YAML.
        if strict:
            raise ValueError("the front matter is no YAML") from None
        fields = dict(line.partition(":")[::2] for line in front_matter.splitlines() if ":" in line)
    named = fields.items() if isinstance(fields, dict) else ()
    return {
        str(name).strip(): value.strip() if isinstance(value, str) else value
        for name, value in named
        if value
    }


def _note(lines: list[str]) -> str:
    first, *rest = [line.rstrip() for line in lines]
    if bullet := _BULLET.match(first):  # What follows is indented to line up with its text.
        first, margin = first[bullet.end() :], re.compile(rf"^ {{1,{bullet.end()}}}")
        rest = [margin.sub("", line) for line in rest]
    return _COMMENT.sub("", textwrap.dedent("\n".join([first, *rest])).strip()).strip()


def _sections(text: str, lines: list[str]) -> Iterator[tuple[list[str], list[list[int]]]]:
    """The headings above each section, and the lines of each of its notes."""
    from markdown_it import MarkdownIt  # Here, so that a start does not pay for it.

    tokens = MarkdownIt("commonmark").disable("inline").parse(text)
    headings: dict[str, str] = {}
    spans: list[list[int]] = []
    introduced = False  # By a line that ends in a colon, which says nothing without what follows.
    for at, token in enumerate(tokens):
        if token.type == "heading_open" and not token.level:
            yield list(filter(None, headings.values())), spans
            headings = {tag: title for tag, title in headings.items() if tag < token.tag}
            headings[token.tag], spans, introduced = tokens[at + 1].content.strip(), [], False
        elif token.map and (token.type, token.level) in (
            ("list_item_open", 1),
            *((kind, 0) for kind in _BLOCKS),
        ):
            if spans and (introduced or token.type in ("fence", "code_block")):
                spans[-1][1] = token.map[1]
            else:
                spans.append(list(token.map))
            if token.type != "list_item_open":
                introduced = lines[token.map[1] - 1].rstrip(" *_").endswith(":")
        elif token.type.endswith("list_close") and not token.level:
            introduced = False
    yield list(filter(None, headings.values())), spans
