"""The log of recent decisions, for a person to look through."""

from collections.abc import Callable, Collection, Sequence

from wellkept.language.chunks import shorten
from wellkept.language.terms import terms
from wellkept.memory.core.wordings import LONGEST_SHOWN, is_rejected
from wellkept.memory.core.workspace import Workspace
from wellkept.models.decisions import LoggedDecision, MemoryDecision
from wellkept.models.entries import MemoryEntry
from wellkept.models.enums import MemoryKind
from wellkept.models.links import Relation
from wellkept.models.records import LogEntry, LogFilter, Record


def log_of(space: Workspace, ids: list[str] | None = None) -> LogFilter:
    return LogFilter(space.name, "decisions", "", ids)


def note(space: Workspace, question: str, decision: MemoryDecision) -> None:
    """Inside a transaction. Of a stored answer it keeps only the id."""
    if kept := space.engine.settings.decision_log:
        data = {"action": decision.action.value, "reason": decision.reason, "matched": decision.matched}
        text = shorten(question, LONGEST_SHOWN)
        space.store.append([LogEntry(workspace=space.name, log="decisions", text=text, data=data)])
    space.store.trim_log(log_of(space), keep=kept)


def recent(space: Workspace, limit: int, offset: int) -> list[LoggedDecision]:
    """The newest first."""
    return _described(space, space.store.read_log(log_of(space), limit, offset)[::-1])


def erased_with(space: Workspace, erased: Collection[Record]) -> list[LoggedDecision]:
    """Those that forgetting these memories would erase, the newest first."""
    goes = goes_with(erased, by_their_words=True)
    return _described(space, [entry for entry in space.store.read_log(log_of(space))[::-1] if goes(entry)])


def drop_matches(space: Workspace, ids: Collection[str]) -> None:
    """Inside a transaction. A decision that only listed one of these memories loses just that part."""
    entries = space.store.read_log(log_of(space)) if ids else []
    if (kept := [_without(entry, ids) for entry in entries]) != entries:
        space.store.trim_log(log_of(space))
        space.store.append(kept)


def goes_with(erased: Collection[Record], *, by_their_words: bool) -> Callable[[LogEntry], bool]:
    """A decision goes if it rested on these memories, or asked in their words."""
    ids, cues = {record.id for record in erased}, {record.cue[: LONGEST_SHOWN - 10] for record in erased}
    texts = (f"{record.cue[:2000]} {record.body[:2000]}" for record in erased if by_their_words)
    words = {term for text in texts for term in terms(text)}
    edited = [record for record in erased if record.details.superseded_because == "edited"]

    def goes(entry: LogEntry) -> bool:
        if entry.text[: LONGEST_SHOWN - 10] in cues:
            return True
        if first := _first_match(entry):
            return first in ids or bool(_version_then(entry, edited))
        asked = set(terms(entry.text))
        return 2 * len(asked & words) >= max(1, len(asked))

    return goes


def _without(entry: LogEntry, ids: Collection[str]) -> LogEntry:
    matched = [one for one in entry.data.get("matched", ()) if one not in ids]
    return entry.model_copy(update={"data": entry.data | {"matched": matched}})


def _described(space: Workspace, entries: Sequence[LogEntry]) -> list[LoggedDecision]:
    ids = list({_first_match(entry) for entry in entries})
    answers = {record.id: record for record in space.store.find(space.readable(ids=ids))}
    earlier = space.store.find(space.own(linked_to=(Relation.REPLACED_BY, ids)))
    edited = [record for record in earlier if record.details.superseded_because == "edited"]
    described = []
    for entry in entries:
        answer = answers.get(_first_match(entry))
        told = _version_then(entry, edited) or answer
        wrong = bool(
            told and told.kind is MemoryKind.ANSWER and is_rejected(told, entry.text, told.answer.never_for)
        )
        now, then = (MemoryEntry.of(one) if one else None for one in (answer, told))
        described.append(LoggedDecision.of(entry, now, then, wrong=wrong))
    return described


def _first_match(entry: LogEntry) -> str:
    return next(iter(entry.data.get("matched", ())), "")


def _version_then(entry: LogEntry, edited: Sequence[Record]) -> Record | None:
    """Each edit leaves a copy of the text before it, so the log needs none for forgetting to find."""
    ends = {
        version.valid_until: version
        for version in edited
        if version.superseded_by == _first_match(entry)
        and version.valid_until
        and version.valid_until > entry.at
    }
    return ends[min(ends)] if ends else None
