"""Records to rows and back."""

import json
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from pydantic import BaseModel
from pydantic_core import from_json

from wellkept.models.details import Details
from wellkept.models.errors import DamagedStoreError
from wellkept.models.records import Record

Model = TypeVar("Model", bound=BaseModel)
Parameters = dict[str, Any]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_TIMES = {"at", "valid_until", "created_at", "updated_at", "expires_at", "last_accessed_at", "revoked_at"}
_JSON = {"tags", "metadata", "details", "data", "workspaces", "links"}
_TO_JSON = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

RECORD_COLUMNS = [name for name in Record.model_fields if name != "links"]
RECORD_WITH_LINKS = f"""{", ".join(f"m.{name}" for name in RECORD_COLUMNS)}, (
    SELECT json_group_array(json_array(relation, target, note)) FROM links INDEXED BY links_by_source
    WHERE (workspace, source) = (m.workspace, m.id))"""
ADD_LINK = "INSERT INTO links (workspace, source, relation, target, note) VALUES (?, ?, ?, ?, ?)"
SECURE_DELETE = "INSERT INTO keywords (keywords, rank) VALUES ('secure-delete', ?)"


def encode(value: Any) -> Any:
    if type(value) is str:  # Most values are, and asking whether one is a pydantic model is slow.
        return value
    if isinstance(value, datetime):
        return (value - _EPOCH) // _MICROSECOND
    if isinstance(value, Details):
        return _TO_JSON(value.stored())
    if isinstance(value, list | tuple | dict):
        return _TO_JSON(value)
    return value


def decode_time(microseconds: int | None) -> datetime | None:
    return None if microseconds is None else _EPOCH + timedelta(microseconds=microseconds)


def to_row(model: BaseModel) -> Parameters:
    return {name: value if type(value) is str else encode(value) for name, value in vars(model).items()}


def decode(columns: Iterable[str], row: Sequence[Any]) -> Parameters:
    values = dict(zip(columns, row, strict=True))
    for name in values.keys() & _JSON:
        values[name] = from_json(values[name])
    for name in values.keys() & _TIMES:
        values[name] = decode_time(values[name])
    return values


def from_row(model: type[Model], row: Sequence[Any]) -> Model:
    try:
        return model.model_validate(decode(model.model_fields, row))
    except (ValueError, TypeError, OverflowError):
        damaged = dict(zip(model.model_fields, row, strict=True)).get("id")
        raise DamagedStoreError(f"The row of {damaged} is damaged; run `wellkept doctor`.") from None
