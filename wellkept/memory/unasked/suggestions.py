"""What a small model took for lasting in a transcript. The agent is asked about each one once."""

from wellkept.language.chunks import shorten
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.unasked.page import Line, remarked
from wellkept.models.enums import FACT_KINDS, MemoryState
from wellkept.models.records import LogEntry, LogFilter, Record, digest_id, short_id

_MOST, _LONGEST = 3, 240


def to_settle(space: Workspace) -> list[Line]:
    """The latest, from this project's conversations. `learn` has settled those of the ones that it read."""
    project = space.project.name if space.project else None
    found = space.store.find(
        space.own(kinds=FACT_KINDS, states=[MemoryState.SUGGESTED], projects=list({project, None}))
    )
    offered = _seen(space, "offers", [one.id for one in found])
    sources = {one.id: digest_id(one.details.session_id) for one in found if one.details.session_id}
    ours = {one.id for one in space.store.find(space.own(ids=[*sources.values()], projects=[project]))}
    ours -= _seen(space, "learnt", list(ours))
    fresh = [one for one in found if one.id not in offered and sources.get(one.id) in ours]
    latest = sorted(fresh, key=lambda one: one.at, reverse=True)[:_MOST]
    return [_line(one, sources[one.id]) for one in latest]


def note_offered(space: Workspace, ids: list[str]) -> None:
    space.store.append(LogEntry(workspace=space.name, log="seen", topic="offers", id=key) for key in ids)


def _seen(space: Workspace, topic: str, ids: list[str]) -> set[str]:
    return {entry.id for entry in space.store.read_log(LogFilter(space.name, "seen", topic, ids))}


def _line(suggestion: Record, conversation: str) -> Line:
    text = f'"{shorten(" ".join(suggestion.body.split()), _LONGEST)}"'
    remarks = f"id {short_id(suggestion.id)}", f"said in conversation {short_id(conversation)}"
    return Line(suggestion, "suggestion", remarked(text, *remarks))
