"""Keeping each guideline's record in step with its calls.

Writing a guideline takes far longer than logging a call. So a write only marks it as behind, and it is
rewritten afterwards, outside the transaction. One that is read in the meantime is written for that reader.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from wellkept.language.errors import telling_line
from wellkept.language.signatures import signature
from wellkept.memory.core.identity import identify
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.tool_use.cures.causes import cause_of
from wellkept.memory.tool_use.cures.lookup import is_for_another_cause, remedy_of, stored_cures
from wellkept.memory.tool_use.guideline import figures_of, measure, write_guideline
from wellkept.memory.tool_use.log import KEPT_CALLS, as_call, calls_of
from wellkept.models.enums import MemoryKind, MemoryType
from wellkept.models.records import LogEntry, Record, fingerprint
from wellkept.models.tool_calls import ToolCall


def mark_behind(space: Workspace, logged: Mapping[str, Sequence[LogEntry]], project: str | None) -> None:
    """Inside a transaction."""
    known = {record.cue: record for record in _guidelines(space, logged, project)}
    for name, entries in logged.items():
        if not (record := known.get(name)) and entries:
            record = _new(space, name, project)
            record.body = figures_of(name, [as_call(entry) for entry in entries[-KEPT_CALLS:]])
        if record and not record.guideline.behind:
            record.guideline.behind = True
            space.save(record, index=name not in known)


def catch_up(
    space: Workspace, names: Collection[str] | None = None, advice: Mapping[str, str] | None = None
) -> None:
    """Outside a transaction: rewrite those tools' guidelines, or all, if they are behind."""
    if names is None:
        records = space.store.find(space.own(kinds=[MemoryKind.TOOL]))
    else:
        records = _guidelines(space, names, space.named_project)
    for record in (record for record in records if record.guideline.behind):
        log = calls_of(space, record.cue, record.project)
        last = space.store.read_log(log, 1)
        record.guideline.advice = (advice or {}).get(record.cue) or record.guideline.advice
        up_to_date(space, record)
        with space.writing():
            for stored in space.store.find(space.own(ids=[record.id])):
                record.guideline.behind = space.store.read_log(log, 1) != last
                stored.body, stored.details, stored.author = record.body, record.details, space.author
                stored.at = space.present()
                space.save(stored, index=True)


def up_to_date(space: Workspace, record: Record) -> Record:
    """The guideline with the text that its calls now give. Nothing is stored."""
    if not record.guideline.behind:
        return record
    log = calls_of(space, record.cue, record.project)
    entries = space.store.read_log(replace(log, workspace=record.workspace))

    def cure_of(failed: ToolCall) -> str:
        where = space.beside(record, projects=[record.project, None])
        found = stored_cures(space, where, [signature(telling_line(failed.output))])
        cause = failed.cause or cause_of(failed.output)
        return next((remedy_of(one) for one in found if not is_for_another_cause(one, cause)), "")

    if calls := [as_call(entry) for entry in entries]:
        record.guideline.statistics = measure(calls)
        record.body = write_guideline(record.cue, calls, record.guideline.advice, cure_of)
    return record


def refresh(space: Workspace, name: str, project: str | None) -> None:
    """Inside a transaction, after calls were restored or moved."""
    space.store.trim_log(calls_of(space, name, project), keep=KEPT_CALLS)
    record = next(iter(_guidelines(space, [name], project)), None) or _new(space, name, project)
    record.guideline.behind = True
    up_to_date(space, record).guideline.behind = False
    space.save(record, index=True)


def join_guidelines(space: Workspace, project: str) -> None:
    """Inside a transaction, after two projects were merged: each tool gets one guideline again."""
    guidelines = space.store.find(space.own(kinds=[MemoryKind.TOOL], projects=[project]))
    for name, count in Counter(record.cue for record in guidelines).items():
        if count > 1:
            space.store.delete(space.own(ids=[record.id for record in guidelines if record.cue == name][1:]))
            refresh(space, name, project)


def _guidelines(space: Workspace, names: Collection[str], project: str | None) -> list[Record]:
    keys = [fingerprint(MemoryKind.TOOL, name) for name in names]
    return space.store.find(space.own(fingerprints=keys, projects=[project]))


def _new(space: Workspace, name: str, project: str | None) -> Record:
    body = f"There is no history for {name}."
    return identify(
        space.new(kind=MemoryKind.TOOL, type=MemoryType.SUMMARY, cue=name, body=body, project=project)
    )
