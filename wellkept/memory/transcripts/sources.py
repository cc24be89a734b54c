"""Telling which files are transcripts or exports of conversations, and streaming them."""

import json
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

import ijson
import zstandard

from wellkept.files import decode
from wellkept.memory.transcripts import claude_code, codex, copilot, cursor, exports, gemini_cli
from wellkept.memory.transcripts.events import LineReader
from wellkept.models.errors import InvalidInputError
from wellkept.store.sqlite import foreign

_CLIENTS = {
    "Claude Code": claude_code,
    "Codex": codex,
    "Gemini CLI": gemini_cli,
    "Copilot CLI": copilot,
    "Cursor": cursor,
}
_CLIENTS_NAMES = {"VS Code": "vscode"}  # Those that `install` does not spell as the format is.
OPENCODE = "OpenCode"
_LONGEST_LINE = 16_000_000  # Bytes. A longer one holds an image or a file.
_LOOKED_AT = 50  # Lines.
_LARGEST_DECODED = 64_000_000  # Bytes. A larger export is streamed as it was downloaded.


class Source(NamedTuple):
    path: Path
    format: str
    read_line: LineReader | None = None  # None if it holds many conversations, as an export does.

    @property
    def client(self) -> str:
        return _CLIENTS_NAMES.get(self.format) or self.format.lower().replace(" ", "-")

    @property
    def names_its_folder(self) -> bool:
        return self.read_line in (claude_code.read, codex.read)

    def folder(self) -> str:
        """Where it was held, for a format whose lines may not say."""
        found = {
            cursor.read: cursor.folder_of,
            gemini_cli.read: gemini_cli.folder_of,
            copilot.read: copilot.folder_of,
        }
        return next((of(self.path.absolute()) for read, of in found.items() if read is self.read_line), "")


def find(path: Path) -> list[Source]:
    """The oldest first. Empty if the path is, or holds, something else."""
    if not path.is_dir():
        return [source] if (source := recognise(path)) else []
    if (path / ".git").exists():  # Its test data may look like transcripts.
        return []
    files = [
        file
        for pattern in ("*.jsonl", "*.jsonl.zst", "conversations*.json", "opencode*.db")
        for file in path.rglob(pattern)
    ]
    sources = [
        source for file in files if "subagents" not in file.parent.name and (source := recognise(file))
    ]
    return sorted(sources, key=lambda source: (source.path.stat().st_mtime, source.path))


def recognise(path: Path) -> Source | None:
    if not path.is_file():
        return None
    if foreign.is_of_opencode(path):
        return Source(path, OPENCODE)
    with suppress(InvalidInputError):
        if name := exports.name_of(next(conversations(path), None)):
            return Source(path, name)
    with suppress(InvalidInputError), opened(path) as file:
        for _, line in islice(lines(file), _LOOKED_AT):
            for name, client in _CLIENTS.items():
                if line and client.fits(line):
                    is_an_editors = client is copilot and path.name != "events.jsonl"
                    return Source(path, "VS Code" if is_an_editors else name, client.read)
    return None


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """A transcript, which is UTF-8."""
    try:
        with path.open("rb") as file:
            if path.suffix != ".zst":
                yield file
                return
            with tempfile.TemporaryFile() as plain:  # Reading goes back and forth in it.
                zstandard.ZstdDecompressor().copy_stream(file, plain)
                plain.seek(0)
                yield plain
    except zstandard.ZstdError as error:
        raise InvalidInputError(f"{path} is damaged: {error}.") from None
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}.") from None


def lines(file: IO[bytes]) -> Iterator[tuple[int, dict[str, Any] | None]]:
    """Each line's offset and object; None if it is not one. A last line that is half written is left."""
    offset = file.tell()
    while raw := file.readline(_LONGEST_LINE):
        start, value = offset, None
        with suppress(ValueError, RecursionError):
            value = json.loads(raw.decode("utf-8-sig", "replace"))
        while value is None and len(raw) == _LONGEST_LINE and not raw.endswith(b"\n"):
            raw = file.readline(_LONGEST_LINE)
        offset = file.tell()
        if raw.strip() and (value is not None or raw.endswith(b"\n")):
            yield start, value if isinstance(value, dict) else None


def conversations(path: Path) -> Iterator[Any]:
    """The items of an export's arrays, one at a time."""
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                for name in sorted(archive.namelist()):
                    if PurePosixPath(name).match("conversations*.json"):
                        with archive.open(name) as member:
                            yield from ijson.items(member, "item", use_float=True)
            return
        with opened(path) as file:
            if (
                file.read(1000).lstrip(b"\0\xef\xbb\xbf\xfe\xff \t\r\n")[:1] != b"["
            ):  # After any mark or spacing.
                return
            file.seek(0)
            is_small = path.stat().st_size <= _LARGEST_DECODED
            yield from ijson.items(
                decode(file.read(), str(path)).encode() if is_small else file, "item", use_float=True
            )
    except (ijson.JSONError, zipfile.BadZipFile, OSError, UnicodeDecodeError, RuntimeError) as error:
        raise InvalidInputError(
            f"{path} is damaged or cut short: {str(error).splitlines()[0][:100]}."
        ) from None
