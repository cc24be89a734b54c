"""Records to rows and back."""

import json
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, TypeVar

from pydantic import BaseModel

from wellkept.models.details import Details
from wellkept.models.links import Link
from wellkept.models.records import Record, fingerprint

Model = TypeVar("Model", bound=BaseModel)
Parameters = dict[str, Any]

_JSON = {"metadata", "details", "data"}
# PostgreSQL's text cannot hold NUL. Two characters that Unicode keeps for such uses stand in for it.
_ESCAPES = {"\0": "\ufdd0\ufdd1", "\ufdd0": "\ufdd0\ufdd0"}
_ORIGINALS = {escape: original for original, escape in _ESCAPES.items()}
_NEEDS_ESCAPE, _ESCAPED = re.compile("|".join(_ESCAPES)), re.compile("|".join(_ORIGINALS))


RECORD_COLUMNS = [name for name in Record.model_fields if name != "links"]
RECORD_WITH_LINKS = f"""{", ".join(RECORD_COLUMNS)}, ARRAY(
    SELECT ARRAY[relation, target, note] FROM links WHERE (workspace, source) = (m.workspace, m.id)
    ORDER BY ordinal)"""
ADD_LINKS = """INSERT INTO links SELECT %(workspace)s, %(id)s, ordinal, relation, target, note
    FROM unnest(%(relations)s::text[], %(targets)s::text[], %(notes)s::text[])
        WITH ORDINALITY AS given (relation, target, note, ordinal)"""


def link_columns(links: Sequence[Link]) -> Parameters:
    return {f"{field}s": [encode(getattr(link, field)) for link in links] for field in Link._fields}


def encode(value: Any) -> Any:
    if isinstance(value, Details):
        value = value.stored()
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    if isinstance(value, list | tuple):
        return [*map(encode, value)]
    return (
        _NEEDS_ESCAPE.sub(lambda match: _ESCAPES[match[0]], str(value)) if isinstance(value, str) else value
    )


def decode(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [*map(decode, value)]
    if isinstance(value, datetime):
        return value.astimezone(UTC)
    return _ESCAPED.sub(lambda match: _ORIGINALS[match[0]], value) if isinstance(value, str) else value


def columns(model: type[BaseModel]) -> str:
    return ", ".join(model.model_fields)


def placeholders(model: type[BaseModel]) -> str:
    return ", ".join(f"%({name})s" for name in model.model_fields)


def to_row(model: BaseModel) -> Parameters:
    return {name: encode(value) for name, value in model}


def from_row(model: type[Model], row: Sequence[Any]) -> Model:
    named = zip(model.model_fields, row, strict=True)
    return model.model_validate({name: json.loads(x) if name in _JSON else decode(x) for name, x in named})


def lexeme_prefix(workspace: str, kind: str) -> str:
    return fingerprint(workspace, kind)[:12]


def lexeme(prefix: str, term: str) -> str:
    return prefix + re.sub(r"['\\\0]", "", term[:200])


def tsvector(prefix: str, terms: Iterable[str]) -> str:
    return " ".join(f"'{lexeme(prefix, term)}'" for term in terms)
