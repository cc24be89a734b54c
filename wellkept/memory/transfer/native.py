"""The lines of Wellkept's own export."""

from typing import Any

from pydantic import TypeAdapter

from wellkept.language.credentials import Masker
from wellkept.memory.core.export import VERSION
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.tasks.outline import RunOutline
from wellkept.memory.transfer.restore import Item
from wellkept.models.arguments import Name
from wellkept.models.enums import MemoryKind
from wellkept.models.messages import Message
from wellkept.models.records import LogEntry, Record
from wellkept.models.tasks import Lesson
from wellkept.models.tool_calls import ToolCall

_NAME = TypeAdapter(Name)
_OUTLINES = TypeAdapter(list[RunOutline])


def read(space: Workspace, line: dict[str, Any], masker: Masker) -> list[Item]:
    if "format" in line:
        if "end" not in line and line.get("version") not in range(1, VERSION + 1):
            raise ValueError(f"this export is newer than version {VERSION}. Upgrade Wellkept")
        return []
    item = checked_record(line["memory"]) if "memory" in line else _checked_entry(line["entry"])
    if "," in _NAME.validate_python(item.workspace):
        raise ValueError("workspace: must not hold a comma")
    return [item]


def checked_record(fields: Any) -> Record:
    """What a kind keeps in `details` is checked too, so that an edited file cannot break later reads."""
    record = Record.model_validate(fields)
    if not record.body.strip():
        raise ValueError("body: must not be blank")
    if record.kind is MemoryKind.TASK:
        Lesson.of(record)
        _OUTLINES.validate_python(record.details.get("courses", []))
    return record


def _checked_entry(fields: Any) -> LogEntry:
    entry = LogEntry.model_validate(fields)
    if entry.log == "calls":
        ToolCall.model_validate({"tool_name": entry.topic} | entry.data)
    elif entry.log == "messages":
        Message.model_validate({"content": entry.text} | entry.data)
    return entry
