"""How each kind of record is cut up for the indexes."""

from collections import Counter

from wellkept.language.chunks import chunks, sentences
from wellkept.language.terms import terms
from wellkept.models.enums import MemoryKind
from wellkept.models.records import Passage, Record

_CUE_CHARACTERS = 1000
_LESSON_CHARACTERS = 1200


def passages(record: Record) -> list[Passage]:
    """A cue is embedded on its own, so that it can be compared like with like. Its terms go everywhere."""
    labels = terms(" ".join(record.tags))
    if record.kind is MemoryKind.TASK:  # A lesson's cue is too general to be found by itself.
        texts = [
            f"{record.cue[:_CUE_CHARACTERS]}\n{text}" for text in chunks(record.body, _LESSON_CHARACTERS)
        ]
        texts += record.details.get("openings", [])  # How the tasks began that it was learnt from.
        return [Passage(text, terms(text) + labels) for text in texts]
    cues = [Passage(text, terms(text) + labels) for text in chunks(record.cue, _CUE_CHARACTERS)]
    shared = cues[0].terms[:40] if cues else labels
    texts = chunks(record.body) + chunks(record.details.get("content", ""))
    if record.kind is not MemoryKind.MESSAGE:  # A message's asides become facts.
        texts = _with_asides(texts)
    return cues + [Passage(text, [*shared, *terms(text)]) for text in texts]


def _with_asides(texts: list[str]) -> list[str]:
    """In a long text, a sentence with no word in common with its passage would be lost in its vector."""
    asides = []
    for text in texts if len(texts) > 1 else ():
        worded = {sentence: set(terms(sentence)) for sentence in sentences(text)}
        uses = Counter(term for own in worded.values() for term in own)
        asides += [s for s, own in worded.items() if len(own) >= 3 and all(uses[term] == 1 for term in own)]
    return list(dict.fromkeys(texts + asides))
