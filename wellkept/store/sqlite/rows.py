"""Records to rows and back, and filters to SQL. Values only ever travel as bound parameters."""

import json
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from pydantic import BaseModel
from pydantic_core import from_json

from wellkept.models import clock
from wellkept.models.details import Details
from wellkept.models.errors import DamagedStoreError
from wellkept.models.messages import EVERYONE
from wellkept.models.records import Filter, LogFilter, Record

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
PUBLISHED = """(m.batch IS NULL OR NOT EXISTS (SELECT 1 FROM logs AS l
    WHERE (l.workspace, l.log, l.topic, l.id) = (m.workspace, 'batches', '', m.batch)))"""
CURRENT_STATE = "iif(m.state = 'active' AND m.expires_at <= :now, 'expired', m.state)"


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


def _one_of(column: str, name: str, values: Sequence[Any], parameters: Parameters) -> str:
    if len(values) == 1:  # Equality lets SQLite read an index in order.
        parameters[name] = values[0]
        return f"{column} = :{name}"
    if len(values) == 2:  # Anything longer makes SQLite build a table.
        parameters[f"{name}a"], parameters[f"{name}b"] = values
        return f"{column} IN (:{name}a, :{name}b)"
    parameters[name] = encode(list(values))
    return f"{column} IN (SELECT value FROM json_each(:{name}))"


def _starts_a_word(start: str, name: str, parameters: Parameters) -> str:
    """LIKE rules most rows out quickly, but knows only ASCII's cases and no start of a word. GLOB decides."""
    cases = ("".join({one, one.lower()[0], one.upper()[0]}) for one in start)
    pattern = "".join(f"[{one}]" if len(one) > 1 or one in "*?[" else one for one in cases)
    parameters[name] = f"*[^a-zA-Z0-9]{pattern}*"
    parameters[f"{name}roughly"] = f"%{''.join(one if one.isascii() else '_' for one in start)}%"
    text = "(' ' || m.title || ' ' || m.cue || ' ' || m.body || iif(m.tags = '[]', '', m.tags))"
    return f"({text} LIKE :{name}roughly AND {text} GLOB :{name})"


def condition(where: Filter) -> tuple[str, Parameters]:
    """A condition on `records AS m`."""
    parameters: Parameters = {"now": encode(clock.now())}
    choices: dict[str, Sequence[Any] | None] = {
        "m.workspace": where.workspaces,
        "m.kind": where.kinds,
        "m.id": where.ids,
        "m.fingerprint": where.fingerprints,
        "m.thread": where.threads,
        "m.type": where.types,
        "m.scope": where.scopes,
        CURRENT_STATE: where.states,
    }
    clauses = [
        _one_of(column, f"choice{number}", values, parameters)
        for number, (column, values) in enumerate(choices.items())
        if values is not None
    ]
    clauses.append(_one_of("m.batch", "batch", [where.batch], parameters) if where.batch else PUBLISHED)
    if where.fingerprints is not None and where.only_current:  # There is an index of just these.
        clauses.append("m.state = 'active'")
    if where.id_start:
        parameters["id_start"] = where.id_start
        clauses.append("m.id BETWEEN :id_start AND :id_start || char(1114111)")
    if where.linked_to:
        parameters["relation"], targets = where.linked_to
        linked = [
            _one_of("workspace", "link_spaces", where.workspaces, parameters),
            "TRUE" if targets is None else _one_of("target", "targets", targets, parameters),
            "relation = :relation",
        ]
        sources = f"links INDEXED BY links_by_target WHERE {' AND '.join(linked)}"
        clauses.append(f"(m.workspace, m.id) IN (SELECT workspace, source FROM {sources})")
    if where.projects is not None:
        named = [name or "" for name in where.projects]
        clauses.append(_one_of("coalesce(m.project, '')", "projects", named, parameters))
    if where.pinned is not None:
        clauses.append(f"m.pinned = {int(where.pinned)}")
    if where.positions is not None:
        parameters["positions"] = encode(list(where.positions))
        clauses.append(
            "m.thread IS NOT NULL "
            "AND (m.thread, m.position) IN (SELECT value ->> 0, value ->> 1 FROM json_each(:positions))"
        )
    for number, tag in enumerate(where.tags):
        parameters[f"tag{number}"] = tag
        clauses.append(f":tag{number} IN (SELECT value FROM json_each(m.tags))")
    clauses += [_starts_a_word(word, f"word{at}", parameters) for at, word in enumerate(where.word_starts)]
    for name, bound, operator in (("since", where.since, ">="), ("until", where.until, "<=")):
        if bound:
            parameters[name] = encode(bound)
            clauses.append(f"m.at {operator} :{name}")
    return " AND ".join(clauses), parameters


def source(where: Filter) -> str:
    """`records AS m`, by the narrowest index. Left alone, SQLite walks a whole workspace to skip a sort."""
    for index, values in (
        ("id", where.ids),
        ("id", where.id_start),
        ("current" if where.only_current else "fingerprint", where.fingerprints),
        ("id", where.linked_to),
        ("pin", where.pinned or None),
        ("place", where.positions),
        ("place", where.threads),
        ("time", where.since),
    ):
        if values is not None:
            return f"records AS m INDEXED BY memories_by_{index}"
    return "records AS m"


def spaces(where: Filter) -> tuple[str, Parameters]:
    """The rows of `spaces` that the filter reaches into."""
    parameters: Parameters = {}
    clauses = [_one_of("workspace", "workspaces", where.workspaces, parameters)]
    if where.kinds is not None:
        clauses.append(_one_of("kind", "kinds", where.kinds, parameters))
    return f"spaces WHERE {' AND '.join(clauses)}", parameters


def log_condition(where: LogFilter) -> tuple[str, Parameters]:
    exact = {"workspace": where.workspace, "log": where.log, "topic": where.topic, "role": where.role}
    parameters: Parameters = {name: value for name, value in exact.items() if value is not None}
    clauses = [f"{name} = :{name}" for name in parameters]
    for column, values in (("id", where.ids), ("cause_by", where.causes)):
        if values is not None:
            clauses.append(_one_of(column, column, values, parameters))
    if where.contains is not None:
        parameters["contains"] = where.contains
        clauses.append("instr(text, :contains)")
    if where.sender is not None:
        parameters["sender"] = where.sender
        clauses.append("data ->> 'sent_from' = :sender")
    if where.recipient is not None:
        parameters |= {"recipient": where.recipient, "everyone": EVERYONE}
        listed = "SELECT 1 FROM json_each(data, '$.send_to') WHERE value IN (:recipient, :everyone)"
        clauses.append(f"(data -> 'send_to' IS NULL OR EXISTS ({listed}))")
    index = " INDEXED BY logs_by_id" if where.ids is not None else ""
    return f"logs{index} WHERE {' AND '.join(clauses)}", parameters
