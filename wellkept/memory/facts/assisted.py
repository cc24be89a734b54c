"""What an LLM adds to personal memory: facts in any language or phrasing, and a verdict on doubtful pairs."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from wellkept.memory.conversations.turns import Turn
from wellkept.memory.core.assist import Assistant, require_grounded
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.change import Effect
from wellkept.memory.facts.extract import Observation, stand_alone
from wellkept.models.records import LogFilter

_EXTRACT = """Find the lasting facts that people state about themselves in these messages: circumstances,
relationships, preferences and events in their lives. Skip small talk, questions, wishes, role play and
quoted text. Write each `fact` as one short sentence in the first person that stands alone, in the message's
language, with times as they were said. `quote` is the part of the message that states it, copied
exactly."""
_COMPARE = """Each pair holds an older and a newer fact about a person. Answer `replaces` only if the older
cannot still be true once the newer is, `coexists` if both can hold, and otherwise `unsure`. Retiring a true
fact is the worse error."""
_BATCH, _MOST_BATCHES, _LONGEST = 20, 10, 3000


class Stated(BaseModel):
    message: int
    fact: Annotated[str, Field(min_length=5, max_length=300)]
    quote: Annotated[str, Field(min_length=3)]


class Extracted(BaseModel):
    facts: list[Stated]


class Verdict(BaseModel):
    pair: int
    verdict: Literal["replaces", "coexists", "unsure"]


class Compared(BaseModel):
    verdicts: list[Verdict]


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


def compare(assistant: Assistant, pairs: Sequence[tuple[str, str]]) -> dict[int, Effect]:
    """By the pair's number, for those that the LLM is sure of."""
    data = [{"pair": number, "older": older, "newer": newer} for number, (older, newer) in enumerate(pairs)]
    reply = assistant.ask("compare facts", _COMPARE, data, Compared) if pairs else None
    return {
        one.pair: Effect.CHANGE if one.verdict == "replaces" else Effect.NONE
        for one in (reply.verdicts if reply else ())
        if one.verdict != "unsure" and 0 <= one.pair < len(pairs)
    }
