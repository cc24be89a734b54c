"""A plan as a person is shown it."""

from collections import Counter
from collections.abc import Sequence

from wellkept.language.chunks import around, shorten
from wellkept.memory.core import marks
from wellkept.memory.forgetting.mentions import words_of
from wellkept.memory.forgetting.plan import Plan, Step
from wellkept.memory.forgetting.selection import version
from wellkept.models.entries import MemoryEntry
from wellkept.models.erasure import Change, Erasure
from wellkept.models.records import LogEntry, fingerprint

_OUT_OF_REACH = (
    "Clients' own transcripts, your exports and backups, and files that were imported are not changed."
)
_EXCERPT = 200  # Characters.


def described(plan: Plan, remains: Sequence[str], *, dry_run: bool) -> Erasure:
    """Once it is carried out, the reply repeats none of the words."""
    entries = {marks.of(entry): entry for entry in reversed(plan.entries.values())}
    listed = {key: entry for key, entry in reversed(entries.items()) if entry.log != "activity"}
    changes = [*map(_of_step, plan.steps.values()), *(_of_entry(plan, *pair) for pair in listed.items())]
    versions = [version(step.record) for step in plan.steps.values()]
    return Erasure(
        dry_run=dry_run,
        changes=changes if dry_run else [one.model_copy(update={"words": [], "text": ""}) for one in changes],
        memories=[MemoryEntry.of(record) for record in plan.erased.values()] if dry_run else [],
        memory_ids=list(plan.erased),
        log_entries=dict(Counter(entry.log for entry in entries.values())),
        code=fingerprint(*sorted([*versions, *listed]))[:8],
        remains=[*remains, _OUT_OF_REACH],
    )


def _of_step(step: Step) -> Change:
    record = step.record
    text = " → ".join(filter(None, [record.cue or record.title, record.body]))
    return Change(
        id=record.id,
        action="cut" if step.after else "erase",
        kind="conversation" if record.is_digest else record.kind.value,
        because=step.because,
        words=step.words,
        text=_excerpt(text, step.words),
        project=record.project,
    )


def _of_entry(plan: Plan, key: str, entry: LogEntry) -> Change:
    text = entry.text if entry.log == "decisions" else words_of(entry)
    words = plan.mentions.in_text(text) if plan.mentions else []
    return Change(
        id=key,
        action="erase",
        kind=f"log of {entry.log}",
        because="words" if words else "rests on one",
        words=words,
        text=_excerpt(text, words),
        project=entry.cause_by or None if entry.log == "calls" else None,
    )


def _excerpt(text: str, words: Sequence[str]) -> str:
    """Its start, or else the place where the words stand."""
    if words and words[0] not in text[:_EXCERPT]:
        return around(shorten(words[0], _EXCERPT).rstrip("…"), text)
    return shorten(text, _EXCERPT)
