"""The facts about the user that a briefing has."""

from dataclasses import replace

import numpy as np

from wellkept.memory.facts.marks import live_marks
from wellkept.memory.facts.profile import profile_facts
from wellkept.memory.recall.query import Query
from wellkept.memory.unasked.notes import within_reach
from wellkept.models.enums import MemoryKind, MemoryType
from wellkept.models.errors import ModelError
from wellkept.models.records import Record
from wellkept.store.protocol import Probe

# The examples give a direction in the embedder's space: towards the first, away from the second.
_WAYS_OF_WORKING = (
    "I prefer this code style, editor and programming language.",
    "Keep your answers short, and ask before you change files.",
    "I am a software developer, and I work on a laptop with a terminal.",
    "I like small commits, tests first and clear code reviews.",
    "Write your replies in this language, tone and format.",
    "Do not commit, push or delete anything unless I say so.",
)
_PRIVATE_LIFE = (
    "I have a medical condition and take medication for it.",
    "My wife, my children and my parents live nearby.",
    "I love cooking, sport, music and travel at weekends.",
    "I live in a flat with a pet, and am saving money for a house.",
    "My son is at school.",
    "My husband works as an engineer.",
    "I have pain and an injury from my job.",
    "I am looking for a new job, and I have debts.",
    "My favourite books, films and food.",
)
_LEAST_ABOUT_WORK = 0.085  # Leaving out a habit is the smaller error.
_MOST_IN_A_PROJECT, _PROFILE_CHARACTERS = 8, 20_000


def about_the_user(query: Query) -> list[Record]:
    """In a project, only how they work. Their health and family wait until they are asked for."""
    space = query.space
    if not space.project:
        facts = profile_facts(space, _PROFILE_CHARACTERS)
        return [f for f in facts if not f.pinned and (query.since or f.at) <= f.at <= (query.until or f.at)]
    found = [record for record in _ways_of_working(query) if record.type is not MemoryType.DOCUMENT]
    marks = live_marks(space, found)
    return [record for record in found if record.id not in marks]


def _ways_of_working(query: Query) -> list[Record]:
    space, where = query.space, replace(within_reach(query, MemoryKind.PERSONAL), pinned=False)
    if not space.store.find(where, 1):
        return []
    probe = space.engine.probe(_WAYS_OF_WORKING[0], where, query.warnings)
    if not probe or not (embedder := space.engine.embedder.get()):
        return []
    try:
        wanted, unwanted = (embedder.examples(one).mean(axis=0) for one in (_WAYS_OF_WORKING, _PRIVATE_LIFE))
    except ModelError:
        return []
    direction = (wanted - unwanted) / np.linalg.norm(wanted - unwanted)
    hits = space.store.search(where, [], Probe(probe.embedder, direction), _MOST_IN_A_PROJECT)
    hits.sort(key=lambda hit: hit.strength, reverse=True)
    return [record for _, record in space.load([hit for hit in hits if hit.strength >= _LEAST_ABOUT_WORK])]
