"""Whether a note or a fact that came after an answer may put it out of date."""

from wellkept.inference.judge import OUTDATES_UNSURE
from wellkept.language.terms import terms
from wellkept.memory.core import history
from wellkept.memory.core.workspace import Workspace
from wellkept.models.enums import FACT_KINDS
from wellkept.models.records import ACTIVE, Record

_CANDIDATES = 3
_NEAR = 0.3  # Cosine. Nearly every note that outdates a text is at least this close to it.
_CLOSE = 0.6  # Below it only the nearest is read. With no reader, it is reason enough to verify.
_LONGEST = 600


def outdated_by(space: Workspace, answer: Record) -> Record | None:
    """Outside a transaction. It is asked at each use, so a note that is undone leaves no mark."""
    later = space.visible(kinds=FACT_KINDS, states=ACTIVE, since=answer.at)
    if not space.store.find(later, 1):
        return None
    text = f"{answer.cue[:200]} {answer.body}"[:_LONGEST]
    hits = space.search(text, later, _CANDIDATES, [])
    near = [hit for hit in hits if hit.strength >= max(_NEAR, min(hits[0].strength, _CLOSE))][:_CANDIDATES]
    for hit, note in space.load(near):
        if answer.project and note.project not in (None, answer.project):
            continue
        if _replaced_its_words(space, note, answer) or _contradicts(space, note, text, hit.strength):
            return note
    return None


def _replaced_its_words(space: Workspace, note: Record, answer: Record) -> bool:
    """The note took over from one that the answer agrees with: the answer has the words that went."""
    said, now = set(terms(answer.body[:5000])) - set(terms(answer.cue)), set(terms(note.body))
    for old in history.predecessors(space, note, ["replaced"], limit=3):
        before = set(terms(old.body))
        if len(said & (before - now)) > len(said & (now - before)):
            return True
    return False


def _contradicts(space: Workspace, note: Record, answer: str, closeness: float) -> bool:
    engine = space.engine
    if engine.role == "hook" or not (judge := engine.readers.get(wait=engine.wait_for_models)):
        return closeness >= _CLOSE
    text = note.details.in_context(note.body)
    return judge.reads(answer) and judge.reads(text) and judge.outdates(answer, text) >= OUTDATES_UNSURE
