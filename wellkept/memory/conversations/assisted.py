"""Facts that an LLM draws from messages, in any language or phrasing."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field

from wellkept.memory.conversations.turns import Turn
from wellkept.memory.core.assist import Assistant, require_grounded
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.extract import Observation, stand_alone
from wellkept.models.records import LogFilter

_EXTRACT = """Find the lasting facts that people state about themselves in these messages: circumstances,
relationships, preferences and events in their lives. Skip small talk, questions, wishes, role play and
quoted text. Write each `fact` as one short sentence in the first person that stands alone, in the message's
language, with times as they were said. `quote` is the part of the message that states it, copied
exactly."""
_BATCH, _MOST_BATCHES, _LONGEST = 20, 10, 3000


class Stated(BaseModel):
    message: int
    fact: Annotated[str, Field(min_length=5, max_length=300)]
    quote: Annotated[str, Field(min_length=3)]


class Extracted(BaseModel):
    facts: list[Stated]


def observe(assistant: Assistant, space: Workspace, turns: Sequence[Turn]) -> None:
    """Replaces the local observations of the turns that are new."""
    if not assistant.available:
        return
    keys = [turn.key for turn in turns]
    known = {record.fingerprint for record in space.store.find(space.own(fingerprints=keys))}
    known |= {entry.id for entry in space.store.read_log(LogFilter(space.name, "forgotten", "", keys))}
    new = [turn for turn in turns if turn.key not in known and len(turn.text) <= _LONGEST]
    for start in range(0, min(len(new), _BATCH * _MOST_BATCHES), _BATCH):
        _observe(assistant, new[start : start + _BATCH])


def _observe(assistant: Assistant, turns: Sequence[Turn]) -> None:
    def check(reply: Extracted) -> None:
        for one in reply.facts:
            if not 0 <= one.message < len(turns) or one.quote not in turns[one.message].text:
                raise ValueError("it quoted words that are not in the message")
            require_grounded(one.fact, turns[one.message].text, least_shared=0.5)
        if not reply.facts and any(turn.observations for turn in turns):
            raise ValueError("it found no facts where plain ones are stated")

    data = [{"message": number, "text": turn.text} for number, turn in enumerate(turns)]
    if reply := assistant.ask("draw facts", _EXTRACT, data, Extracted, check):
        for number, turn in enumerate(turns):
            turn.observations = [
                Observation(stand_alone(one.fact.rstrip(".。"), turn.said.date()), one.quote.rstrip(".!"))
                for one in reply.facts
                if one.message == number
            ]
