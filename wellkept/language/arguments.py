"""Reading a call's arguments and output: their leaves, and which of them belong to one case only."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from wellkept.language.chunks import shorten
from wellkept.language.placeholders import generalise

_ID_FIELD = re.compile(r"(?:^|[._])(?:ids?|uuid|number|ref|reference)$|[a-z]Ids?$")
_PERSON_FIELD = re.compile(
    r"(?i)(?:(?:first|last|full|user|sur|given|family)_?name|address\d?|street|phone)$"
)
_PROPER_NAME = re.compile(r"[A-ZÀ-Þ][a-zß-ÿ'-]+(?: [A-ZÀ-Þ][a-zß-ÿ'-]+){1,2}")
_INTRODUCTION = re.compile(
    r"(?:(?i:\bname(?: is|:)|\bI am|\bI['’]m|\bthis is|\bfriend|\buser|\bcustomer|\bpassenger|\bMrs?\."
    r"|\bMs\.|\bcolleague|\bco-?worker|\bmanager|\bemployee|\bwife|\bhusband|\bby|\bauthor=)[,\"']? ?)"
    rf"({_PROPER_NAME.pattern})"
    r"|(?i:\bname is|\bfriend) ([A-Z][a-z]+)"
)
_NUMBERED = re.compile(r"\b([a-z][a-z_-]{1,40}?)[_-](\d{3,})\b")
_CODE = re.compile(r"(?i:\b(?:id|number|code|reference)(?: is|:)? )([A-Z]{5,})\b")
_CARD = re.compile(r"(?i)(?<=ending in )\d{4}\b|(?<=ending with )\d{4}\b|\b\d{4}(?= card)")
_HOME = re.compile(r"(?:/home/|/Users/|[A-Z]:\\Users\\)[\w.-]+")
_OPENS_AS_JSON = re.compile(r"""\s*(?:\{\s*["}]|\[\s*(?:[-\d"\[\]{]|true|false|null|NaN|Infinity))""")
_WORD = re.compile(r"[\w'-]+")
_MOST_LEAVES = 2000
_DEEPEST = 32
_LARGEST_QUANTITY = 2**63


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def parsed(value: Any) -> Any:
    """Arguments and outputs often travel as JSON strings. One that could not be stored stays a string."""
    if isinstance(value, str):
        if not _OPENS_AS_JSON.match(value):
            return value
        try:
            return _storable(json.loads(value), _DEEPEST)
        except (ValueError, RecursionError):
            return value
    return _storable(value, math.inf)


def _storable(value: Any, depth: float) -> Any:
    """With infinities and NaN, which JSON lacks, as text. Raises a ValueError beyond that depth."""
    if depth < 0:
        raise ValueError("is nested too deeply")
    if isinstance(value, dict):
        return {_storable(key, depth): _storable(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_storable(item, depth - 1) for item in value]
    if isinstance(value, str) and depth != math.inf:
        value.encode()  # An escape in the JSON may have made half a character.
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def is_quantity(value: Any) -> bool:
    """Whether it is a number to reckon with. A larger one is an id or a key, and would overflow a float."""
    return type(value) in (int, float) and abs(value) < _LARGEST_QUANTITY


def without_home(text: str) -> str:
    """A home folder's path names its owner."""
    return _HOME.sub("~", text)


def is_prose(text: str) -> bool:
    """As against a command or a query."""
    return bool(re.match(r"(?:[A-Z][a-z']+|I|A) ", text)) and len(text.split(maxsplit=8)) > 8


def leaves(value: Any) -> dict[str, list[Any]]:
    """Scalars by their dotted path. The items of a list share one path."""

    def walk(item: Any, path: str) -> Iterator[tuple[str, Any]]:
        if isinstance(item, dict):
            for key, inner in item.items():
                # A key that is an id names an item, and not a field.
                yield from walk(inner, path if generalise(key) != key else f"{path}.{key[:60]}".lstrip("."))
        elif isinstance(item, list):
            for inner in item:
                yield from walk(inner, path)
        else:
            yield path or "input", item

    found = defaultdict(list)
    for _, (path, leaf) in zip(range(_MOST_LEAVES), walk(value, ""), strict=False):
        found[path].append(leaf)
    return dict(found)


class Generaliser:
    """The ids and names that some calls reveal, so that they can be left out of any text about them."""

    def __init__(self, values: Iterable[Any], said: str = "") -> None:
        self._private = dict.fromkeys(_CODE.findall(said) + _CARD.findall(said), "<id>")
        for full, first in _INTRODUCTION.findall(said):
            self._private |= dict.fromkeys((full or first).split(), "<name>")
        texts: set[str] = set()
        for value in values:
            for path, found in leaves(value).items():
                for text in (leaf for leaf in found if isinstance(leaf, str) and len(leaf) <= 100):
                    texts.add(text)
                    if _PERSON_FIELD.search(path) or (path.endswith("name") and _PROPER_NAME.fullmatch(text)):
                        self._private |= dict.fromkeys(text.split()[:4], "<name>")
                    elif (
                        _ID_FIELD.search(path) and len(text) >= 4 and not (text.isalpha() and text.islower())
                    ):
                        self._private[text] = "<id>"
        numbers = defaultdict(set)
        for prefix, number in _NUMBERED.findall(" ".join(texts)):
            numbers[prefix].add(number)
        # The start of gift_card_123 is a kind of thing. The start of ann_lee_123 is somebody.
        self._kinds = {prefix for prefix, seen in numbers.items() if len(seen) > 1 or prefix in texts}

    def text(self, text: str) -> str:
        text = without_home(text)
        text = _NUMBERED.sub(lambda m: f"{m[1]}_<n>" if m[1] in self._kinds else m[0], text)
        text = _WORD.sub(lambda m: self._private.get(m[0].removesuffix("'s"), m[0]), generalise(text))
        return re.sub(r"<name>(?: <name>)+", "<name>", text)

    def ids_in(self, text: str) -> list[str]:
        return [word for word in _WORD.findall(text) if self._private.get(word) == "<id>"]

    def value(self, path: str, value: Any) -> Any:
        """An argument as it may be shown, with its structure kept and one item for each list."""
        if isinstance(value, dict):
            return {self.text(key): self.value(key, inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.value(path, inner) for inner in value[:1]]
        if _PERSON_FIELD.search(path):
            return f"<{path.rpartition('.')[2]}>"
        if isinstance(value, str):
            return "<text>" if is_prose(value) else shorten(" ".join(self.text(value[:400]).split()), 100)
        return "<id>" if _ID_FIELD.search(path) and not isinstance(value, bool | None) else value

    def shown(self, path: str, value: Any) -> str | None:
        """As JSON, or None if nothing but a placeholder would be left."""
        general = self.value(path, value)
        return None if re.fullmatch(r"<\w+>", str(general)) else json.dumps(general, ensure_ascii=False)
