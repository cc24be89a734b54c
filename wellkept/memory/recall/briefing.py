"""What an agent should know before it has been asked anything."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import zip_longest

import numpy as np

from wellkept.language.chunks import shorten
from wellkept.memory.facts.profile import profile_facts
from wellkept.memory.projects.rule_files import is_read_by
from wellkept.memory.recall.candidates import Candidate
from wellkept.memory.recall.query import Query
from wellkept.models.enums import FACT_KINDS, MemoryKind, MemoryType
from wellkept.models.errors import ModelError
from wellkept.models.links import Relation
from wellkept.models.records import Filter, Record, fingerprint
from wellkept.store.protocol import Probe

# Each pair of examples gives a direction in the embedder's space: towards the first, away from the second.
_STANDING_RULES = (
    "We always use this package manager in this repository, and never the other.",
    "Run the tests and the linter with this command before committing.",
    "Never edit the generated code by hand.",
    "Code style and naming conventions for the whole codebase.",
)
_PARTICULARS = (
    "That bug was caused by a timeout in one job last week.",
    "She is away until March, so ask her colleague.",
    "The dashboard of the vendor is at this address.",
)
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
_MOST_CONSIDERED, _LONGEST = 50, 400
_STILL_OPEN = timedelta(days=30)
_SLIGHT = 120  # Characters of a digest.
_PROFILE_CHARACTERS = 20_000


def briefing(query: Query, kinds: Sequence[MemoryKind], session_id: str | None = None) -> list[Candidate]:
    """The pinned memories, where we left off, and then conventions and facts about the user, by turns."""
    space = query.space
    # Outside a project, the notes of every project would be noise.
    projects: list[str | None] = [space.project.name, None] if space.project else [None]
    facts = [kind for kind in FACT_KINDS if kind in kinds]
    pinned = space.store.find(_within(query, facts, projects, pinned=True))
    pinned.sort(key=lambda record: record.created_at)
    lists = []
    if MemoryKind.PROJECT in kinds:
        where = _within(query, [MemoryKind.PROJECT], projects, pinned=False)
        ranked = _towards(query, where, _STANDING_RULES, _PARTICULARS, -1.0)
        lists.append(space.store.find(where, _MOST_CONSIDERED) if ranked is None else ranked)
    if MemoryKind.PERSONAL in kinds:
        lists.append(_about_the_user(query, projects))
    rest = [record for turn in zip_longest(*lists) for record in turn if record and not _is_doubted(record)]
    rest = [record for record in rest if not is_read_by(space.client, record)]
    opening = [record for record in pinned if not is_read_by(space.client, record)]
    if MemoryKind.MESSAGE in kinds:
        opening += _left_off(query, session_id)
    return [*map(_whole, opening), *map(_brief, rest[: query.top_k])]


def _left_off(query: Query, session_id: str | None) -> list[Record]:
    """This conversation's own digest, as after a compaction; or else the project's latest."""
    space = query.space
    if session_id and (
        own := space.store.find(query.where([MemoryKind.MESSAGE], ids=[fingerprint("digest", session_id)]))
    ):
        return own[:1]
    if not space.project:
        return []
    recent = query.where(
        [MemoryKind.MESSAGE], types=[MemoryType.SUMMARY], since=query.since or query.present - _STILL_OPEN
    )
    digests = space.store.find(replace(recent, projects=[space.project.name]), _MOST_CONSIDERED)
    # A conversation that was only a greeting must not hide the one before it.
    worked = [
        one for one in digests if one.said.digest and (one.said.digest.files or len(one.body) > _SLIGHT)
    ]
    return sorted(worked or digests, key=lambda record: record.at)[-1:]


def _within(query: Query, kinds: Sequence[MemoryKind], projects: list[str | None], *, pinned: bool) -> Filter:
    return replace(query.where(kinds), projects=projects, pinned=pinned)


def _about_the_user(query: Query, projects: list[str | None]) -> list[Record]:
    """In a project, only how they work. Their health and family wait until a prompt touches them."""
    if not query.space.project:
        facts = profile_facts(query.space, _PROFILE_CHARACTERS)
        return [f for f in facts if not f.pinned and (query.since or f.at) <= f.at <= (query.until or f.at)]
    where = _within(query, [MemoryKind.PERSONAL], projects, pinned=False)
    found = _towards(query, where, _WAYS_OF_WORKING, _PRIVATE_LIFE, _LEAST_ABOUT_WORK) or []
    return [record for record in found if record.type is not MemoryType.DOCUMENT]


def _towards(
    query: Query, where: Filter, wanted: tuple[str, ...], unwanted: tuple[str, ...], least: float
) -> list[Record] | None:
    """The records that lie furthest in a direction. None if there is no embedder."""
    space = query.space
    if not space.store.find(where, 1):
        return []
    if not (probe := space.engine.probe(wanted[0], where, query.warnings)) or not (
        embedder := space.engine.embedder.get()
    ):
        return None
    try:
        direction = embedder.examples(wanted).mean(axis=0) - embedder.examples(unwanted).mean(axis=0)
    except ModelError:
        return None
    hits = space.store.search(
        where, [], Probe(probe.embedder, direction / np.linalg.norm(direction)), _MOST_CONSIDERED
    )
    hits.sort(key=lambda hit: hit.strength, reverse=True)
    return [record for _, record in space.load([hit for hit in hits if hit.strength >= least])]


def _is_doubted(record: Record) -> bool:
    return bool(record.target(Relation.MAYBE_OUTDATED_BY))


def _whole(record: Record) -> Candidate:
    return Candidate(record, record.body, maybe_outdated_by=record.target(Relation.MAYBE_OUTDATED_BY))


def _brief(record: Record) -> Candidate:
    return Candidate(record, shorten(record.body, _LONGEST), is_excerpt=len(record.body) > _LONGEST)
