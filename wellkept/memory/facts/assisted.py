"""An LLM's verdict on doubtful pairs of facts."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from wellkept.memory.core.assist import Assistant
from wellkept.memory.facts.change import Effect

_COMPARE = """Each pair holds an older and a newer fact about a person. Answer `replaces` only if the older
cannot still be true once the newer is, `coexists` if both can hold, and otherwise `unsure`. Retiring a true
fact is the worse error."""


class Verdict(BaseModel):
    pair: int
    verdict: Literal["replaces", "coexists", "unsure"]


class Compared(BaseModel):
    verdicts: list[Verdict]


def compare(assistant: Assistant, pairs: Sequence[tuple[str, str]]) -> dict[int, Effect]:
    """By the pair's number, for those that the LLM is sure of."""
    data = [{"pair": number, "older": older, "newer": newer} for number, (older, newer) in enumerate(pairs)]
    reply = assistant.ask("compare facts", _COMPARE, data, Compared) if pairs else None
    return {
        one.pair: Effect.CHANGE if one.verdict == "replaces" else Effect.NONE
        for one in (reply.verdicts if reply else ())
        if one.verdict != "unsure" and 0 <= one.pair < len(pairs)
    }
