"""What the reader of a format makes of a conversation."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from pydantic import BaseModel

from wellkept.models import clock
from wellkept.models.errors import InvalidInputError
from wellkept.models.records import fingerprint


class Said(NamedTuple):
    id: str  # The same wherever this line is met again, as in a resumed conversation.
    by_user: bool
    text: str
    at: datetime | None


class Called(NamedTuple):
    id: str
    tool: str
    arguments: Any
    at: datetime | None


class Returned(NamedTuple):
    id: str  # Of its call.
    output: Any
    failed: bool | None  # None if only the output tells.


class Titled(NamedTuple):
    """The client has named the conversation."""

    text: str


class Rewound(NamedTuple):
    id: str  # Of the prompt that was taken back, with all that followed it.
    by: str  # The id of the prompt that takes its place.


REMEMBERED = 50  # Prompts, and calls.
Event = Said | Called | Returned | Titled | Rewound


class Session(BaseModel):
    """What a reader has learnt of the conversation so far."""

    id: str
    folder: str = ""
    branch: str = ""
    chain: str = ""
    client: str = ""  # By the name that `install` takes.
    scripted: bool = False  # A program wrote its latest prompt.
    replied: bool = False
    prompts: dict[str, str] = {}  # The ids of the latest prompts, by the line that each one followed.
    own_calls: list[str] = []  # The latest calls whose results the client words itself.
    is_a_subagent: bool = False
    queued: str = ""  # A hash of the latest prompt that was typed during a turn.
    rewound: str = ""  # The id of a prompt that was taken back, until another takes its place.

    def note_own_call(self, key: str) -> None:
        self.own_calls = [*self.own_calls[-REMEMBERED:], key]

    def next_id(self, text: str) -> str:
        """For a format whose lines have no ids: a hash of all that was said up to here."""
        self.chain = fingerprint(self.chain or self.id, text.encode(errors="replace").decode())
        return self.chain


MALFORMED = (KeyError, TypeError, AttributeError, ValueError)  # What a line of an unexpected shape raises.
# It returns None for a line that it does not know.
LineReader = Callable[[dict[str, Any], Session], list[Event] | None]


def each_once(events: Iterable[Event]) -> list[Event]:
    """A message or a call that is given again has grown, and keeps its place. A call's first result holds."""
    found: dict[object, Event] = {}
    for number, event in enumerate(events):
        key = number if isinstance(event, Titled | Rewound) else (type(event), event.id)
        if key not in found or not isinstance(event, Returned):
            found[key] = event
    return list(found.values())


def time_of(value: Any) -> datetime | None:
    try:
        moment = clock.parse_time(value) if value else None
    except InvalidInputError:
        return None
    return moment.replace(tzinfo=UTC) if moment and not moment.tzinfo else moment


def blocks_of(content: Any) -> list[dict[str, Any]]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def texts_of(content: Any) -> list[str]:
    wanted = (
        block for block in blocks_of(content) if block.get("type") in ("text", "input_text", "output_text")
    )
    return [block["text"] for block in wanted if isinstance(block.get("text"), str)]


def elements(names: Iterable[str]) -> re.Pattern[str]:
    """Finds the elements of those names, which are patterns.

    One that opens a text and is never closed is all of it. The search for an end stops at the next start, or
    many that are never closed would take quadratic time.
    """
    name = "|".join(names)
    return re.compile(rf"<({name})(?: [^<>]*)?>(?:(?!<\1[ >]).)*?</\1>|\A\s*<(?:{name})[ >].*", re.DOTALL)
