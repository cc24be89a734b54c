"""How each kind of record is cut up for the indexes."""

from collections import Counter
from collections.abc import Sequence

from wellkept.language.chunks import chunks, sentences
from wellkept.language.figures import with_figures
from wellkept.language.identifiers import exact_terms
from wellkept.language.terms import terms
from wellkept.models.enums import HISTORY_KINDS, MemoryKind
from wellkept.models.links import Relation
from wellkept.models.records import ASSISTANT, Passage, Record

_CUE_CHARACTERS = 1000
_LESSON_CHARACTERS = 1200
_LONG_REQUEST, _MOST_FIGURES = 200, 8
_MOST_FILES = 6  # Of a commit. The names of more would drown its words.


def passages(record: Record) -> list[Passage]:
    """A cue is embedded on its own, so that it can be compared like with like. Its terms go everywhere."""
    files = [*record.targets(Relation.TOUCHED)][:_MOST_FILES]
    names = " ".join([record.title, *record.tags, *record.details.labels(), *files])
    labels = terms(names) + exact_terms(names)
    if record.kind is MemoryKind.TASK:  # A lesson's cue is too general to be found by itself.
        cue = record.cue[:_CUE_CHARACTERS]
        texts = [f"{cue}\n{text}" for text in chunks(record.body, _LESSON_CHARACTERS)]
        return [_passage(text, labels) for text in texts + record.details.other_cues()]
    cues = [_passage(text, labels) for text in chunks(record.cue, _CUE_CHARACTERS)]
    shared = cues[0].terms[:40] if cues else labels
    texts = chunks(record.body) + chunks(record.details.content)
    if record.kind not in HISTORY_KINDS:  # A message's asides become facts.
        texts = _with_asides(texts)
    elif _is_a_long_request(record):  # A figure is often given, or changed, in passing.
        texts = list(dict.fromkeys(texts + with_figures(record.body)[:_MOST_FIGURES]))
    return cues + [_passage(record.details.in_context(text), shared) for text in texts]


def _is_a_long_request(record: Record) -> bool:
    is_a_request = record.kind is MemoryKind.MESSAGE and record.speaker != ASSISTANT and not record.is_digest
    return is_a_request and len(record.body) > _LONG_REQUEST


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
