"""A record with named fields, as an answer, a lesson or a fact."""

import json
import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, TypeAdapter

from wellkept.language.credentials import Masker
from wellkept.memory.core.identity import identify
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.records import new_fact
from wellkept.memory.transfer.restore import Item
from wellkept.models import clock
from wellkept.models.arguments import Count, Cue, Metadata, Name, Share, Tags, Text, Time, without_blanks
from wellkept.models.enums import MemoryKind, MemoryScope, MemoryState, MemoryType
from wellkept.models.records import Record, fingerprint

_OTHER_NAMES = {
    "query": "question prompt",
    "response": "answer",
    "content": "text note notes fact memory body observation lesson",
    "created_at": "created date at time timestamp",
    "updated_at": "updated modified",
    "type": "memory_type",
    "tags": "tag labels",
}
_FIELD_OF = {other: name for name, others in _OTHER_NAMES.items() for other in others.split()}
_UUID = re.compile(r"(?i)[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}")
_ABOUT_THE_USER = re.compile(r"(?:I|My|(?:The u|U)ser)(?:['’]\w+)? ")
_LEAST_DIMENSIONS = 64
_NAME = TypeAdapter(Name)
_FIRST_PERSON = re.compile(r"(?i)(?:I|my|we|our)\b")


def _tags(value: Any) -> Any:
    return (
        re.split(r"[,;|]", value) if isinstance(value, str) and not value.lstrip().startswith("[") else value
    )


def _share(value: Any) -> Any:
    text = value.replace(",", ".").strip() if isinstance(value, str) else ""
    return float(text[:-1]) / 100 if text.endswith("%") else text or value


class Fields(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, extra="allow")

    id: Name | None = None
    query: Cue | None = None
    response: Text | None = None
    when_to_use: Cue | None = None
    content: Text | None = None
    type: Name | None = None
    scope: MemoryScope = MemoryScope.USER
    tags: Annotated[Tags, BeforeValidator(_tags)] = []
    confidence: Annotated[Share, BeforeValidator(_share)] = 1.0
    requires_verification: bool = False
    archived: bool = False
    state: Name = "active"
    access_count: Count = 0
    created_at: Time | None = None
    updated_at: Time | None = None
    expires_at: Time | None = None
    metadata: Metadata = {}


def field_name(heading: str) -> str:
    name = re.sub(r"[\s_-]+", "_", heading.strip(" \t\xa0:*").lower())
    return _FIELD_OF.get(name, name)


def from_fields(space: Workspace, given: dict[str, Any], masker: Masker) -> list[Item]:
    return [record_from_fields(space, given, masker, named_by_content=True)]


def record_from_fields(
    space: Workspace, given: dict[str, Any], masker: Masker, *, named_by_content: bool = False
) -> Record:
    """With `named_by_content`, the same fields give the same id, so that a second import adds nothing."""
    named: dict[str, Any] = {}
    for key, value in sorted(without_blanks(given).items(), key=lambda pair: field_name(pair[0]) != pair[0]):
        named[key if field_name(key) in named else field_name(key)] = value
    fields = Fields.model_validate(named)
    if fields.query and not fields.response and "response" in map(field_name, given):
        raise ValueError("has a question but no answer")
    if not (text := fields.response or fields.content):
        raise ValueError("has no text. Give `content`, or `query` and `response`")
    zone = space.engine.zone
    created = clock.in_zone(fields.created_at or clock.now(), zone)
    body = masker.answer(fields.query or "", text).strip()
    if cue := (masker.question(fields.query or "") or masker.text(fields.when_to_use or "")).strip():
        kind = MemoryKind.ANSWER if fields.query else MemoryKind.TASK
        usual = MemoryType.CONVERSATION if fields.query else MemoryType.WORKFLOW
        record = identify(space.new(kind=kind, type=usual, cue=cue, body=body, at=created))
    else:
        record = new_fact(space, body, created)
        if not _ABOUT_THE_USER.match(body):  # A note, which the profile leaves out.
            record.type = MemoryType.DOCUMENT
    _fill_in(record, fields, masker)
    if fields.created_at:
        record.created_at = created
        record.updated_at = clock.in_zone(fields.updated_at or created, zone)
    record.expires_at = fields.expires_at and clock.in_zone(fields.expires_at, zone)
    if not named_by_content:
        return record
    # The file's own id may be a row number, or a customer's. Only a UUID is taken to name the memory.
    everything = json.dumps(named, sort_keys=True, default=str)
    record.id = fields.id if fields.id and _UUID.fullmatch(fields.id) else fingerprint(everything)
    if fields.id and fields.id != record.id:
        record.metadata["id"] = fields.id
    return record


