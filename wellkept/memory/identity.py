"""When two texts count as the same one."""

from wellkept.memory.text.wording import plain_form, split
from wellkept.models.enums import MemoryKind
from wellkept.models.records import Record, fingerprint


def identify(record: Record) -> Record:
    """Set the fingerprint. Case and symbols stay in it: `-d` is not `-D`, and C is not C#."""
    if record.kind in (MemoryKind.ANSWER, MemoryKind.TOOL):
        record.fingerprint = fingerprint(record.kind, record.cue)
    else:
        record.fingerprint = fingerprint(record.kind, record.speaker or "", record.cue, record.body)
    return record


def question_key(question: str) -> str:
    """A hash that is equal for one question typed in two ways."""
    return fingerprint(*(word.key for word in split(plain_form(question))))
