"""A short list of what is true of the person now."""

from wellkept.language.chunks import shorten
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.marks import live_marks
from wellkept.memory.facts.records import last_said
from wellkept.models.enums import MemoryKind, MemoryType
from wellkept.models.records import ACTIVE, Record

_LONGEST_FACT = 240


def profile_facts(space: Workspace, characters: int) -> list[Record]:
    """Pinned facts, then stated ones before drawn ones, standing ones before events, then the latest."""
    types = [kind for kind in MemoryType if kind is not MemoryType.DOCUMENT]
    facts = space.store.find(space.readable(kinds=[MemoryKind.PERSONAL], states=ACTIVE, types=types))
    marked = live_marks(space, facts)
    chosen = []
    for fact in sorted(facts, key=_worth, reverse=True):
        if fact.id not in marked and len(line(fact)) <= characters:
            characters -= len(line(fact)) + 1
            chosen.append(fact)
    return chosen


def line(fact: Record) -> str:
    speaker = f"{fact.speaker}: " if fact.speaker else ""
    text = shorten(" ".join(f"{speaker}{fact.body[: 2 * _LONGEST_FACT]}".split()), _LONGEST_FACT)
    return f"- {text} ({fact.at:%Y-%m-%d})"


def _worth(record: Record) -> tuple[bool, bool, bool, bool, float]:
    stated, standing = record.thread is None, record.fact.happened is None
    return record.pinned, stated, standing, bool(record.fact.confirmed), last_said(record).timestamp()
