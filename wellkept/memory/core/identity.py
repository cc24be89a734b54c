"""When two texts count as the same one."""

from wellkept.language.english import ARTICLES
from wellkept.language.wording import plain_form, split
from wellkept.models.enums import FACT_KINDS, HISTORY_KINDS, MemoryKind
from wellkept.models.records import Record, fingerprint

_LONGEST_NORMALISED = 1000


def identify(record: Record) -> Record:
    """Set the fingerprint. Case and symbols stay in it: `-d` is not `-D`, and C is not C#."""
    if record.kind in (MemoryKind.ANSWER, MemoryKind.TOOL):
        record.fingerprint = fingerprint(record.kind, record.cue)
    elif record.kind in FACT_KINDS and len(record.body) <= _LONGEST_NORMALISED:
        words = [word.key for word in split(plain_form(record.body)) if word.key not in ARTICLES]
        when = record.fact.happened or ""  # "I ran yesterday" is news each time.
        record.fingerprint = fingerprint(record.kind, record.speaker or "", when, *(words or [record.body]))
    elif record.kind is MemoryKind.TASK:
        record.fingerprint = fingerprint(record.kind, *_spelling(record.cue), "", *_spelling(record.body))
    elif record.kind not in HISTORY_KINDS:  # Such a one keeps the key that it arrived with.
        record.fingerprint = fingerprint(record.kind, record.speaker or "", record.cue, record.body)
    return record


def _spelling(text: str) -> list[str]:
    """Without the full stop, or the case of ordinary words."""
    return [
        word.lower() if word.isalpha() and len(word) > 1 else word for word in text.rstrip(". \n").split()
    ]


def question_key(question: str) -> str:
    """A hash that is equal for one question typed in two ways."""
    return fingerprint(*(word.key for word in split(plain_form(question))))
