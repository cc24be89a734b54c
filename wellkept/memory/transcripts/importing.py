"""Reading transcripts and exports in parts of bounded size, each in a short transaction of its own."""

import hashlib
import math
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple

from wellkept.language.remotes import Remote
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects import registry
from wellkept.memory.tool_use import upkeep
from wellkept.memory.transcripts import exports, sources
from wellkept.memory.transcripts.events import MALFORMED, Event, LineReader, Said, Session
from wellkept.memory.transcripts.intake import Intake, Totals
from wellkept.memory.transcripts.remotes import NamedRemotes, folder_and_remotes, told_by
from wellkept.memory.transcripts.sources import Source
from wellkept.memory.transcripts.unsaid import without_forgetting
from wellkept.models import cancelling
from wellkept.models.entries import Imported
from wellkept.models.folders import is_storable
from wellkept.models.records import LogEntry, LogFilter, fingerprint
from wellkept.store.sqlite import foreign

_MOST_EVENTS, _MOST_TEXT, _MOST_BYTES = 500, 200_000, 8_000_000  # In one part.


class LastReply(NamedTuple):
    text: str
    size: int | None  # Of the transcript at that time. A prompt beyond it begins a later turn.


_NO_REPLY = LastReply("", None)
Wanted = Callable[[str, tuple[Remote, ...]], bool]  # Whether to read what was held in that folder.


def import_sources(
    space: Workspace,
    found: Sequence[Source],
    *,
    only_here: bool,
    dry_run: bool,
    progress: Callable[[int, int], None],
) -> Imported:
    if not dry_run:
        space.require_writable()
    totals, wanted = Totals(), _is_in_the_project(space) if only_here else None
    for done, (source, told) in enumerate(zip(found, told_by(found), strict=True), 1):
        if not (wanted and source.read_line) or wanted(
            str(folder_and_remotes(source)[0] or source.folder()), told.remotes
        ):
            read_source(space, source, told, totals, dry_run=dry_run, wanted=wanted)
        progress(done, len(found))
    if totals.calls:
        upkeep.catch_up(space)
    if totals.excluded:
        totals.warnings.append(f"Left out, as excluded: {', '.join(sorted(totals.excluded))}.")
    space.engine.index_soon()
    space.engine.worker.wake()
    return Imported(
        format=", ".join(dict.fromkeys(source.format for source in found)),
        workspaces=[space.name],
        added=dict(totals.added),
        already_there=totals.already_there,
        log_entries=totals.calls,
        projects=sorted(totals.projects),
        conversations=len(totals.conversations),
        skipped_lines=totals.skipped_lines,
        dry_run=dry_run,
        warnings=totals.warnings,
    )


def _is_in_the_project(space: Workspace) -> Wanted:
    @cache
    def is_ours(folder: str, remotes: tuple[Remote, ...]) -> bool:
        theirs = registry.locate(space, folder, named=True, remotes=remotes) if is_storable(folder) else None
        return bool(theirs and space.project and registry.is_same(theirs, space.project))

    return is_ours


def read_source(
    space: Workspace,
    source: Source,
    told: NamedRemotes,
    totals: Totals,
    *,
    dry_run: bool = False,
    wanted: Wanted | None = None,
    folder: str | None = None,
    session_id: str = "",
    last_reply: LastReply = _NO_REPLY,
    deadline: float = math.inf,
) -> bool:
    """A hook knows the conversation's `folder`, its id, and a `last_reply` that the file may not have yet.

    Returns False if it stopped for the `deadline`. The next reading goes on from there.
    """
    written = datetime.fromtimestamp(source.path.stat().st_mtime, UTC)
    intake = Intake(space, totals, written, told, hooks_folder=folder, dry_run=dry_run)
    if not source.read_line:
        _read_conversations(source, session_id, intake, totals, wanted)
        return True
    unwritten = "" if source.names_its_folder else folder or source.folder()
    with sources.opened(source.path) as file:
        bookmark = _Bookmark(space, source.path, file)
        session = bookmark.session or Session(id=source.path.stem, folder=unwritten)
        session.client = session.client or source.client
        ended = _read_lines(file, source.read_line, session, intake, bookmark, totals, last_reply, deadline)
        if not dry_run and not totals.excluded:
            bookmark.save()
        return ended or bool(totals.excluded)


def _read_conversations(
    source: Source, only: str, intake: Intake, totals: Totals, wanted: Wanted | None
) -> None:
    is_a_database = source.format == sources.OPENCODE
    held = (
        foreign.opencode_sessions(source.path, only) if is_a_database else sources.conversations(source.path)
    )
    for conversation in held:
        try:
            session, events = exports.read(conversation)
        except MALFORMED:
            totals.skipped_lines += 1
            continue
        if wanted and not wanted(session.folder, ()):
            continue
        events = without_forgetting(events, "")[0]
        for start in range(0, len(events), 50):
            intake.take(session, events[start : start + 50])


def _read_lines(
    file: IO[bytes],
    read: LineReader,
    session: Session,
    intake: Intake,
    bookmark: "_Bookmark",
    totals: Totals,
    last_reply: LastReply,
    deadline: float,
) -> bool:
    events: list[Event] = []
    text, part_start = 0, file.tell()
    for offset, line in sources.lines(file):
        cancelling.check()
        chain = session.chain
        try:
            found = read(line, session) if line else None
        except MALFORMED:
            found = None
        if found is None:
            totals.skipped_lines += 1
            continue
        if any(isinstance(event, Said) and event.by_user for event in found):
            bookmark.move(offset, session.model_copy(update={"chain": chain}))
            if last_reply.size and offset >= last_reply.size:
                last_reply = _NO_REPLY
        events += found
        text += sum(len(event.text) for event in found if isinstance(event, Said))
        if len(events) >= _MOST_EVENTS or text >= _MOST_TEXT or offset - part_start >= _MOST_BYTES:
            intake.take(session, *without_forgetting(events, ""))
            events, text, part_start = [], 0, offset
            if bookmark.has_moved and time.monotonic() > deadline:
                return False
    intake.take(session, *without_forgetting(events, last_reply.text))
    return True


class _Bookmark:
    """Where to go on in a file that has grown: at the user's last prompt, whose turn may not have ended."""

    def __init__(self, space: Workspace, path: Path, file: IO[bytes]) -> None:
        self._space, self._file = space, file
        self._key = fingerprint(ascii(str(path.resolve())))
        self._where = LogFilter(space.name, "seen", "transcripts", [self._key])
        self._offset = self._saved = file.tell()
        self.session: Session | None = None
        for entry in space.store.read_log(self._where):
            if entry.text == self._mark(offset := entry.data["offset"]):  # Else the file was written anew.
                self._offset = self._saved = offset
                self.session = Session.model_validate(entry.data["session"])
        file.seek(self._offset)

    def move(self, offset: int, session: Session) -> None:
        self._offset, self.session = offset, session

    @property
    def has_moved(self) -> bool:
        return self._offset != self._saved

    def save(self) -> None:
        if not self.has_moved or not self.session:
            return
        space, data = self._space, {"offset": self._offset, "session": self.session.model_dump()}
        entry = LogEntry(
            workspace=space.name,
            log="seen",
            topic="transcripts",
            id=self._key,
            text=self._mark(self._offset),
            data=data,
        )
        with space.writing(index=False):
            space.store.trim_log(self._where)
            space.store.append([entry])

    def _mark(self, offset: int) -> str:
        """A hash of what comes just before."""
        self._file.seek(start := max(0, offset - 2000))
        return hashlib.blake2b(self._file.read(offset - start), digest_size=12).hexdigest()
