"""Argument types that the library, the tools and the CLI share, and the check that enforces them."""

import functools
import inspect
import json
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Annotated, Any, ParamSpec, TypeVar, get_type_hints

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    JsonValue,
    StringConstraints,
    ValidationError,
    WithJsonSchema,
    create_model,
)
from pydantic_core import to_json

from wellkept.language.contents import is_all_private, reopened, without_private
from wellkept.models import limits
from wellkept.models.clock import now, parse_stretch, parse_time, parse_ttl
from wellkept.models.enums import MemoryKind, MemoryScope, MemoryType
from wellkept.models.errors import InvalidInputError

P = ParamSpec("P")
T = TypeVar("T")
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
ALL_PRIVATE = "is all in private tags, so there is nothing to store"


def _not_blank(text: str) -> str:
    if not text or text.isspace():
        raise ValueError("must not be blank")
    return text


def _not_all_private(text: str) -> str:
    if is_all_private(text):
        raise ValueError(ALL_PRIVATE)
    return text


def _public(name: str) -> str:
    """Names and paths are stored with no masker on the way."""
    return without_private(_not_all_private(name))


def _public_name(name: str) -> str:
    return _public(_not_blank(name)).strip()


def _public_tags(value: Any) -> Any:
    if not isinstance(tags := as_names(value), list) or not all(isinstance(tag, str) for tag in tags):
        return tags
    return [tag for tag in reopened(tags) if not is_all_private(tag)]


def _names_a_time(value: object) -> object:
    parse_stretch(value, now())
    return value


def from_json(value: Any) -> Any:
    """Clients often send an object or a list as a JSON string."""
    if not isinstance(value, str):
        return value
    try:
        parsed = json.loads(value)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"is not valid JSON ({error})") from None
    check_size(parsed)
    return parsed


def as_list(value: Any) -> Any:
    """A list of texts or objects, from a JSON string or a single item. Commas stay in the text."""
    if isinstance(value, str) and value.lstrip().startswith(('["', "[{", "[]", "[ ", "[\n")):
        try:
            return from_json(value)
        except InvalidInputError:
            raise
        except ValueError:
            return [value]
    return [value] if isinstance(value, str | Mapping | BaseModel) else value


def as_objects(value: Any) -> Any:
    return as_list(from_json(value))


def as_names(value: Any) -> Any:
    """A list of short names, from a JSON string or one with commas."""
    if isinstance(value, str):
        value = from_json(value) if value.lstrip().startswith("[") else value.split(",")
    if isinstance(value, list):
        return [item for item in value if item is not None and str(item).strip()]
    return value


def _json_object(value: Any) -> Any:
    parsed = from_json(value)
    if len(text := to_json(parsed, inf_nan_mode="strings")) > limits.METADATA:
        raise ValueError(
            f"must be at most {limits.METADATA:,} bytes of JSON. Long text belongs in the memory"
        )
    return {} if parsed is None else json.loads(text)


def without_blanks(fields: Any) -> Any:
    """Clients send null or "" for a field that they mean to leave out."""
    if not isinstance(fields, Mapping):
        return fields
    return {
        name: value
        for name, value in fields.items()
        if value is not None and not (isinstance(value, str) and (not value or value.isspace()))
    }


as_string = WithJsonSchema({"type": "string"})
_AnyText = Annotated[str, Field(max_length=limits.TEXT), AfterValidator(_not_blank)]
Text = Annotated[_AnyText, AfterValidator(_not_all_private)]
Query = Annotated[str, Field(max_length=limits.QUERY), AfterValidator(_not_blank)]
Cue = Annotated[Query, AfterValidator(_not_all_private)]  # A question that is stored.
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=limits.NAME), AfterValidator(_public_name)
]
Names = Annotated[list[T], Field(max_length=limits.BATCH), BeforeValidator(as_names)]
Texts = Annotated[list[_AnyText], Field(max_length=limits.BATCH), BeforeValidator(as_list)]
Batch = Annotated[list[T], Field(max_length=limits.BATCH), BeforeValidator(as_objects)]
Tags = Annotated[list[Name], Field(max_length=limits.TAGS), BeforeValidator(_public_tags)]
Paths = Annotated[
    list[Annotated[str, Field(min_length=1, max_length=4096), AfterValidator(_public)]],
    Field(max_length=limits.FILES),
    BeforeValidator(as_list),
]
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0, le=2**53)]
TopK = Annotated[int, Field(ge=1, le=limits.TOP_K)]
TokenBudget = Annotated[int, Field(ge=50, le=100_000)]
Metadata = Annotated[dict[str, JsonValue], BeforeValidator(_json_object)]


