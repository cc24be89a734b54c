"""Markdown as notes: each paragraph or list item is one, and a question as a heading has its answer."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from wellkept.models import limits

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?:[\w-]+:.*\n(?:[ \t-].*\n)*?)+---[ \t]*\n")
_BULLET = re.compile(r"\A\s*(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
_COMMENT = re.compile(r"\A<!--.*?-->", re.S)
_BLOCKS = ("paragraph_open", "blockquote_open", "html_block", "fence", "code_block")


def split(text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    text = _FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), text)
    lines = text.split("\n")
    sections = list(_sections(text, lines))
    asked = Counter(headings[-1] for headings, _ in sections if headings)
    for headings, spans in sections:
        tags = [heading[: limits.NAME] for heading in headings if not heading.endswith("?")]
        pieces = ["\n".join(line.rstrip() for line in lines[start:end]).strip() for start, end in spans]
        if spans and headings and headings[-1].endswith("?"):
            # One question under two headings is two questions.
            question = ": ".join(headings if asked[headings[-1]] > 1 else headings[-1:])
            answer = "\n".join(lines[spans[0][0] : spans[-1][1]]).strip()
            yield f"line {spans[0][0] + 1}", {"query": question, "response": answer, "tags": tags}
            continue
        for (start, _), piece in zip(spans, pieces, strict=True):
            if content := _BULLET.sub("", _COMMENT.sub("", piece)).strip():
                yield f"line {start + 1}", {"content": content, "tags": tags}


def _sections(text: str, lines: list[str]) -> Iterator[tuple[list[str], list[list[int]]]]:
    """The headings above each section, and the lines of each of its notes."""
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("commonmark").disable("inline").parse(text)
    headings: dict[str, str] = {}
    spans: list[list[int]] = []
    introduced = False  # By a line that ends in a colon, which says nothing without what follows.
    for at, token in enumerate(tokens):
        if token.type == "heading_open" and not token.level:
            yield list(filter(None, headings.values())), spans
            headings = {tag: title for tag, title in headings.items() if tag < token.tag}
            headings[token.tag], spans, introduced = tokens[at + 1].content.strip(), [], False
        elif (
            token.map
            and token.level == (1 if token.type == "list_item_open" else 0)
            and token.type in (*_BLOCKS, "list_item_open")
        ):
            if spans and (introduced or token.type in ("fence", "code_block")):
                spans[-1][1] = token.map[1]
            else:
                spans.append(list(token.map))
            if token.type != "list_item_open":
                introduced = lines[token.map[1] - 1].rstrip().endswith(":")
        elif token.type.endswith("list_close") and not token.level:
            introduced = False
    yield list(filter(None, headings.values())), spans
