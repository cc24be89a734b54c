"""Learning from the calls of a session, in the order in which they were made."""

from collections import Counter
from collections.abc import Sequence

from wellkept.memory.core.workspace import Workspace
from wellkept.memory.tool_use.log import as_kept, log_calls
from wellkept.models.tool_calls import ToolCall


def record_calls(space: Workspace, calls: Sequence[ToolCall], warnings: list[str]) -> Counter[str]:
    """Outside a transaction. Masks and logs the calls, and returns how many of each tool's were new."""
    masker = space.masker()
    kept = [as_kept(space, call, masker) for call in calls]
    warnings += masker.warnings
    with space.writing():
        return log_calls(space, kept, {})
