"""How each kind of record is cut up for the indexes."""

from collections import Counter
from collections.abc import Sequence

from wellkept.language.chunks import chunks, sentences
from wellkept.language.identifiers import exact_terms
from wellkept.language.terms import terms
from wellkept.models.enums import MemoryKind
from wellkept.models.records import Passage, Record

_CUE_CHARACTERS = 1000
_LESSON_CHARACTERS = 1200


def passages(record: Record) -> list[Passage]:
    """A cue is embedded on its own, so that it can be compared like with like. Its terms go everywhere."""
    names = " ".join([record.title, *record.tags, *record.details.labels()])
    labels = terms(names) + exact_terms(names)
    if record.kind is MemoryKind.TASK:  # A lesson's cue is too general to be found by itself.
        cue = record.cue[:_CUE_CHARACTERS]
        texts = [f"{cue}\n{text}" for text in chunks(record.body, _LESSON_CHARACTERS)]
        return [_passage(text, labels) for text in texts + record.details.other_cues()]
    cues = [_passage(text, labels) for text in chunks(record.cue, _CUE_CHARACTERS)]
    shared = cues[0].terms[:40] if cues else labels
    texts = chunks(record.body) + chunks(record.details.content)
    if record.kind is not MemoryKind.MESSAGE:  # A message's asides become facts.
        texts = _with_asides(texts)
    return cues + [_passage(record.details.in_context(text), shared) for text in texts]


def _passage(text: str, further_terms: Sequence[str]) -> Passage:
    return Passage(text, [*terms(text), *exact_terms(text), *further_terms])


def _with_asides(texts: list[str]) -> list[str]:
    """In a long text, a sentence with no word in common with its passage would be lost in its vector."""
    asides = []
    for text in texts if len(texts) > 1 else ():
        worded = {sentence: set(terms(sentence)) for sentence in sentences(text)}
        uses = Counter(term for own in worded.values() for term in own)
        asides += [s for s, own in worded.items() if len(own) >= 3 and all(uses[term] == 1 for term in own)]
    return list(dict.fromkeys(texts + asides))
