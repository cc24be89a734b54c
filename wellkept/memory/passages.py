"""How each kind of record is cut up for the indexes."""

from wellkept.memory.text.chunks import chunks
from wellkept.memory.text.terms import terms
from wellkept.models.enums import MemoryKind
from wellkept.models.records import Passage, Record

_CUE_CHARACTERS = 1000


def passages(record: Record) -> list[Passage]:
    """A cue is embedded on its own, so that it can be compared like with like. Its terms go everywhere."""
    labels = terms(" ".join(record.tags))
    cues = [Passage(text, terms(text) + labels) for text in chunks(record.cue, _CUE_CHARACTERS)]
    shared = cues[0].terms[:40] if cues else labels
    if record.kind is MemoryKind.TASK:
        return cues + [Passage(text, [*shared, *terms(text)]) for text in chunks(record.body, 1200)]
    texts = chunks(record.body) + chunks(record.details.get("content", ""))
    return cues + [Passage(text, [*shared, *terms(text)]) for text in texts]
