"""Where an agent's notes go if the server cannot tell its project, so that not every repository sees them."""

from collections.abc import Callable, Mapping
from typing import Any

from wellkept.memory.facade import Memory
from wellkept.models.projects import UNFILED

_WRITE_NOTES = ("record_project_memory", "record_personal_memory")  # The second draws them from messages.
_ADVICE = (
    f"This server cannot tell which project you are in, so these notes are in {UNFILED!r}, which no "
    "repository sees. Give each to record_project_memory again, with its id in `replaces` and the "
    "repository's folder as `project`."
)


def would_be_unfiled(tool: str, memory: Memory, arguments: Mapping[str, Any]) -> bool:
    """A note on `files` is refused instead, since they are nowhere without a project."""
    return tool in _WRITE_NOTES and not memory.is_placed and not arguments.get("files")


def as_unfiled(memory: Memory, record: Callable[[Memory], dict[str, Any]]) -> dict[str, Any]:
    view = memory.in_project(UNFILED, by_default=True)
    is_new = view.project.warning  # Which would read as if the agent had mistyped a name.
    reply = record(view)
    warnings = [one for one in reply.get("warnings", ()) if not (is_new and one.startswith(is_new))]
    has_notes = any(one.get("project") == UNFILED for one in reply["memories"])
    return reply | {"warnings": [*warnings, _ADVICE] if has_notes else warnings}
