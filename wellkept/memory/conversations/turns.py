"""Taking in raw messages: the facts in them, and the messages themselves as evidence."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from wellkept.language.chunks import sentences
from wellkept.language.credentials import Masker
from wellkept.language.terms import terms
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.evidence import sentence_key, subject_terms, without
from wellkept.memory.facts.extract import Observation
from wellkept.memory.facts.records import new_fact
from wellkept.memory.facts.storing import store_once
from wellkept.models import clock
from wellkept.models.enums import MemoryKind
from wellkept.models.errors import InvalidInputError
from wellkept.models.links import Link, Relation
from wellkept.models.messages import INJECTED, Message
from wellkept.models.records import ASSISTANT, LogEntry, LogFilter, Record, fingerprint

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
    for number, message in enumerate(messages):
        text = masker.text(message.text).strip()
        role = message.role.lower()
        if role not in ("user", ASSISTANT, "system", "tool"):
            raise InvalidInputError(
                f"messages[{number}].role: must be user, assistant, system or tool. A speaker goes in `name`."
            )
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
    if len(turns) == 1:
        _tell_from_earlier(space, turns[0])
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
        origin = {"speaker": turn.speaker, **thread.next_position(turn.said)}
        labels = {"message_id": turn.message_id} if turn.message_id else {}
        text = without(turn.text, [one.quote for one in turn.observations if one not in wanted])
        message = space.new(
            kind=MemoryKind.MESSAGE, body=text, at=turn.said, fingerprint=turn.key, details=labels, **origin
        )
        for one in wanted:
            source = Link(Relation.DRAWN_FROM, message.id, one.quote)
            draft = new_fact(space, one.text, turn.said, details=labels, links=[source], **origin)
            facts.append(store_once(space, draft))
        if space.engine.settings.keep_messages and text:
            space.save(message, index=True)
        else:  # Only its hash, so that sending it again adds nothing.
            space.store.append([LogEntry(workspace=space.name, log="forgotten", id=turn.key)])
    return facts, count


def _tell_from_earlier(space: Workspace, turn: Turn) -> None:
    """One message by itself, much later, has been said again. Among others, it has been sent again."""
    earlier = space.store.find(space.own(fingerprints=[turn.key]))
    if earlier and not turn.message_id and abs(turn.said - earlier[0].at) > _PAUSE:
        turn.key = fingerprint(turn.key, turn.said.date().isoformat())


def link_to_messages(space: Workspace, facts: Sequence[Record], turns: Sequence[Turn]) -> None:
    """Inside a transaction. A fact that came with its conversation is forgotten there too."""
    keys = [turn.key for turn in turns if turn.speaker != ASSISTANT][-_LONGEST_THREAD:]
    said = [
        (message, sentence, set(terms(sentence)))
        for message in (space.store.find(space.own(fingerprints=keys)) if facts else ())
        for sentence in sentences(message.body[:6000])
    ]
    for fact in facts[:_LONGEST_THREAD]:
        wanted = set(subject_terms(fact.body))
        found = [(m, text) for m, text, words in said if wanted and len(wanted & words) >= 0.6 * len(wanted)]
        for message, sentence in found:
            if message.id not in fact.targets(Relation.DRAWN_FROM):
                fact.link(Relation.DRAWN_FROM, message.id, sentence.rstrip(".!"))
            if fact.thread is None:
                fact.thread, fact.position = message.thread, message.position
                fact.fact.message_id = message.said.message_id
        if found:
            space.store.save(fact)


class _Thread:
    """Gives each turn its position, so that turns sent one call at a time are still neighbours."""

    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._name = ""
        self._last: tuple[int, datetime] | None = None
        self._resumed: Record | None = None
        self._started = False

    def resume(self, known: Record | None) -> None:
        if known and not self._started:
            self._resumed = known

    def next_position(self, said: datetime) -> dict[str, Any]:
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
