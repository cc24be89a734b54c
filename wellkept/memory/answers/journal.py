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


def erase_mentions(space: Workspace, erased: Collection[Record], *, by_their_words: bool = True) -> None:
    """Inside a transaction. A decision goes if it rested on these memories, or asked in their words.

    One that only listed such a memory beside a better one loses just that part.
    """
    if not erased or not (entries := space.store.read_log(log_of(space))):
        return
    ids, cues = {record.id for record in erased}, {record.cue[: _LONGEST_QUESTION - 10] for record in erased}
    texts = (f"{record.cue[:2000]} {record.body[:2000]}" for record in erased if by_their_words)
    words = {term for text in texts for term in terms(text)}
    kept = []
    for entry in entries:
        matched, asked = entry.data.get("matched", []), set(terms(entry.text))
        rests_on_another = bool(matched) and matched[0] not in ids
        repeats_it = 2 * len(asked & words) >= max(1, len(asked))
        if entry.text[: _LONGEST_QUESTION - 10] not in cues and (
            rests_on_another or not (matched or repeats_it)
        ):
            kept.append(
                entry.model_copy(
                    update={"data": entry.data | {"matched": [x for x in matched if x not in ids]}}
                )
            )
    if kept != entries:
        space.store.trim_log(log_of(space))
        space.store.append(kept)
