"""An LLM's verdict on pairs of facts."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from wellkept.memory.core.assist import Assistant
from wellkept.memory.facts.change import Effect, Pair

_COMPARE = """Each pair holds an older and a newer fact about a person or a project. Answer `replaces`
only if the older cannot still be true once the newer is, `coexists` if both can hold, and otherwise
`unsure`. Retiring a true fact is the worse error."""
_MOST_ASKED = 30


class Opinion(BaseModel):
    pair: int
    verdict: Literal["replaces", "coexists", "unsure"]


class Compared(BaseModel):
    verdicts: list[Opinion]


def second_opinions(assistant: Assistant, pairs: Sequence[Pair]) -> list[Pair]:
    """Where the LLM is sure, its verdict takes the place of the reader's."""
    asked = pairs[:_MOST_ASKED]
    data = [{"pair": at, "older": pair.older.body, "newer": pair.newer.body} for at, pair in enumerate(asked)]
    reply = assistant.ask("compare facts", _COMPARE, data, Compared) if asked else None
    effects = {"replaces": Effect.CHANGE, "coexists": Effect.NONE}
    verdicts = {one.pair: one.verdict for one in (reply.verdicts if reply else ()) if one.pair < len(asked)}
    return [
        pair._replace(effect=effects.get(verdicts.get(at, ""), pair.effect)) for at, pair in enumerate(pairs)
    ]
