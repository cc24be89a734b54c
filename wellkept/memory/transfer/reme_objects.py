"""ReMe's memory objects, to and from records."""

import hashlib
import json
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from wellkept.language.arguments import as_text
from wellkept.language.contents import is_all_private
from wellkept.language.credentials import Masker
from wellkept.memory.core.identity import identify
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.records import new_fact
from wellkept.memory.tool_use.guideline import measure, write_guideline
from wellkept.memory.tool_use.intake import as_kept
from wellkept.memory.tool_use.log import KEPT_CALLS, as_entry, read_calls
from wellkept.memory.transfer.native import public_record
from wellkept.memory.transfer.restore import Item
from wellkept.models import clock
from wellkept.models.arguments import (
    Batch,
    Count,
    Metadata,
    Name,
    Query,
    Text,
    Time,
    from_json,
    without_blanks,
)
from wellkept.models.details import GuidelineDetails, LessonDetails, Outcome
from wellkept.models.enums import MemoryKind, MemoryType
from wellkept.models.format_1 import upgrade_fields
from wellkept.models.links import Relation
from wellkept.models.personal import Fact
from wellkept.models.records import Record, fingerprint
from wellkept.models.tool_calls import Statistics, ToolCall

KINDS = (MemoryKind.TASK, MemoryKind.PERSONAL, MemoryKind.TOOL)


class _Counters(BaseModel):
    freq: Count = 0
    utility: Count = 0
    outcome: Outcome = "success"


