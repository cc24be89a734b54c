"""Learning from the calls of a session, in the order in which they were made.

They may come all at once from a transcript, or one at a time from a hook. Either way the session's latest
calls are read back from the log and searched together with the new ones.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, islice

from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects.registry import register
from wellkept.memory.tool_use import identity, log, upkeep
from wellkept.memory.tool_use.cures import counting
from wellkept.memory.tool_use.cures.attempts import attempts_of
from wellkept.memory.tool_use.cures.findings import FoundCure, disproved_warnings, findings
from wellkept.memory.tool_use.failures import note_steps_between
from wellkept.memory.tool_use.intake import kept_calls
from wellkept.models import clock
from wellkept.models.records import LogEntry, Record, fingerprint
from wellkept.models.tool_calls import ToolCall

_LOOKED_BACK = 60
_IN_A_TRANSACTION = 400


@dataclass
class Batch:
    """New calls of one session, and what they show. It is made outside the transaction that stores it."""

    session: str
    calls: dict[str, ToolCall]
    entries: dict[str, list[LogEntry]]
    findings: dict[str, FoundCure]  # By a key for this sighting.
    outdated_warnings: list[str]


@dataclass
class Stored:
    counts: Counter[str] = field(default_factory=Counter)  # Of the new calls, by tool.
    lessons: list[Record] = field(default_factory=list)
    guidelines: set[str] = field(default_factory=set)  # The names of those that are now behind.


def record_calls(space: Workspace, calls: Sequence[ToolCall], warnings: list[str]) -> Counter[str]:
    """Outside a transaction. Masks and logs the calls, and returns how many of each tool's were new.

    No model is run, and no guideline is rewritten: after the last batch, call `memory.tools.catch_up`.
    """
    return record_kept(space, kept_calls(space, calls, warnings)).counts


def record_kept(space: Workspace, calls: Sequence[ToolCall]) -> Stored:
    """For calls that are already in the form in which they are kept."""
    space.require_writable()
    stored = Stored()
    for session_id, given in identity.by_session(space, calls).items():
        earlier = log.latest_of_session(space, session_id, _LOOKED_BACK)
        context = _leading_up_to(given, earlier)
        rest = iter(given.items())
        while part := dict(islice(rest, _IN_A_TRANSACTION)):
            seen = identity.counted(space, list(part))
            if new := {key: call for key, call in part.items() if key not in seen}:
                batch = prepare(space, session_id or f"{clock.now():%F}", context | part, new)
                with space.writing(index=False):
                    store(space, batch, stored)
            context = dict(list((context | part).items())[-_LOOKED_BACK:])
    return stored


def _leading_up_to(given: Mapping[str, ToolCall], logged: Mapping[str, ToolCall]) -> dict[str, ToolCall]:
    """Hooks may have logged some of a transcript's calls already, and some that it does not hold yet."""
    end = max(call.create_time or clock.now() for call in given.values())
    return {
        key: call for key, call in logged.items() if key not in given and (call.create_time or end) <= end
    }


def prepare(
    space: Workspace,
    session: str,
    stream: Mapping[str, ToolCall],
    new: dict[str, ToolCall],
) -> Batch:
    """`stream` holds the new calls in their places among the others. A finding must span a new call."""
    note_steps_between(list(stream.values()))
    attempts, position = attempts_of(stream), {key: at for at, key in enumerate(stream)}
    new_before = [0, *accumulate(key in new for key in stream)]
    sightings = {
        fingerprint(finding.key, finding.occasion or session): finding
        for finding in findings(attempts)
        if new_before[position[finding.calls[0]]] < new_before[position[finding.calls[-1]] + 1]
    }
    entries = {key: log.entries_for(space, call, key) for key, call in new.items()}
    outdated = disproved_warnings([attempt for attempt in attempts if attempt.key in new])
    return Batch(session, new, entries, sightings, outdated)


def store(space: Workspace, batch: Batch, stored: Stored) -> None:
    """Inside a transaction. Another process may have counted some of the calls in the meantime."""
    if not batch.calls:
        return
    project = register(space, only_if_named=True)
    marked = [*(key for key, call in batch.calls.items() if call.call_id), *batch.findings]
    repeats = set(marked) - identity.count_once(space, marked)
    fresh = [key for key in batch.calls if key not in repeats]
    logged = log.append(space, (entry for key in fresh for entry in batch.entries[key]), project)
    for key, finding in batch.findings.items():
        last = batch.calls.get(finding.calls[-1])
        at = (last and last.create_time) or clock.now()
        if key not in repeats and (
            lesson := counting.store_finding(space, finding, project, batch.session, at)
        ):
            stored.lessons.append(lesson)
            logged.setdefault(finding.tool, [])
    counting.drop_warnings(space, batch.outdated_warnings, project)
    upkeep.mark_behind(space, logged, project)
    stored.counts.update(batch.calls[key].tool_name for key in fresh)
    stored.guidelines.update(logged)
