"""Briefings that lie ready beside the spool. A client runs its start hook before any server is up.

Each comes with the versions of the files that it was made from, the store's among them, and is used only
while all are the same and no hook has queued any news. A hook imports this, so it uses only the standard
library.
"""

import json
import os
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from wellkept import spool

Question = dict[str, Any]  # All that a start hook asks, except its conversation.
_FOLDER = "briefings"
_WANTED_SECONDS, _MOST_WANTED = 14 * 24 * 3600, 6


class ReadyBriefing(NamedTuple):
    text: str
    shown: list[tuple[str, str]]  # Each memory's id, and how much of it.
    versions: dict[str, list[int]]
    until: float


def versions(files: Iterable[str | Path]) -> dict[str, list[int]]:
    """An empty file counts as absent: SQLite makes and deletes its empty log as processes come and go."""
    found = dict[str, list[int]]()
    for file in map(str, files):
        found[file] = []
        with suppress(OSError):
            status = os.stat(file)  # noqa: PTH116
            if status.st_size or not file.endswith("-wal"):
                found[file] = [status.st_mtime_ns, status.st_size, status.st_ino]
    return found


def take(folder: Path, question: Question, session_id: str) -> str | None:
    """Notes that it is wanted, and that it was told if it was ready."""
    spool.write(_file(folder, question, "wanted"), json.dumps(question), sync=False)
    if not (briefing := _current(folder, question)) or spool.has_news(folder):
        return None
    if any(form == "suggestion" for _, form in briefing.shown):  # Each is put to only one conversation.
        _file(folder, question, "ready").unlink()
    told = {
        "session_id": session_id,
        "at": time.time(),
        "size": len(briefing.text.encode()),
        "shown": briefing.shown,
    }
    spool.write(folder / _FOLDER / f"{time.time_ns()}.told", json.dumps(question | told), sync=False)
    return briefing.text


def missing(folder: Path) -> list[Question]:
    """Of those that were wanted lately."""
    questions = []
    wanted = versions((folder / _FOLDER).glob("*.wanted"))
    for rank, file in enumerate(sorted(wanted, key=wanted.__getitem__, reverse=True)):
        with suppress(OSError, ValueError, IndexError):
            if rank >= _MOST_WANTED or time.time() - wanted[file][0] / 1e9 > _WANTED_SECONDS:
                Path(file).unlink()
            elif not _current(folder, question := json.loads(Path(file).read_bytes())):
                questions.append(question)
    return questions


def keep(folder: Path, question: Question, briefing: ReadyBriefing) -> None:
    spool.write(file := _file(folder, question, "ready"), json.dumps([question, briefing]), sync=False)
    if not _current(folder, question):  # It may have words that were forgotten meanwhile.
        file.unlink(missing_ok=True)


def drop_all(folder: Path) -> None:
    """After any write, so that no text outlasts its memory."""
    for file in (folder / _FOLDER).glob("*.ready"):
        file.unlink(missing_ok=True)


def told(folder: Path) -> Iterator[dict[str, Any]]:
    """Gives each only once, to whichever process comes first."""
    for file in sorted((folder / _FOLDER).glob("*.told")):
        with suppress(OSError, ValueError):
            content = file.read_bytes()
            file.unlink()
            yield json.loads(content)


def _current(folder: Path, question: Question) -> ReadyBriefing | None:
    with suppress(OSError, ValueError, TypeError):
        asked, fields = json.loads(_file(folder, question, "ready").read_bytes())
        briefing = ReadyBriefing(*fields)
        if (
            asked == question
            and time.time() < briefing.until
            and versions(briefing.versions) == briefing.versions
        ):
            return briefing
    return None


def _file(folder: Path, question: Question, what: str) -> Path:
    return folder / _FOLDER / f"{zlib.crc32(json.dumps(question, sort_keys=True).encode()):08x}.{what}"
