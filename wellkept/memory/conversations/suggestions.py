"""Statements that may be worth keeping. The agent is asked about each one once."""

from contextlib import suppress

from wellkept.language.chunks import shorten
from wellkept.memory.core.workspace import Workspace
from wellkept.models.enums import FACT_KINDS, MemoryState
from wellkept.models.errors import StoreError
from wellkept.models.prompts import quote
from wellkept.models.records import LogEntry, thread_of_session

_MOST_OFFERED = 2
_ASKING = (
    "### Worth keeping?\nThe user said this earlier. If it will hold beyond this task, keep it: "
    "call update_memory with its id and state active."
)


def offer(space: Workspace, session_id: str) -> str:
    """For a prompt: those of this conversation that have not been offered yet. Empty if there are none."""
    where = space.own(
        kinds=FACT_KINDS, states=[MemoryState.SUGGESTED], threads=[thread_of_session(session_id)]
    )
    if space.read_only or not (found := {one.id: one for one in space.store.find(where, _MOST_OFFERED)}):
        return ""
    new = []
    with suppress(StoreError), space.writing(index=False, wait_briefly=True):
        new = space.store.append(
            LogEntry(workspace=space.name, log="seen", topic="offers", id=key) for key in found
        )
    lines = [quote(f"- {shorten(found[entry.id].body, 300)} (id {entry.id})") for entry in new]
    return "\n".join([_ASKING, *lines]) if lines else ""
