"""Changing one member of a JSON file with comments, and leaving every other character as it is.

Comments and trailing commas are blanked out, so that the standard parser reads the rest at the same offsets.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/", re.S)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")
_GAP = re.compile(r"[\s,:]*")

Path = Sequence[str | int]  # The names of objects' members, and the positions of lists' items.


class _Member(NamedTuple):
    name: str | int
    start: int
    value_start: int
    end: int


def parse(text: str) -> Any:
    """Raises a ValueError."""
    return json.loads(_blank(_TRAILING_COMMA, _blank(_COMMENT, text)))


def is_empty(text: str) -> bool:
    return not _blank(_COMMENT, text).strip()


def get(text: str, path: Path, kind: type) -> Any:
    """The list or the object at that path, or an empty one. Raises a ValueError."""
    value = parse(text)
    for name in path:
        try:
            value = value[name]
        except (LookupError, TypeError):
            return kind()
    if not isinstance(value, kind):
        where = ".".join(map(str, path)) or "it"
        raise ValueError(f"{where} is not {'a list' if kind is list else 'an object'}")
    return value


def put(text: str, path: Path, value: Any) -> str:
    """Set the member at that path, or remove it if `value` is None. Raises a ValueError.

    The position after a list's last item appends to it.
    """
    parse(text)
    bare = _blank(_COMMENT, text)
    return _put(text, bare, _skip(bare, 0), path, value)


def _put(text: str, bare: str, opening: int, path: Path, value: Any) -> str:
    if bare[opening] != ("{" if isinstance(path[0], str) else "["):
        raise ValueError(f"what should hold {path[0]!r} is not an object")
    members, closing = _members(_blank(_TRAILING_COMMA, bare), opening)
    found = next((member for member in reversed(members) if member.name == path[0]), None)
    if found and len(path) > 1:
        return _put(text, bare, found.value_start, path[1:], value)
    if value is None:
        return _remove(text, bare, found, members) if found else text
    for name in reversed(path[1:]):
        value = {name: value}
    unit = usual[1] if (usual := re.search(r'\n([ \t]+)"', bare)) else "  "
    outer = _indent_at(bare, opening)
    indent = _indent_at(bare, found.start) if found else outer + unit
    written = json.dumps(value, indent=unit, ensure_ascii=False).replace("\n", f"\n{indent}")
    if found:
        return text[: found.value_start] + written + text[found.end :]
    last = members[-1].end if members else opening + 1
    comma = "," if members and "," not in bare[last:closing] else ""
    end = len(text[:closing].rstrip())  # After any comment.
    tail = text[end:closing] if "\n" in text[end:closing] else f"\n{outer}"
    label = f"{json.dumps(path[0])}: " if isinstance(path[0], str) else ""
    added = f"\n{indent}{label}{written}"
    return text[:last] + comma + text[last:end] + added + tail + text[closing:]


def _remove(text: str, bare: str, member: _Member, members: list[_Member]) -> str:
    start = len(text[: member.start].rstrip(" \t").removesuffix("\n"))
    if not re.match(r"[ \t]*,?[ \t]*\n", text[member.end :]):  # What follows must not land in a comment.
        start = member.start
    comma = bare.find(",", member.end, _skip(bare, member.end))
    if comma >= 0:
        return text[:start] + text[member.end : comma] + text[comma + 1 :]
    text = text[:start] + text[member.end :]
    comma = bare.find(",", members[-2].end) if len(members) > 1 else -1
    return text if comma < 0 else text[:comma] + text[comma + 1 :]


def _members(bare: str, opening: int) -> tuple[list[_Member], int]:
    decode, at = json.JSONDecoder().raw_decode, _skip(bare, opening + 1)
    members: list[_Member] = []
    while bare[at] not in "}]":
        name, after = decode(bare, at) if bare[opening] == "{" else (len(members), at)
        members.append(_Member(name, at, value := _skip(bare, after), decode(bare, value)[1]))
        at = _skip(bare, members[-1].end)
    return members, at


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)


def _skip(bare: str, at: int) -> int:
    return gap.end() if (gap := _GAP.match(bare, at)) else at


def _indent_at(bare: str, at: int) -> str:
    line = bare[bare.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]
