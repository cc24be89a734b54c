"""The log of recent decisions, for a person to look through."""

from collections.abc import Collection

from wellkept.language.chunks import shorten
from wellkept.language.terms import terms
from wellkept.memory.core.identity import question_key
from wellkept.memory.core.workspace import Workspace
from wellkept.models.decisions import LoggedDecision, MemoryDecision
from wellkept.models.entries import MemoryEntry
from wellkept.models.enums import MemoryKind
from wellkept.models.records import LogEntry, LogFilter, Record

_LONGEST_QUESTION = 2000


def log_of(space: Workspace, ids: list[str] | None = None) -> LogFilter:
    return LogFilter(space.name, "decisions", "", ids)


def note(space: Workspace, question: str, decision: MemoryDecision) -> None:
    """Inside a transaction. Of a stored answer it keeps only the id."""
    if kept := space.engine.settings.decision_log:
        data = {"action": decision.action.value, "reason": decision.reason, "matched": decision.matched}
        text = shorten(question, _LONGEST_QUESTION)
        space.store.append([LogEntry(workspace=space.name, log="decisions", text=text, data=data)])
    space.store.trim_log(log_of(space), keep=kept)


def recent(space: Workspace, limit: int, offset: int) -> list[LoggedDecision]:
    """The newest first."""
    entries = space.store.read_log(log_of(space), limit, offset)[::-1]
    firsts = {entry.id: next(iter(entry.data.get("matched", ())), "") for entry in entries}
    answers = {record.id: record for record in space.store.find(space.readable(ids=list(firsts.values())))}
    return [_as_logged(entry, answers.get(firsts[entry.id])) for entry in entries]


def _as_logged(entry: LogEntry, answer: Record | None) -> LoggedDecision:
    wrong = bool(
        answer and answer.kind is MemoryKind.ANSWER and question_key(entry.text) in answer.answer.never_for
    )
    return LoggedDecision.of(entry, MemoryEntry.of(answer) if answer else None, wrong=wrong)


def erase_mentions(space: Workspace, erased: Collection[Record]) -> None:
    """Inside a transaction: the decisions that name these memories, or whose question is in their words."""
    if not erased or not (entries := space.store.read_log(log_of(space))):
        return
    ids, cues = {record.id for record in erased}, {record.cue[: _LONGEST_QUESTION - 10] for record in erased}
    words = {term for record in erased for term in terms(f"{record.cue[:2000]} {record.body[:2000]}")}
    doomed = [
        entry.id
        for entry in entries
        if ids & set(entry.data.get("matched", ()))
        or entry.text[: _LONGEST_QUESTION - 10] in cues
        or 2 * len((asked := set(terms(entry.text))) & words) >= max(1, len(asked))
    ]
    space.store.trim_log(log_of(space, doomed))
