"""A chat message, as OpenAI, Anthropic, ReMe and MetaGPT each write it."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    WithJsonSchema,
    field_serializer,
    model_validator,
)

from wellkept.models import limits
from wellkept.models.arguments import Batch, Name, Time, as_names, as_string, read_as, without_blanks
from wellkept.models.response_items import as_chat_message

EVERYONE = "<all>"
INJECTED = ("long_term_memory", "memory")  # The names under which AgentScope replays memory to the model.
_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "function": "tool", "developer": "system"}


def address(value: Any) -> Any:
    """MetaGPT routes by class: a class or an instance stands for its dotted name."""
    if isinstance(value, str | int | float | list | dict):
        return value
    kind = value if isinstance(value, type) else type(value)
    return f"{kind.__module__}.{kind.__name__}"


def _addresses(value: Any) -> Any:
    listed = as_names(value)
    return [
        address(one) for one in (listed if isinstance(listed, list | tuple | set | frozenset) else [listed])
    ]


def _role(value: Any) -> Any:
    name = value.strip().lower() if isinstance(value, str) else None
    return _ROLES.get(name, name) if name in (*_ROLES, *_ROLES.values()) else value


def _content(value: Any) -> Any:
    if isinstance(value, Mapping):
        return [value]
    if isinstance(value, list):
        value = [{"type": "text", "text": block} if isinstance(block, str) else block for block in value]
        if not all(isinstance(block, Mapping) for block in value):
            raise ValueError("must be a text, null or a list of blocks")
    elif len(str(value)) > limits.TEXT:
        raise ValueError(f"must have at most {limits.TEXT} characters")
    return value


def text_of(content: Any) -> str:
    if isinstance(content, list):
        texts = (block.get("text") if isinstance(block, dict) else block for block in content)
        return "\n".join(text for text in texts if isinstance(text, str))
    return "" if content is None else str(content)


Address = Annotated[Name, BeforeValidator(address)]
Blocks = list[dict[str, JsonValue]]
_PlainText = Annotated[str, Field(max_length=limits.TEXT)]


class Message(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    role: Annotated[Name, BeforeValidator(_role)] = "user"
    content: Annotated[_PlainText | Blocks, BeforeValidator(_content), as_string] = ""
    id: Name | None = None
    name: Name | None = None
    time_created: Time | None = None
    tool_calls: Annotated[Blocks, WithJsonSchema({"type": "array", "items": {"type": "object"}})] = []
    tool_call_id: Name | None = None
    cause_by: Address | None = None
    sent_from: Address | None = None
    send_to: Annotated[set[Name], BeforeValidator(_addresses)] = {EVERYONE}
    instruct_content: dict[str, JsonValue] | None = None
    metadata: dict[str, JsonValue] = {}

    @model_validator(mode="before")
    @classmethod
    def _read(cls, given: Any) -> Any:
        if isinstance(given, cls):
            return given
        if isinstance(given, BaseModel):  # Another library's message.
            given = given.model_dump(mode="json")
        if isinstance(given, Mapping):
            given = as_chat_message(given)
            if isinstance(legacy := given.get("function_call"), Mapping):  # OpenAI's older form.
                given = {**given, "tool_calls": [legacy]}
            if not given.keys() & {"content", "tool_calls"}:
                raise ValueError("a message needs `content`, as in {role, content}")
            given = {"time_created": given.get("timestamp") or given.get("created_at"), **given}
            spaces = {"content": given["content"]} if isinstance(given.get("content"), str) else {}
            return without_blanks(given) | spaces
        return given

    @field_serializer("send_to")
    def _in_order(self, send_to: set[str]) -> list[str]:
        return sorted(send_to)

    @property
    def text(self) -> str:
        """The content without its images, tool uses or other blocks."""
        return text_of(self.content)

    def __str__(self) -> str:
        return f"{self.role}: {self.text}"

    def to_dict(self) -> dict[str, Any]:
        return {"role": self.role, "content": self.content}

    def dump(self) -> str:
        return self.model_dump_json(exclude_none=True)

    @classmethod
    def load(cls, dumped: str) -> Self:
        return cls.model_validate_json(dumped)


def shown_with(*fields: str) -> WithJsonSchema:
    """A list of messages whose schema names only the fields that a tool has use for."""
    kinds = {"tool_calls": {"type": "array", "items": {"type": "object"}}}
    kinds["send_to"] = {"type": "array", "items": {"type": "string"}}
    properties = {name: kinds.get(name, {"type": "string"}) for name in ("role", "content", *fields)}
    return WithJsonSchema({"type": "array", "items": {"type": "object", "properties": properties}})


MessageLike = Annotated[BaseModel | Mapping[str, Any], read_as(Message)]
Messages = Annotated[Sequence[BaseModel | Mapping[str, Any]], read_as(Batch[Message])]
