"""Drawing facts and notes from stored messages, with the keeping reader or the LLM."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from wellkept.inference.judge import LASTING_SURE, Judge
from wellkept.inference.lending import BorrowedJudge
from wellkept.language.timeframes import timeframes
from wellkept.memory.conversations import assisted
from wellkept.memory.conversations.assisted import Observation
from wellkept.memory.conversations.settled import was_settled
from wellkept.memory.core.assist import Assistant
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts import waiting
from wellkept.memory.facts.evidence import sentence_key, without
from wellkept.memory.facts.records import new_fact
from wellkept.memory.facts.storing import store_once
from wellkept.memory.projects.registry import locate, register
from wellkept.models import cancelling, clock
from wellkept.models.enums import MemoryKind, MemoryState
from wellkept.models.errors import ModelError
from wellkept.models.links import Link, Relation
from wellkept.models.personal import Recorded
from wellkept.models.records import LogFilter, Record


def draw(space: Workspace, ids: Sequence[str], result: Recorded, shift: waiting.Shift) -> list[Record]:
    """Takes those messages off the queue. Returns their facts and suggestions, new or known."""
    assistant, drawn = Assistant(space, result.warnings), list[Record]()

    def step(messages: list[Record]) -> None:
        if not (reader := space.engine.readers.get(wait=shift.wait_for_models)):
            raise ModelError(space.engine.readers.problem)
        drawn.extend(_draw(space, messages, reader, assistant))

    shift.work(space, waiting.MESSAGES, ids, step)
    return drawn


def _draw(
    space: Workspace, messages: Sequence[Record], reader: Judge | BorrowedJudge, assistant: Assistant
) -> list[Record]:
    found = {message.id: _observe(reader, message) for message in messages}
    found |= assisted.observe(assistant, messages, found)
    facts, bodies = [], [message.body for message in messages]
    places = waiting.places(space, list(found))
    views = {place: _as_in(space, place) for place in set(places.values())}
    with space.writing(index=False):
        for message in messages:
            # Meanwhile it may have been forgotten, read by another process, or taken back.
            if waiting.done(space, waiting.MESSAGES, [message.id]) and not _is_archived(space, message):
                facts += _store(views.get(places.get(message.id, ""), space), message, found[message.id])
        waiting.add(space, waiting.FACTS, [fact for fact in facts if not fact.is_suggestion], claim=True)
    if not space.engine.settings.keep_messages or bodies != [message.body for message in messages]:
        space.store.scrub()  # Words were stored only until they had been read.
    return facts


def _as_in(space: Workspace, place: str) -> Workspace:
    if place == waiting.place_of(space):
        return space
    return replace(space, project=locate(space, place, named=False))


def _observe(reader: Judge | BorrowedJudge, message: Record) -> list[Observation]:
    cancelling.check()
    return [
        Observation(one.quote, one.quote.rstrip(".!"), one.about, one.probability >= LASTING_SURE)
        for one in reader.lasting(message.body)
    ]


def _store(space: Workspace, message: Record, observations: Sequence[Observation]) -> list[Record]:
    keys = {sentence_key(message.speaker, one.quote): one for one in observations}
    forgotten = (
        {entry.id for entry in space.store.read_log(LogFilter(space.name, "forgotten", "", list(keys)))}
        if keys
        else set()
    )
    for stored in space.store.find(space.own(ids=[message.id])) if forgotten else ():
        message.body = stored.body = without(stored.body, [keys[key].quote for key in forgotten])
        if stored.body:
            space.save(stored, index=True)
        else:
            space.store.delete(space.own(ids=[stored.id]))
    drafts = [_draft(space, message, one) for key, one in keys.items() if key not in forgotten]
    return [store_once(space, draft) for draft in drafts if not was_settled(space, draft)]


def _is_archived(space: Workspace, message: Record) -> bool:
    return bool(space.store.find(space.own(ids=[message.id], states=[MemoryState.ARCHIVED])))


def _draft(space: Workspace, message: Record, observation: Observation) -> Record:
    said = clock.on_clock(message.at, space.engine.zone)
    # Only a caller who hands messages over has asked for facts. A transcript was merely overheard.
    is_sure = observation.sure and not message.details.session_id
    draft = new_fact(
        space,
        _with_its_dates(observation.text, said.date()),
        said,
        MemoryKind.PROJECT if observation.about == "project" else MemoryKind.PERSONAL,
        state=MemoryState.ACTIVE if is_sure else MemoryState.SUGGESTED,
        speaker=message.speaker,
        thread=message.thread,
        position=message.position,
        details={"message_id": message.said.message_id, "session_id": message.details.session_id},
        links=[Link(Relation.DRAWN_FROM, message.id, observation.quote)],
    )
    draft.author = message.author
    if draft.kind is MemoryKind.PROJECT:
        draft.project = message.project or (None if message.details.session_id else register(space))
    return draft


def _with_its_dates(statement: str, said_on: date) -> str:
    """As a sentence that still means the same on another day."""
    for frame in reversed(timeframes(statement, said_on)):
        if frame.relative:
            statement = f"{statement[: frame.span[1]]} ({frame.label}){statement[frame.span[1] :]}"
    first = statement.split()[0]
    opening = first.capitalize() if first.islower() and first.replace("'", "").isalpha() else first
    return opening + statement.removeprefix(first).rstrip(" ,;!.。") + "."