def read_as(strict: Any) -> GetPydanticSchema:
    """Marks a loose annotation, which is for callers' type checkers, as validated into `strict`."""
    return GetPydanticSchema(lambda _, handler: handler.generate_schema(strict))


Time = Annotated[datetime, BeforeValidator(parse_time), as_string]
TimeLike = Annotated[datetime | str, read_as(Time)]
# A time, or a stretch such as "last week", which is read once the present and the zone are known.
When = Annotated[datetime | str, read_as(Annotated[Any, AfterValidator(_names_a_time), as_string])]
TtlLike = Annotated[
    timedelta | str | float, read_as(Annotated[timedelta, BeforeValidator(parse_ttl), as_string])
]
TypeLike = Annotated[MemoryType | str, read_as(MemoryType)]
ScopeLike = Annotated[MemoryScope | str, read_as(MemoryScope)]
KindLike = Annotated[MemoryKind | str, read_as(MemoryKind)]
Scopes = Annotated[Sequence[MemoryScope | str], read_as(Names[MemoryScope])]
Commands = Annotated[
    Sequence[str] | str,
    read_as(
        Annotated[
            list[Annotated[str, Field(max_length=limits.NAME)]],
            Field(max_length=limits.TAGS),
            BeforeValidator(as_list),
        ]
    ),
]
Kinds = Annotated[Sequence[MemoryKind | str], read_as(Names[MemoryKind])]


def check_size(value: object, nesting: int = limits.NESTING, characters: float = limits.CALL) -> None:
    """Refuse input that is too deep, too large or not text, before anything recurses into it."""
    level, size = [value], 0
    for _ in range(nesting + 1):
        below: list[object] = []
        for item in level:
            size += len(item) if isinstance(item, str) else 1
            if isinstance(item, str) and not item.isascii() and _HALF_A_CHARACTER.search(item):
                raise InvalidInputError("is not valid unicode: it holds half of a surrogate pair")
            if isinstance(item, int) and item.bit_length() > limits.NUMBER_BITS:
                raise InvalidInputError("holds a number of thousands of digits. Give it as text")
            if isinstance(item, BaseModel):
                below += [field for _, field in item]
            elif isinstance(item, Mapping):
                below += [*item, *item.values()]
            elif isinstance(item, list | tuple | set):
                below += item
            if size + len(below) > characters:
                raise InvalidInputError(f"is over the limit of {limits.CALL:,} characters for one call")
        if not (level := below):
            return
    raise InvalidInputError(f"is nested more than {limits.NESTING} levels deep")


def explain(error: ValidationError) -> str:
    """Name each bad argument and what is valid. The input is left out: it may be huge, or secret."""
    problems = []
    for problem in error.errors(include_input=False, include_url=False)[:5]:
        location = "".join(
            f"[{part}]" if isinstance(part, int) else f".{part[:60]}" for part in problem["loc"]
        )
        message = problem["msg"].removeprefix("Value error, ").rstrip(".")
        if problem["type"] == "missing":
            message = "is required and must not be blank"
        problems.append(f"{location[1:]}: {message}" if location else message)
    return "; ".join(problems) + "."


def arguments_model(function: Callable[..., Any]) -> type[BaseModel]:
    """A model of the function's parameters, all but the first."""
    hints = get_type_hints(function, include_extras=True)
    fields: dict[str, Any] = {
        name: (hints[name], ... if parameter.default is parameter.empty else parameter.default)
        for name, parameter in list(inspect.signature(function).parameters.items())[1:]
    }
    config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False, arbitrary_types_allowed=True)
    return create_model(function.__name__, __config__=config, **fields)


def validate(model: type[BaseModel], arguments: Mapping[str, Any]) -> dict[str, Any]:
    for name, value in arguments.items():
        try:
            check_size(value)
        except InvalidInputError as error:
            raise InvalidInputError(f"{name}: {error}.") from None
    try:
        return dict(model.model_validate(arguments))
    except ValidationError as error:
        raise InvalidInputError(explain(error)) from None


def checked(method: Callable[P, T]) -> Callable[P, T]:
    """Validate and convert a method's arguments by their annotations, or raise InvalidInputError."""
    signature = inspect.signature(method)
    model = functools.cache(lambda: arguments_model(method))  # Built on first use, for a quick start.

    @functools.wraps(method)
    def wrapper(*args: Any, **kwargs: Any) -> T:
        (_, owner), *given = signature.bind(*args, **kwargs).arguments.items()
        call: Callable[..., T] = method
        return call(owner, **validate(model(), dict(given)))

    return wrapper
