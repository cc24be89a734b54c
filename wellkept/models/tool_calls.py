"""What tool memory takes and returns."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue, WithJsonSchema, model_validator
from pydantic.json_schema import SkipJsonSchema

from wellkept.models.arguments import Batch, Name, Time, read_as, without_blanks

_LARGEST_COST = 10**12


def _unknown_if_absurd(cost: Any) -> Any:
    """-1 is ReMe's way to say that it is not known. A vast one would overflow the tool's statistics."""
    try:
        return None if float(cost) == -1 or not abs(float(cost)) <= _LARGEST_COST else cost
    except OverflowError:
        return None
    except (TypeError, ValueError):
        return cost


_Cost = BeforeValidator(_unknown_if_absurd)


class ToolCall(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    tool_name: Name
    input: Annotated[JsonValue, WithJsonSchema({"type": "object"})] = {}
    output: Annotated[JsonValue, WithJsonSchema({"type": "string"})] = ""
    success: bool | None = None  # If it is not given, the output tells.
    time_cost: Annotated[Annotated[float, Field(ge=0, description="Seconds")] | None, _Cost] = None
    token_cost: Annotated[Annotated[int, Field(ge=0)] | None, _Cost] = None
    create_time: Time | None = None
    call_id: SkipJsonSchema[Name | None] = None  # The client's. A call that has one is counted once.
    session_id: SkipJsonSchema[Name | None] = None  # The conversation that it was made in.
    useful: SkipJsonSchema[bool | None] = None  # The LLM's verdict on the result, if it gave one.
    after: SkipJsonSchema[list[str]] = []  # If it cured an error: what other tools did in between.
    cause: SkipJsonSchema[str] = ""  # If it failed: hashes that stand for why, from its whole output.

    _blanks = model_validator(mode="before")(without_blanks)


ToolCalls = Annotated[Sequence[ToolCall | Mapping[str, Any]], read_as(Batch[ToolCall])]


class CallsRecorded(BaseModel):
    recorded: int
    tools: dict[str, int]
    warnings: list[str] = []


class Statistics(BaseModel):
    calls: int = 0
    success_rate: float | None = None
    median_seconds: float | None = None
    worst_seconds: float | None = None
    mean_tokens: int | None = None


class Guideline(BaseModel):
    id: str | None = None
    tool_name: str
    text: str
    statistics: Statistics = Statistics()
    project: str | None = None
