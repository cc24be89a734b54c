"""The remotes that transcripts name. They tell whose a folder was that is gone, or on another machine."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from wellkept.language.remotes import Remote, parse_remote
from wellkept.memory.transcripts import sources
from wellkept.memory.transcripts.events import MALFORMED, Called, Returned, Said, Session
from wellkept.memory.transcripts.sources import Source
from wellkept.models import cancelling

_PULL_REQUEST = re.compile(r"(.+?)(?:/-)?/(?:pull|merge_requests|pull-requests|pullrequest)/\d+")
_TALKS_TO_ORIGIN = re.compile(r"\bgit (?:push|pull|fetch|remote -v)\b")
_NAMES_ANOTHER = re.compile(r"://|\w@[\w.-]+:|\bsubmodule|--all\b")
_GITS_WORDS = re.compile(r"^(?:To|From) (\S+)\r?\n [ *+!=-] |^origin\t(\S+) \(fetch\)", re.MULTILINE)
_GOES_TO = re.compile(r"""(?:\bcd|\bpushd|\bgit -C)\s+["']?([^\s"';&]+)""")


class NamedRemotes(NamedTuple):
    remotes: tuple[Remote, ...] = ()
    folder_is_shared: bool = False  # With other repositories, as a container's is.


def told_by(found: Sequence[Source]) -> list[NamedRemotes]:
    """For each source. One that names no remote takes that of the others in its folder, if they agree."""
    read = [folder_and_remotes(source) for source in found]
    by_folder: dict[PurePosixPath, list[tuple[Remote, ...]]] = {}
    for folder, remotes in read:
        if folder and remotes:
            by_folder.setdefault(folder, []).append(remotes)
    shared = {
        folder
        for folder, named in by_folder.items()
        if not set.intersection(*({one.address for one in remotes} for remotes in named))
        and len({remotes[0].name.casefold() for remotes in named}) > 1
    }

    def inherited(folder: PurePosixPath | None) -> tuple[Remote, ...]:
        above = (folder, *folder.parents) if folder and not os.path.lexists(folder) else ()
        nearest = next((one for one in above if one in by_folder), None)
        return by_folder[nearest][0] if nearest and nearest not in shared else ()

    return [NamedRemotes(remotes or inherited(folder), folder in shared) for folder, remotes in read]


def folder_and_remotes(source: Source) -> tuple[PurePosixPath | None, tuple[Remote, ...]]:
    session = Session(id="")
    remotes = tuple(
        {one.address: one for one in filter(None, map(parse_remote, _urls(source, session)))}.values()
    )
    agree = len({one.name.casefold() for one in remotes}) == 1  # As a fork and its source do.
    return PurePosixPath(
        session.folder.replace("\\", "/")
    ) if session.folder else None, remotes if agree else ()


def _urls(source: Source, session: Session) -> Iterator[str]:
    if not source.read_line:
        return
    asking: set[str] = set()  # Calls in which git prints the remote.
    is_away = False  # The latest command ran in another folder, which may be another repository's.
    with sources.opened(source.path) as file:
        for _, line in sources.lines(file):
            cancelling.check()
            with suppress(*MALFORMED):
                events = source.read_line(line, session) if line else None
                if line and (url := _in_a_header(line)):
                    yield url
                    return
                has_begun = any(isinstance(event, Said) for event in events or ())
                if os.path.lexists(session.folder) or (has_begun and not session.folder):
                    return  # The folder speaks for itself, or there is none to speak for.
                if line and line.get("type") == "pr-link" and not is_away:
                    link = _PULL_REQUEST.match(line["prUrl"])
                    yield link[1] if link else ""
                for event in events or ():
                    if line and isinstance(event, Called) and (command := _command(event.arguments)):
                        ran_in = (line.get("cwd"), event.arguments.get("workdir"), *_GOES_TO.findall(command))
                        is_away = any(one and one.rstrip("/") != session.folder for one in ran_in)
                        if _TALKS_TO_ORIGIN.search(command) and not (
                            is_away or _NAMES_ANOTHER.search(command)
                        ):
                            asking.add(event.id)
                    elif isinstance(event, Returned) and event.id in asking:
                        yield from map("".join, _GITS_WORDS.findall(str(event.output)))


def _in_a_header(line: dict[str, Any]) -> str:
    """Codex writes it at the start. Its early versions had no envelope."""
    header = line["payload"] if line.get("type") == "session_meta" else line
    return str((header.get("git") or {}).get("repository_url") or "")


def _command(arguments: Any) -> str:
    command = (arguments.get("command") or arguments.get("cmd")) if isinstance(arguments, dict) else None
    return " ".join(map(str, command)) if isinstance(command, list) else str(command or "")
