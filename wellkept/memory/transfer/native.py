"""The lines of Wellkept's own export."""

from typing import Any

from pydantic import TypeAdapter

from wellkept.language.contents import is_all_private
from wellkept.language.credentials import Masker
from wellkept.memory.core.export import VERSION
from wellkept.memory.core.identity import identify
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.transfer.restore import Item
from wellkept.models.arguments import ALL_PRIVATE, Name
from wellkept.models.decisions import LoggedDecision
from wellkept.models.format_1 import upgrade_fields
from wellkept.models.format_2 import demote_if_drawn
from wellkept.models.links import Relation
from wellkept.models.messages import Message
from wellkept.models.records import LogEntry, Record
from wellkept.models.tool_calls import ToolCall

_NAME = TypeAdapter(Name)


def read(space: Workspace, line: dict[str, Any], masker: Masker) -> list[Item]:
    if "format" in line:
        if "end" not in line and line.get("version") not in range(1, VERSION + 1):
            raise ValueError(f"this export is newer than version {VERSION}. Upgrade Wellkept")
        return []
    if "memory" in line:
        item: Item = public_record(_checked_record(line["memory"]), masker)
    else:
        item = _checked_entry(masker.public_json(line["entry"]))
    _NAME.validate_python(item.workspace)
    return [item]


def public_record(record: Record, masker: Masker) -> Record:
    """A record that we wrote is masked already, but earlier releases kept some private text."""
    if is_all_private(record.body) or is_all_private(record.cue):
        raise ValueError(ALL_PRIVATE)
    if (public := masker.public_json(fields := record.model_dump(mode="json"))) == fields:
        return record
    return identify(Record.model_validate(public | {"cue": masker.question(record.cue)}))


def _checked_record(fields: Any) -> Record:
    record = Record.model_validate(upgrade_fields(fields))
    if not record.body.strip():
        raise ValueError("body: must not be blank")
    if len(record.targets(Relation.REPLACED_BY)) > 1:
        raise ValueError("links: a memory is replaced by one other at most")
    if "title" not in fields:  # Format 3 always writes it.
        demote_if_drawn(record)
    record.batch = None
    record.links = list({link[:2]: link for link in record.links}.values())
    return record


def _checked_entry(fields: Any) -> LogEntry:
    entry = LogEntry.model_validate(fields)
    if entry.log == "batches":
        raise ValueError("log: is not one that an export holds")
    if entry.log == "unchecked" and entry.data:
        Record.model_validate(entry.data)
    elif entry.log == "calls":
        ToolCall.model_validate({"tool_name": entry.topic} | entry.data)
    elif entry.log == "messages":
        Message.model_validate({"content": entry.text} | entry.data)
    elif entry.log == "decisions":
        LoggedDecision.of(entry, None, None, wrong=False)
    return entry
