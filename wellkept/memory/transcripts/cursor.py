"""Cursor's transcripts. They have no results of tools, and name their folder only in their path."""

import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from dateutil import parser

from wellkept.memory.transcripts.events import Called, Event, Said, Session, blocks_of, elements, texts_of

_QUERY = re.compile(r"<user_query>(.*?)</user_query>", re.DOTALL)
_TIME = re.compile(r"<timestamp>([^<(]{1,80})\(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)</timestamp>")
_INJECTED = elements([r"\w+_\w+", "timestamp", "rules"])
_OF_A_BUTTON = re.compile(r"\s*Execute the selected [\w -]{1,60} action\.")
_HIDDEN = "[REDACTED]"  # It stands for the model's thinking.


def fits(line: dict[str, Any]) -> bool:
    return "role" in line and isinstance(line.get("message"), dict) and "content" in line["message"]


def read(line: dict[str, Any], session: Session) -> list[Event] | None:
    if not fits(line):
        return [] if line.get("type") == "turn_ended" else None
    content, by_user = line["message"]["content"], line["role"] == "user"
    text = "\n".join(texts_of(content)) if line["role"] in ("user", "assistant") else ""
    at = _time(text) if by_user else None
    text = (
        ("\n".join(_QUERY.findall(text)) or _INJECTED.sub("", text)) if by_user else text.replace(_HIDDEN, "")
    )
    events: list[Event] = [Said(session.next_id(text), by_user, text.strip(), at)] if text.strip() else []
    if by_user and _OF_A_BUTTON.match(text):
        return []
    for block in blocks_of(content):
        if block.get("type") == "tool_use":
            events.append(Called(session.next_id(""), str(block.get("name")), block.get("input"), None))
    return events


def folder_of(transcript: Path) -> str:
    """Its path has the folder's, with a dash for each other sign.

    If no folder fits that, it serves as a name.
    """
    slug = next((x.parent.name for x in transcript.parents if x.name == "agent-transcripts"), "")
    return str(undashed(slug, transcript.anchor) or slug)


def undashed(slug: str, anchor: str) -> Path | None:
    """The folder on this machine whose path, with a dash for each run of other signs, is that."""
    drive, _, rest = slug.partition("-")
    on_a_drive = len(drive) == 1 and Path(f"{drive}:/").is_dir()
    return _find(Path(f"{drive}:/"), rest) if on_a_drive else _find(Path(anchor or "/"), slug)


def _find(folder: Path, slug: str) -> Path | None:
    with suppress(OSError):
        for child in sorted(folder.iterdir()) if slug else ():
            name = re.sub(r"[^A-Za-z0-9]+", "-", child.name).strip("-")
            if f"{slug}-".startswith(f"{name}-") and child.is_dir():
                rest = slug[len(name) :].lstrip("-")
                if found := _find(child, rest) if rest else child:
                    return found
    return None


def _time(text: str) -> datetime | None:
    if not (stamp := _TIME.search(text)):
        return None
    try:
        return parser.parse(f"{stamp[1]} {stamp[2] or '+'}{stamp[3] or 0:0>2}:{stamp[4] or '00'}")
    except (ValueError, OverflowError):
        return None
