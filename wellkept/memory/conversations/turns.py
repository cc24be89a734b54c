"""Raw messages as records, each at its position in a conversation."""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from wellkept.language.chunks import sentences
from wellkept.language.credentials import Masker
from wellkept.language.own_text import without_own_blocks
from wellkept.language.terms import terms
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts import waiting
from wellkept.memory.facts.evidence import subject_terms
from wellkept.models import cancelling, clock
from wellkept.models.enums import MemoryKind
from wellkept.models.errors import InvalidInputError
from wellkept.models.links import Relation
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


def read_turns(
    space: Workspace, messages: Sequence[Message], default_time: datetime, masker: Masker
) -> list[Turn]:
    turns = []
    # A question and its answer may come in two calls, unless the whole conversation is sent again.
    latest = space.store.find(space.own(kinds=[MemoryKind.MESSAGE]), 1) if messages else []
    if latest and all(message.text.strip() != latest[0].body for message in messages):
        masker.last_turn = latest[0].body
    for number, message in enumerate(messages):
        cancelling.check()
        role = message.role.lower()
        text = masker.turn(without_own_blocks(message.text)).strip() if role in ("user", ASSISTANT) else ""
        if role not in ("user", ASSISTANT, "system", "tool"):
            raise InvalidInputError(
                f"messages[{number}].role: must be user, assistant, system or tool. A speaker goes in `name`."
            )
        if text and message.name not in INJECTED:
            speaker = ASSISTANT if role == ASSISTANT else None if message.name == "user" else message.name
            said = (
                clock.in_zone(message.time_created, space.engine.zone)
                if message.time_created
                else default_time
            )
            marker = message.id or (said.isoformat() if message.time_created else "")
            turns.append(Turn(fingerprint(speaker or "", text, marker), text, speaker, said, message.id))
    return turns


def as_messages(space: Workspace, turns: Sequence[Turn]) -> tuple[list[Record], list[Record]]:
    """The turns that are new, as records that have no position yet; and the stored records of the others."""
    if len(turns) == 1:
        _tell_from_earlier(space, turns[0])
    keys = [turn.key for turn in turns]
    known = space.store.find(space.own(fingerprints=keys))
    taken = {record.fingerprint for record in known}
    taken |= {entry.id for entry in space.store.read_log(LogFilter(space.name, "forgotten", "", keys))}
    new = [
        space.new(
            id=turn.key,  # So that two processes that are sent one message store it once.
            kind=MemoryKind.MESSAGE,
            body=turn.text,
            at=turn.said,
            fingerprint=turn.key,
            speaker=turn.speaker,
            details={"message_id": turn.message_id},
        )
        for turn in {turn.key: turn for turn in turns}.values()
        if turn.key not in taken
    ]
    return new, known


def give_positions(space: Workspace, new: Sequence[Record], known: Sequence[Record]) -> None:
    """They go on from the known messages that they were sent with, or else from the latest one."""
    thread = _Thread(space, max(known, key=lambda message: (message.at, message.position or 0), default=None))
    for message in new:
        message.thread, message.position = thread.next_position(message.at)


def store_messages(
    space: Workspace,
    messages: Sequence[Record],
    stored: Collection[str] = (),
    *,
    claim: bool,
    to_read: bool = True,
) -> None:
    """Inside a transaction. The user's wait to be read. `stored` has the ids of those that a batch holds."""
    keep = space.engine.settings.keep_messages
    waiting.add(
        space,
        waiting.MESSAGES,
        [one for one in messages if to_read and one.speaker != ASSISTANT and not one.said.digest],
        claim=claim,
        with_text=not keep,
    )
    if not keep:  # Only their hashes, so that sending them again adds nothing.
        space.store.append(
            LogEntry(workspace=space.name, log="forgotten", id=one.fingerprint) for one in messages
        )
    for message in messages:
        if keep and message.id not in stored:
            space.save(message, index=True)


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

    def __init__(self, space: Workspace, resumed: Record | None) -> None:
        self._name = ""
        self._last: tuple[int, datetime] | None = None
        latest = resumed or next(iter(space.store.find(space.own(kinds=[MemoryKind.MESSAGE]), 1)), None)
        if latest and latest.thread and not latest.details.session_id:  # A transcript has its own thread.
            end = max(space.store.find(space.own(threads=[latest.thread])), key=lambda one: one.position or 0)
            self._name, self._last = latest.thread, (end.position or 0, end.at)

    def next_position(self, said: datetime) -> tuple[str, int]:
        position = 0
        if self._last and abs(said - self._last[1]) < _PAUSE and self._last[0] < _LONGEST_THREAD:
            position = self._last[0] + 1
        else:
            self._name = uuid.uuid4().hex[:16]
        self._last = (position, said)
        return self._name, position