class RemeMemory(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    memory_id: Name | None = None
    experience_id: Name | None = None  # The older shape.
    memory_type: Literal["task", "personal", "tool"] = "task"
    when_to_use: Query = ""
    content: Text = ""
    score: float = 0
    time_created: Time | None = None
    time_modified: Time | None = None
    author: Name | None = None
    target: Name = "user"
    metadata: Metadata = {}
    tool_call_results: Batch[ToolCall] = []
    messages: list[Annotated[Record, BeforeValidator(upgrade_fields)]] = []  # In a dump of ours.

    _blanks = model_validator(mode="before")(without_blanks)


def to_reme(space: Workspace, record: Record) -> dict[str, Any]:
    metadata = dict(record.metadata)
    shown: dict[str, Any] = {
        "workspace_id": record.workspace.replace("%2C", ","),
        "memory_id": record.id,
        "memory_type": record.kind.value if record.kind in KINDS else "personal",
        "when_to_use": record.cue or str(metadata.get("keywords") or record.body[:200]),
        "content": record.body,
        "score": 0.0,
        "time_created": local_time(space, record.created_at if record.cue else record.at),
        "time_modified": local_time(space, record.updated_at),
        "author": record.author or "",
        "metadata": metadata,
    }
    if record.kind is MemoryKind.TASK:
        lesson = record.lesson
        shown["score"] = lesson.score or 0.0
        metadata |= {"when_to_use": record.cue, "experience": record.body, "outcome": lesson.outcome}
        metadata |= {"freq": lesson.frequency, "utility": lesson.utility}
        metadata.setdefault("confidence", record.confidence)
    elif record.kind is MemoryKind.TOOL:
        shown["tool_call_results"] = [
            _call(space, call) for call in read_calls(space, record.cue, record.project)
        ]
    else:
        when = Fact.of(record).happened
        metadata.setdefault("keywords", shown["when_to_use"])
        metadata.setdefault(
            "source_message", next(iter(record.targets(Relation.DRAWN_FROM).values()), record.body)
        )
        metadata.setdefault("observation_type", "personal_info_with_time" if when else "personal_info")
        metadata |= {"time_info": when} if when else {}
        shown |= {"target": record.speaker or "user", "reflection_subject": ""}
    return shown


def from_reme(space: Workspace, fields: dict[str, Any], masker: Masker) -> list[Item]:
    fields = _out_of_its_node(fields)
    given, zone = RemeMemory.model_validate(fields), space.engine.zone
    cue, body = masker.text(given.when_to_use).strip(), masker.text(given.content)
    if not (cue if given.memory_type == "tool" else body):
        raise ValueError(f"{'when_to_use' if given.memory_type == 'tool' else 'content'}: must not be blank")
    made = given.time_created or given.metadata.get("created_time")
    at = clock.in_zone(clock.parse_time(made or clock.now()), zone)
    calls = [
        as_kept(space, call.model_copy(update={"tool_name": cue}), masker)
        for call in given.tool_call_results[-KEPT_CALLS:]
    ]
    if given.memory_type == "personal":
        record = new_fact(space, body, at, speaker=None if given.target == "user" else given.target)
    elif given.memory_type == "tool":
        # A guideline that we wrote is made again. One that ReMe's LLM wrote stays as advice.
        advice = (
            "" if body.startswith(f"{cue}: ") else " ".join(body.partition("## Statistics")[0].split()[:150])
        )
        for call, result in zip(
            calls, list(fields.get("tool_call_results") or ())[-len(calls) :], strict=False
        ):
            call.useful = (
                False
                if isinstance(result, dict) and result.get("evaluation") and not result.get("score")
                else None
            )
        body = write_guideline(cue, calls, advice) if calls else body or f"There is no history for {cue}."
        record = identify(space.new(kind=MemoryKind.TOOL, type=MemoryType.SUMMARY, cue=cue, body=body, at=at))
        record.details = GuidelineDetails(advice=advice, statistics=measure(calls) if calls else Statistics())
    else:
        record = identify(
            space.new(kind=MemoryKind.TASK, type=MemoryType.WORKFLOW, cue=cue, body=body, at=at)
        )
        counts = _Counters.model_validate(given.metadata)
        score = given.score if 0 < given.score <= 1 else None
        record.details = LessonDetails(
            frequency=counts.freq, utility=counts.utility, outcome=counts.outcome, score=score
        )
    record.id = given.memory_id or given.experience_id or fingerprint(given.memory_type, cue, body)
    record.created_at, record.updated_at = at, clock.in_zone(given.time_modified or at, zone)
    record.author, record.metadata = record.author or given.author, masker.json(given.metadata)
    entries = [as_entry(space, call) for call in calls]
    for number, entry in enumerate(entries):
        entry.id = fingerprint(record.id, str(number), str(given.tool_call_results[number - len(calls)]))
    said = [
        public_record(one, masker)
        for one in given.messages
        if one.kind is MemoryKind.MESSAGE and not is_all_private(one.body)
    ]
    return [record, *entries, *(one.model_copy(update={"workspace": space.name}) for one in said)]


def _out_of_its_node(fields: dict[str, Any]) -> dict[str, Any]:
    """ReMe's vector store keeps the cue as a node's `content`, and the memory in the node's metadata."""
    inner = fields.get("metadata")
    if (
        "unique_id" not in fields
        or not isinstance(inner, dict)
        or not inner.keys() & {"content", "memory_type"}
    ):
        return fields
    own = {"memory_id": fields["unique_id"], "when_to_use": fields.get("content")}
    calls = {"tool_call_results": from_json(inner.get("tool_call_results") or [])}
    return {"content": fields.get("content")} | inner | own | calls


def local_time(space: Workspace, time: datetime) -> str:
    return f"{clock.on_clock(time, space.engine.zone):%Y-%m-%d %H:%M:%S}"


def _call(space: Workspace, call: ToolCall) -> dict[str, Any]:
    hashed = f"{json.dumps(call.input, sort_keys=True)}|{as_text(call.output)}".encode()
    return {
        "create_time": local_time(space, call.create_time or clock.now()),
        "tool_name": call.tool_name,
        "input": call.input,
        "output": call.output,
        "token_cost": call.token_cost,
        "success": call.success,
        "time_cost": call.time_cost or 0.0,
        "summary": "",
        "evaluation": "",
        "score": float(bool(call.success) and call.useful is not False),
        "is_summarized": True,
        "call_hash": hashlib.md5(hashed, usedforsecurity=False).hexdigest(),
        "metadata": {},
    }
