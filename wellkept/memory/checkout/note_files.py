"""A shared note as a Markdown file."""

import difflib
import functools
import re
from pathlib import Path
from typing import Any, NamedTuple

from wellkept.files import decode
from wellkept.language.chunks import shorten
from wellkept.language.credentials import Masker
from wellkept.memory.projects.avoided import rule
from wellkept.memory.recall.budget import SHARED
from wellkept.memory.transfer.markdown import split_front_matter
from wellkept.models import limits
from wellkept.models.errors import InvalidInputError
from wellkept.models.records import Record, fingerprint, short_id
from wellkept.repository import versions
from wellkept.repository.shared_notes import FOLDER, files_in, path_of

_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
_TITLE = re.compile(r"\A# +(.+)(?:\n+|\Z)")
_KEYS = ("title", "pinned", "avoid", "replaces")
_LARGEST = 100_000  # Bytes.


class NoteFile(NamedTuple):
    title: str
    text: str
    pinned: bool = False
    avoid: tuple[str, ...] = ()
    replaces: tuple[str, ...] = ()  # Other files, by their names. Only one that was written by hand has this.

    @classmethod
    def of(cls, note: Record) -> "NoteFile":
        return cls(note.title, note.body.strip(), note.pinned, tuple(note.fact.avoid))

    @property
    def digest(self) -> str:
        return fingerprint(ascii(self[:4]))

    def written(self) -> str:
        """It has no date and no counter, so two branches conflict only where they change the same words."""
        import yaml

        fields: dict[str, object] = {
            "pinned": self.pinned,
            "avoid": list(self.avoid),
            "replaces": list(self.replaces),
        }
        given = {name: value for name, value in fields.items() if value}
        front = f"---\n{yaml.safe_dump(given, allow_unicode=True, sort_keys=False)}---\n\n" if given else ""
        return front + (f"# {self.title}\n\n" if self.title else "") + f"{self.text}\n"


def name_for(note: Record) -> str:
    words = re.findall(r"[a-z0-9]+", (note.title or note.body[:200]).lower())[:8]
    return "-".join([*words, re.sub(r"\W", "", short_id(note.id))[:8]])[-100:] + ".md"


def text_of(root: Path, name: str) -> str:
    """Raises an InvalidInputError that names the file."""
    place = f"{FOLDER}/{name}"
    try:
        if not (path := path_of(root, name)).is_file() or path.stat().st_size > _LARGEST:
            raise InvalidInputError(f"{place}: a shared note is a file of at most {_LARGEST:,} bytes.")
        text = decode(path.read_bytes(), place)
    except OSError as error:
        raise InvalidInputError(f"{place} cannot be read: {error.strerror}.") from None
    if marker := _CONFLICT.search(text):
        line = text.count("\n", 0, marker.start()) + 1
        raise InvalidInputError(f"{place}:{line}: it has a conflict marker.")
    if "\0" in text:
        raise InvalidInputError(f"{place}: it is not text.")
    return text


def read_all(root: Path, *, masking: bool) -> tuple[dict[str, NoteFile], dict[str, str]]:
    """The files that no other replaces, and what is wrong with each that is broken. Both by their names."""
    files, broken = dict[str, NoteFile](), dict[str, str]()
    for path in files_in(root):
        try:
            files[path.name] = read(root, path.name, masking=masking)
        except InvalidInputError as error:
            broken[path.name] = str(error)
    replaced = {
        Path(old).stem
        for name, file in files.items()
        for old in file.replaces
        if Path(old).stem != Path(name).stem
    }
    return {name: file for name, file in files.items() if Path(name).stem not in replaced}, broken


def rules_in(root: Path) -> list[dict[str, Any]]:
    files, _ = read_all(root, masking=True)
    return [rule(file.avoid, file.text, SHARED, name) for name, file in files.items()]


def read(root: Path, name: str, *, masking: bool = False) -> NoteFile:
    return _read(root, name, masking, versions(root / FOLDER / name))


@functools.lru_cache(maxsize=2048)
def _read(root: Path, name: str, masking: bool, _version: object) -> NoteFile:
    text = Masker(masking).text(text_of(root, name))
    try:
        given, body = split_front_matter(text, strict=True)
    except ValueError:
        raise InvalidInputError(
            f"{FOLDER}/{name}: its front matter is not valid YAML between two lines of ---."
        ) from None
    fields, body = {key.lower(): value for key, value in given.items()}, body.strip()
    for key in fields.keys() - _KEYS:  # Other tools' keys do no harm, but a slip would switch a rule off.
        if meant := difflib.get_close_matches(key, _KEYS, 1, 0.8):
            raise InvalidInputError(f"{FOLDER}/{name}: `{key}` is not known. Write `{meant[0]}`.")
    title = str(fields.get("title") or "")
    if not title and (heading := _TITLE.match(body)):
        title, body = heading[1], body[heading.end() :] or heading[1]
    if not body:
        raise InvalidInputError(f"{FOLDER}/{name}: it has no text.")
    avoid, replaces = (_texts(name, key, fields.get(key, [])) for key in ("avoid", "replaces"))
    is_pinned = str(fields.get("pinned")).lower() in ("true", "yes")
    return NoteFile(shorten(" ".join(title.split()), limits.NAME), body, is_pinned, avoid, replaces)


def _texts(name: str, key: str, value: object) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise InvalidInputError(f"{FOLDER}/{name}: `{key}` must be a text, or a list of them.")
    return tuple(dict.fromkeys(filter(None, (" ".join(item.split()) for item in items))))
