"""Reading users' files as they really save them, and writing them safely."""

import json
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from wellkept.models.errors import InvalidInputError

_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")


def decode(content: bytes, name: str) -> str:
    """The one place where a user's file becomes text. It may have any line ending."""
    import chardet  # Most commands read no file.

    found = chardet.detect(content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(content) + 1)
    try:
        text = content.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        line = content[: error.start].count(b"\n") + 1
        raise InvalidInputError(f"{name}, line {line}: is not valid text. Save the file as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def json_values(text: str, name: str) -> list[tuple[int, Any]]:
    """Each value with its line, from JSON Lines, one JSON value, or an array of them."""
    decoder, values = json.JSONDecoder(), []
    at = _skip(text, 0)
    in_array = text[at : at + 1] == "["
    at, line, counted = _skip(text, at + 1 if in_array else at), 1, 0
    while at < len(text):
        line, counted = line + text.count("\n", counted, at), at
        if in_array and text[at] == "]":
            at, in_array = _skip(text, at + 1), False
            continue
        try:
            value, end = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            # An unfinished line is noticed only on the next one.
            spilt = error.colno == 1 and error.lineno > line and text.startswith("{", error.pos)
            where = line if spilt else error.lineno
            raise InvalidInputError(f"{name}, line {where}: is not valid JSON ({error.msg}).") from None
        except (RecursionError, ValueError):
            raise InvalidInputError(
                f"{name}, line {line}: is nested too deeply, or has too long a number."
            ) from None
        values.append((line, value))
        at = _skip(text, end)
    if in_array:
        raise InvalidInputError(f"{name}, line {line}: the file ends before its array does.")
    return values


@contextmanager
def replacing(path: Path, mode: int = 0o600) -> Iterator[TextIO]:
    """A file, private unless `mode` says otherwise, that takes the place of `path` only once it is complete
    and on disk.
    """
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and not path.is_file():  # A folder fails here, and a device or a pipe is written to.
            with path.open("w", encoding="utf-8", newline="") as file:
                yield file
            return
        partial.touch(mode=path.stat().st_mode & 0o777 if path.exists() else mode)
        with partial.open("w", encoding="utf-8", newline="") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be written: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def _skip(text: str, at: int) -> int:
    between = _BETWEEN_VALUES.match(text, at)
    return between.end() if between else at
