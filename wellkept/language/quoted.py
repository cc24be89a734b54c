"""The parts of a message that its form shows are not the writer speaking."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

# A shorter quotation is a name or a term, as in: call me "Teo".
_MIN_QUOTATION_WORDS = 4
# Some clients wrap what the user typed in a tag of its own, so only the tag is theirs.
_WRAPPERS = frozenset({"user_query", "user_message", "userrequest"})

_FENCE = re.compile(r'(`{3,}+|"{3}|(?<![^\n])~{3,}+).*?(?:\1|\Z)', re.DOTALL)
_QUOTED_LINE = re.compile(r"^[ \t]*>.*", re.MULTILINE)
_TAG = re.compile(r"<(?P<closes>/)?(?P<name>[A-Za-z][\w:-]*+)(?:\s[^<>]*)?>")
_QUOTATION = re.compile(
    r"""(?<!\w)"(?=\S)[^"]*+" | “[^“”]*+” | „[^„“”]*+[“”] | «[^«»]*+»
    | (?<!\S)['‘](?=[^\W\d])(?:[^'‘’\n]|(?<=\w)['’](?=\w))*+['’]""",
    re.VERBOSE,
)


class Quoted(NamedTuple):
    start: int
    end: int
    inline: bool  # A quotation is part of the sentence around it. Fences, tags and > lines are not.


def quoted(text: str) -> list[Quoted]:
    """Fences, > lines, tagged text and long quotations, in order and without overlaps."""
    blocks = [match.span() for pattern in (_FENCE, _QUOTED_LINE) for match in pattern.finditer(text)]
    found: list[Quoted] = []
    position = 0
    for start, end in sorted([*blocks, *_tagged(text)]):
        if start < position:
            position = max(position, end)
            found[-1] = found[-1]._replace(end=position)
        else:
            found += [*_quotations(text, position, start), Quoted(start, end, inline=False)]
            position = end
    return [*found, *_quotations(text, position, len(text))]


def _tagged(text: str) -> Iterator[tuple[int, int]]:
    tags = list(_TAG.finditer(text))
    closing_ends = defaultdict(list)
    for tag in tags:
        if tag["closes"]:
            closing_ends[tag["name"].lower()].append(tag.end())
    for tag in tags:
        name = tag["name"].lower()
        ends = closing_ends[name]
        if name in _WRAPPERS:
            yield tag.span()
        elif tag["closes"] or tag[0].endswith("/>"):
            continue
        elif (following := bisect_left(ends, tag.end())) < len(ends):
            yield tag.start(), ends[following]
        elif name == "private" or _opens_client_block(text, tag):
            yield tag.start(), len(text)


def _opens_client_block(text: str, tag: re.Match[str]) -> bool:
    """A client's block may be cut short before its closing tag. "Use <button> here" opens none."""
    starts_line = tag.start() == 0 or text[tag.start() - 1] == "\n"
    return starts_line and ("_" in tag["name"] or "-" in tag["name"])


def _quotations(text: str, start: int, end: int) -> Iterator[Quoted]:
    for match in _QUOTATION.finditer(text, start, end):
        if len(match[0].split()) >= _MIN_QUOTATION_WORDS:
            yield Quoted(*match.span(), inline=True)
