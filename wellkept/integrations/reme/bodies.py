"""What ReMe's clients send, and the envelope that they get back."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

from wellkept.models.arguments import Batch, Name, Names, without_blanks
from wellkept.models.messages import Message


class Envelope(BaseModel):
    answer: str = ""
    success: bool = True
    metadata: dict[str, Any] = {}
    messages: list[dict[str, Any]] | None = None


class Body(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    workspace_id: str = ""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        return {k: v for k, v in given.items() if v is not None} if isinstance(given, Mapping) else given


class Trajectory(BaseModel):
    messages: Batch[Message] = []
    score: Annotated[float, Field(ge=0, le=1)] | None = None
    metadata: dict[str, JsonValue] = {}

    _blanks = model_validator(mode="before")(without_blanks)


class Summary(Body):
    trajectories: Batch[Trajectory] = []


class Conversation(BaseModel):
    messages: Batch[Message] = []


class Conversations(Body):
    trajectories: Batch[Conversation] = []
    messages: Batch[Message] = []
    user_name: str = "user"


class Question(Body):
    query: str
    top_k: int = 3


class Usage(Body):
    workspace_id: str = Field()
    memory_dicts: Batch[dict[str, Any]]
    update_utility: bool


class Pruning(Body):
    workspace_id: str = Field()
    freq_threshold: int
    utility_threshold: float


class CallResults(Body):
    tool_call_results: Batch[Any]


class ToolNames(Body):
    model_config = ConfigDict(coerce_numbers_to_str=False)

    tool_names: str


class StoreAction(Body):
    action: str
    src_workspace_id: str = ""
    memory_ids: Names[Name] = []
    path: str = ""
