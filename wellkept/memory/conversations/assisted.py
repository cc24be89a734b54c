"""Facts that an LLM draws from messages, in any language or phrasing."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field

from wellkept.memory.core.assist import Assistant, require_grounded
from wellkept.models.records import Record

_EXTRACT = """Find the lasting facts that people state about themselves in these messages: circumstances,
relationships, preferences and events in their lives. Find also the lasting rules and decisions of the
software project that they work on, and set `about` to `project` for those. Skip small talk, questions,
wishes, one-off requests, role play and quoted text. Write each `fact` as one short sentence in the first
person that stands alone, in the message's language, with times as they were said. `quote` is the part of the
message that states it, copied exactly."""
_LONGEST = 3000


class Observation(NamedTuple):
    text: str
    quote: str  # The message's own words for it.
    about: Literal["user", "project"]
    sure: bool = True


class Stated(BaseModel):
    message: int
    fact: Annotated[str, Field(min_length=5, max_length=300)]
    quote: Annotated[str, Field(min_length=3)]
    about: Literal["user", "project"] = "user"


class Extracted(BaseModel):
    facts: list[Stated]


def observe(
    assistant: Assistant, messages: Sequence[Record], local: Mapping[str, Sequence[Observation]]
) -> dict[str, list[Observation]]:
    """By the id of each message that the LLM has read. `local` is what the reader found in them."""
    asked = [message for message in messages if len(message.body) <= _LONGEST]

    def check(reply: Extracted) -> None:
        for one in reply.facts:
            if not 0 <= one.message < len(asked) or one.quote not in asked[one.message].body:
                raise ValueError("it quoted words that are not in the message")
            require_grounded(one.fact, asked[one.message].body, least_shared=0.5)
        if not reply.facts and any(one.sure for message in asked for one in local[message.id]):
            raise ValueError("it found no facts where plain ones are stated")

    data = [{"message": number, "text": message.body} for number, message in enumerate(asked)]
    if not asked or not (reply := assistant.ask("draw facts", _EXTRACT, data, Extracted, check)):
        return {}
    return {
        message.id: [
            Observation(x.fact.strip(), x.quote.rstrip(".!"), x.about)
            for x in reply.facts
            if x.message == number
        ]
        for number, message in enumerate(asked)
    }
