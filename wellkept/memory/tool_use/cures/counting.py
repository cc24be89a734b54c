"""Storing what sessions show, and counting how often each cure worked."""

from collections.abc import Sequence
from datetime import datetime

from wellkept.memory.core import history
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.tool_use.cures.findings import FoundCure
from wellkept.memory.tool_use.cures.lookup import is_for_another_cause, label_of, vouch, with_tally
from wellkept.models.details import CureTally
from wellkept.models.enums import MemoryKind, MemoryState, MemoryType
from wellkept.models.links import Relation
from wellkept.models.records import ACTIVE, LogEntry, LogFilter, Record, fingerprint


def store_finding(
    space: Workspace, finding: FoundCure, project: str | None, session: str, at: datetime
) -> Record | None:
    """Inside a transaction. Returns the lesson, if there is one to show for it."""
    # A lesson that was archived stays so, however often it is seen again.
    known = _lessons(space, [finding.key], project, [*ACTIVE, MemoryState.ARCHIVED])
    if known:
        record = known[0]
        if not finding.worked and is_for_another_cause(record, finding.cause):
            return None
        record.lesson.support += 1
    elif (
        not finding.worked
        or (not finding.is_cure and _is_cured(space, finding, project))
        or (finding.tentative and not _seen_in_another_session(space, finding, project, session))
    ):
        return None
    else:
        record = _new(space, finding, project)
    if finding.sure:
        vouch(record, finding.cause, finding.content)
    if tally := record.lesson.tally:
        if finding.worked:
            tally.worked += 1
        else:
            tally.failed += 1
        record.body = with_tally(record.body, tally)
    record.at = max(record.at, at) if known else at
    space.save(record, index=not known or finding.is_cure)
    if finding.replaces and finding.worked:
        for warning in _lessons(space, [finding.replaces], project, ACTIVE):
            history.supersede(space, warning, record, "merged")
    return record


def drop_warnings(space: Workspace, keys: Sequence[str], project: str | None) -> None:
    """Inside a transaction, when they have stopped being true."""
    if keys and (stale := _lessons(space, keys, project, ACTIVE)):
        space.store.delete(space.own(ids=[record.id for record in stale]))


def _new(space: Workspace, finding: FoundCure, project: str | None) -> Record:
    record = space.new(
        kind=MemoryKind.TASK,
        type=MemoryType.WORKFLOW,
        cue=finding.when_to_use,
        body=finding.content,
        fingerprint=finding.key,
        project=project,
    )
    lesson = record.lesson
    lesson.source, lesson.outcome = ("error", "failure") if finding.signature else ("steps", "success")
    lesson.support = 2 if finding.tentative else 1
    if finding.is_cure:
        lesson.key = finding.key  # The cures of release 0.2 have none.
        lesson.tally = CureTally(worked=lesson.support - 1)
        record.link(Relation.CURES, label_of(finding.signature))
    return record


def _lessons(
    space: Workspace, keys: Sequence[str], project: str | None, states: Sequence[MemoryState]
) -> list[Record]:
    return space.store.find(space.own(fingerprints=keys, projects=[project], states=states))


def _is_cured(space: Workspace, finding: FoundCure, project: str | None) -> bool:
    cures = space.own(linked_to=(Relation.CURES, [label_of(finding.signature)]), projects=[project])
    return bool(finding.signature and space.store.find(cures, 1))


def _seen_in_another_session(space: Workspace, finding: FoundCure, project: str | None, session: str) -> bool:
    """Of a first sighting, only hashes are kept."""
    key, witness = fingerprint(project or "", finding.key), fingerprint(session)
    sighting = LogFilter(space.name, "seen", "findings", [key])
    if not (earlier := space.store.read_log(sighting)):
        space.store.append(
            [LogEntry(workspace=space.name, log="seen", topic="findings", id=key, text=witness)]
        )
    elif earlier[0].text != witness:
        space.store.trim_log(sighting)  # So that a lesson which is forgotten has to be earned again.
        return True
    return False