def _fill_in(record: Record, fields: Fields, masker: Masker) -> None:
    tags = fields.tags
    if fields.type and fields.type.lower() in list(MemoryType):
        record.type = MemoryType(fields.type)
    elif fields.type:
        tags = [*tags, fields.type]
    record.tags = list(dict.fromkeys(masker.json(tags)))
    record.scope, record.confidence, record.access_count = (
        fields.scope,
        fields.confidence,
        fields.access_count,
    )
    others = (fields.model_extra or {}) | fields.metadata
    record.metadata = masker.json({name: value for name, value in others.items() if not _is_a_vector(value)})
    if fields.archived or fields.state.lower() in ("archived", "deleted", "superseded"):
        record.state = MemoryState.ARCHIVED
    elif fields.state.lower() not in list(MemoryState):  # Such as Texas.
        record.metadata["state"] = fields.state
    record.details.requires_verification = fields.requires_verification
    if fields.response and fields.content and fields.content != fields.response:
        record.details.content = masker.text(fields.content)


def _is_a_vector(value: Any) -> bool:
    """Another model's embedding is of no use here."""
    if isinstance(value, str):
        return value.count(",") >= _LEAST_DIMENSIONS and bool(re.fullmatch(r"\[[\d\s.,eE+-]+\]", value))
    long = isinstance(value, list) and len(value) >= _LEAST_DIMENSIONS
    return (
        long and all(isinstance(x, int | float) for x in value) and any(isinstance(x, float) for x in value)
    )


def from_mem0(space: Workspace, given: dict[str, Any], masker: Masker) -> list[Item]:
    """Each fact is about its `user_id`, who becomes its speaker."""
    fields = {name: value for name, value in given.items() if name not in ("categories", "score")}
    record = record_from_fields(
        space, {"tags": given.get("categories")} | fields, masker, named_by_content=True
    )
    person = _NAME.validate_python(str(given.get("user_id") or "user"))
    record.speaker = None if person == "user" else person
    record.type = MemoryType.FACT if given.get("user_id") else record.type
    return [identify(record)]


def is_dated(record: Record) -> bool:
    """Whether its file said when it was made."""
    return record.at == record.created_at


class _Entity(BaseModel):
    name: Name
    entitytype: Name = "entity"
    observations: list[str | dict[str, Any]] = []  # Some forks of the server give each a time.


def from_graph(space: Workspace, given: dict[str, Any], masker: Masker) -> list[Item]:
    """An entity or a relation of the MCP project's memory server."""
    if "relationtype" in given:
        parts = [given.get(key) for key in ("from", "relationtype", "to")]
        if not all(isinstance(part, str) and part.strip() for part in parts):
            raise ValueError("a relation needs `from`, `relationType` and `to`")
        stated = " ".join(map(str, parts)).replace("_", " ")
        record = record_from_fields(space, {"content": stated}, masker, named_by_content=True)
        record.tags = list(dict.fromkeys(masker.text(_NAME.validate_python(end)) for end in parts[::2]))
        return [record]
    entity = _Entity.model_validate(without_blanks(given))
    name = entity.name.replace("_", " ")
    mention = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE if len(name) > 4 else re.NOFLAG)
    items = []
    for observation in [one for one in entity.observations if str(one).strip()] or [entity.entitytype]:
        given = observation if isinstance(observation, dict) else {"content": observation}
        key = next((key for key in given if field_name(key) == "content"), "content")
        if isinstance(text := given.get(key), str) and text.strip() and not masker.public(text).strip():
            continue
        if isinstance(text, str) and not (mention.search(text) or _FIRST_PERSON.match(text)):
            given = given | {key: f"{name}: {text}"}
        items += from_fields(space, given | {"tags": [entity.name, entity.entitytype]}, masker)
    return items
