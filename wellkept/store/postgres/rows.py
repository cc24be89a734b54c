"""Records to rows and back, and filters to SQL. Values only ever travel as bound parameters."""

import json
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, TypeVar

from pydantic import BaseModel

from wellkept.models import clock
from wellkept.models.details import Details
from wellkept.models.links import Link
from wellkept.models.messages import EVERYONE
from wellkept.models.records import Filter, LogFilter, Record, fingerprint

Model = TypeVar("Model", bound=BaseModel)
Parameters = dict[str, Any]

PUBLISHED = """(m.batch IS NULL OR NOT EXISTS (SELECT 1 FROM logs AS l
    WHERE (l.workspace, l.log, l.topic, l.id) = (m.workspace, 'batches', '', m.batch)))"""
CURRENT_STATE = "CASE WHEN m.state = 'active' AND m.expires_at <= %(now)s THEN 'expired' ELSE m.state END"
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


def _one_of(column: str, name: str, values: Sequence[Any], parameters: Parameters) -> str:
    if len(values) == 1:  # Equality lets an index be read in order.
        parameters[name] = encode(values[0])
        return f"{column} = %({name})s"
    parameters[name] = encode(list(values))
    return f"{column} = ANY(%({name})s::text[])"


def _in_any_case(text: str) -> str:
    """As a regular expression. What the server takes for a letter's other case depends on its locale."""
    cases = ("".join({one, one.lower()[0], one.upper()[0]}) for one in text)
    return "".join(f"[{one}]" if len(one) > 1 else re.escape(one) for one in cases)


def spaces(where: Filter, table: str) -> tuple[str, Parameters]:
    """A condition on a table's `workspace` and `kind`."""
    parameters: Parameters = {}
    clauses = [_one_of(f"{table}.workspace", "workspaces", where.workspaces, parameters)]
    if where.kinds is not None:
        clauses.append(_one_of(f"{table}.kind", "kinds", where.kinds, parameters))
    return " AND ".join(clauses), parameters


def condition(where: Filter) -> tuple[str, Parameters]:
    """A condition on `records AS m`."""
    first, parameters = spaces(where, "m")
    choices: dict[str, Sequence[Any] | None] = {
        "m.id": where.ids,
        "m.fingerprint": where.fingerprints,
        "m.thread": where.threads,
        "m.type": where.types,
        "m.scope": where.scopes,
        CURRENT_STATE: where.states,
    }
    clauses = [first]
    for number, (column, values) in enumerate(choices.items()):
        if values is not None:
            clauses.append(_one_of(column, f"choice{number}", values, parameters))
    clauses.append(_one_of("m.batch", "batch", [where.batch], parameters) if where.batch else PUBLISHED)
    if where.fingerprints is not None and where.only_current:  # There is an index of just these.
        clauses.append("m.state = 'active'")
    if where.id_start:
        parameters["id_start"] = encode(where.id_start)
        clauses.append("starts_with(m.id, %(id_start)s)")
    if where.linked_to:
        relation, targets = where.linked_to
        parameters["relation"] = encode(relation)
        linked = [
            _one_of("workspace", "link_spaces", where.workspaces, parameters),
            "TRUE" if targets is None else _one_of("target", "targets", targets, parameters),
            "relation = %(relation)s",
        ]
        clauses.append(
            f"(m.workspace, m.id) IN (SELECT workspace, source FROM links WHERE {' AND '.join(linked)})"
        )
    if where.projects is not None:
        named = [name or "" for name in where.projects]
        clauses.append(_one_of("coalesce(m.project, '')", "projects", named, parameters))
    if where.pinned is not None:
        clauses.append("m.pinned" if where.pinned else "NOT m.pinned")
    for number, start in enumerate(where.word_starts):
        parameters[f"word{number}"] = f"(^|[^a-zA-Z0-9]){_in_any_case(encode(start))}"
        text = "concat_ws(' ', m.title, m.cue, m.body, array_to_string(m.tags, ' '))"
        clauses.append(f"{text} ~ %(word{number})s")
    if where.positions is not None:
        parameters["threads"], parameters["positions"] = (
            [encode(x[n]) for x in where.positions] for n in (0, 1)
        )
        clauses.append(
            "m.thread = ANY(%(threads)s::text[]) AND (m.thread, m.position) "
            "IN (SELECT * FROM unnest(%(threads)s::text[], %(positions)s::bigint[]))"
        )
    optional = {
        "m.tags @> %(tags)s::text[]": where.tags,
        "m.at >= %(since)s": where.since,
        "m.at <= %(until)s": where.until,
    }
    parameters |= {
        "now": clock.now(),
        "tags": encode(list(where.tags)),
        "since": where.since,
        "until": where.until,
    }
    return " AND ".join(clauses + [clause for clause, given in optional.items() if given]), parameters


def log_condition(where: LogFilter) -> tuple[str, Parameters]:
    exact = {"workspace": where.workspace, "log": where.log, "topic": where.topic, "role": where.role}
    exact["sent_from"] = where.sender
    parameters: Parameters = {name: encode(value) for name, value in exact.items() if value is not None}
    clauses = [f"{name} = %({name})s" for name in parameters]
    for column, values in (("id", where.ids), ("cause_by", where.causes)):
        if values is not None:
            clauses.append(_one_of(column, column, values, parameters))
    if where.contains is not None:
        parameters["contains"] = encode(where.contains)
        clauses.append("strpos(text, %(contains)s) > 0")
    if where.recipient is not None:
        parameters["recipients"] = encode([where.recipient, EVERYONE])
        clauses.append("(send_to IS NULL OR send_to && %(recipients)s::text[])")
    return " AND ".join(clauses), parameters
