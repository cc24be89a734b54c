"""Taking in raw messages: the facts in them, and the messages themselves as evidence."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from wellkept.memory.evidence import sentence_key, without
from wellkept.memory.personal.extract import Observation
from wellkept.memory.personal.facts import new_fact, store_once
from wellkept.memory.text.credentials import Masker
from wellkept.memory.workspace import Workspace
from wellkept.models import clock
from wellkept.models.enums import MemoryKind
from wellkept.models.messages import INJECTED, Message
from wellkept.models.records import LogEntry, LogFilter, Record, fingerprint

ASSISTANT = "assistant"
_PAUSE = timedelta(hours=2)  # After it, a new conversation begins.
_LONGEST_THREAD = 200


@dataclass
class Turn:
    key: str
    text: str
    speaker: str | None
    said: datetime
    message_id: str | None
    observations: Sequence[Observation] = ()


def read_turns(
    space: Workspace, messages: Sequence[Message], default_time: datetime, masker: Masker
) -> list[Turn]:
    turns = []
    for message in messages:
        text = masker.text(message.text).strip()
        role = message.role.lower()
        if text and role in ("user", ASSISTANT) and message.name not in INJECTED:
            speaker = ASSISTANT if role == ASSISTANT else None if message.name == "user" else message.name
            said = (
                clock.in_zone(message.time_created, space.engine.zone)
                if message.time_created
                else default_time
            )
            marker = message.id or (said.isoformat() if message.time_created else "")
            turns.append(Turn(fingerprint(speaker or "", text, marker), text, speaker, said, message.id))
    return turns


def store_turns(space: Workspace, turns: Sequence[Turn]) -> tuple[list[Record], int]:
    """Inside a transaction. Returns the turns' facts, new or known, and how many turns were new."""
    keys = [turn.key for turn in turns]
    said = [sentence_key(turn.speaker, one.quote) for turn in turns for one in turn.observations]
    hashes = {entry.id for entry in space.store.read_log(LogFilter(space.name, "forgotten", "", keys + said))}
    known = {record.fingerprint: record for record in space.store.find(space.own(fingerprints=keys))}
    thread = _Thread(space)
    facts, count = [], 0
    for turn in turns:
        wanted = [one for one in turn.observations if sentence_key(turn.speaker, one.quote) not in hashes]
        if turn.key in known or turn.key in hashes:
            thread.resume(known.get(turn.key))
            drafts = [new_fact(space, one.text, turn.said, speaker=turn.speaker) for one in wanted]
            facts += space.store.find(space.own(fingerprints=[draft.fingerprint for draft in drafts]))
            continue
        count += 1
        hashes.add(turn.key)
        origin = {"speaker": turn.speaker, **thread.next_place(turn.said)}
        labels = {"message_id": turn.message_id} if turn.message_id else {}
        text = without(turn.text, [one.quote for one in turn.observations if one not in wanted])
        message = space.new(
            kind=MemoryKind.MESSAGE, body=text, at=turn.said, fingerprint=turn.key, details=labels, **origin
        )
        if space.engine.settings.keep_messages and text:
            space.save(message, index=True)
        else:  # Only its hash, so that sending it again adds nothing.
            space.store.append([LogEntry(workspace=space.name, log="forgotten", id=turn.key)])
        for one in wanted:
            details = labels | {"sources": {message.id: one.quote}}
            facts.append(store_once(space, new_fact(space, one.text, turn.said, details=details, **origin)))
    return facts, count


class _Thread:
    """Gives each turn its place, so that turns sent one call at a time are still neighbours."""

    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._name = ""
        self._last: tuple[int, datetime] | None = None
        self._resumed: Record | None = None
        self._started = False

    def resume(self, known: Record | None) -> None:
        if known and not self._started:
            self._resumed = known

    def next_place(self, said: datetime) -> dict[str, object]:
        if not self._started:
            self._started = True
            self._find_the_end()
        position = 0
        if self._last and abs(said - self._last[1]) < _PAUSE and self._last[0] < _LONGEST_THREAD:
            position = self._last[0] + 1
        else:
            self._name = uuid.uuid4().hex[:16]
        self._last = (position, said)
        return {"thread": self._name, "position": position}

    def _find_the_end(self) -> None:
        space = self._space
        latest = (
            [self._resumed] if self._resumed else space.store.find(space.own(kinds=[MemoryKind.MESSAGE]), 1)
        )
        if latest and latest[0].thread:
            end = max(space.store.find(space.own(threads=[latest[0].thread])), key=lambda r: r.position or 0)
            self._name, self._last = latest[0].thread, (end.position or 0, end.at)
