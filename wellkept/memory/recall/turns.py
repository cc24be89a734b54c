"""Ranking facts and messages by more than their own words.

An answer often shares no word with the question, while the turn that prompted it does. So a turn also takes a
share of its neighbours' strength. A fact and its message form one place.
"""

import math
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, tzinfo

from wellkept.memory.conversations.turns import ASSISTANT
from wellkept.memory.recall.query import Question
from wellkept.models.enums import MemoryKind
from wellkept.models.records import Hit

_TIME_WORDS = re.compile(
    r"(?i)\b(?:\w+day|tomorrow|tonight|ago|last|next|recently|week(?:end)?|month|year|\d{4})s?\b"
)
_REPORTING_DELAY = timedelta(days=7)  # People tell of a thing for some days after it.
_FULL_LENGTH = 250


@dataclass(frozen=True)
class Weights:
    """In units of cosine."""

    answered: float = 0.5  # Of the previous turn, if it asks a question.
    neighbours: tuple[tuple[int, float], ...] = ((-2, 0.3), (-1, 0.05), (1, 0.15), (2, 0.1))
    conversation: float = 0.8  # Of its best turn.
    speaker: float = 0.45
    time: float = 0.7
    says_when: float = 0.35
    brevity: float = 0.18  # For each halving, roughly: small talk is short.
    assistant: float = 0.25
    repetition: float = 0.04  # For each result already taken from the same conversation.


WEIGHTS = Weights()


@dataclass
class Place:
    """One turn with the facts drawn from it, or one fact that came with no message."""

    hits: list[Hit] = field(default_factory=list)  # The best first.
    lead: float = 0.0  # How far its best hit stands out.
    context: float = 0.0
    is_reply: bool = False  # To the best turn of its conversation. However short, it is no small talk.
    score: float = 0.0


def place_of(hit: Hit) -> tuple[str, str, int]:
    return (hit.workspace, hit.thread or hit.id, hit.position or 0)


def gather(hits: Sequence[Hit], background: float) -> dict[tuple[str, str, int], Place]:
    places: dict[tuple[str, str, int], Place] = {}
    for hit in sorted(hits, key=lambda hit: hit.score, reverse=True):
        places.setdefault(place_of(hit), Place(lead=max(0.0, hit.score - background))).hits.append(hit)
    return places


def rank(places: dict[tuple[str, str, int], Place], question: Question, zone: tzinfo | None) -> list[Place]:
    best: dict[Hashable, float] = {}
    for key, place in places.items():
        best[key[:2]] = max(best.get(key[:2], 0.0), place.lead)
    for (workspace, thread, position), place in places.items():
        hit = place.hits[0]
        if hit.thread is None:  # It stands for a whole exchange by itself.
            place.score = place.lead * WEIGHTS.answered
        for offset, share in WEIGHTS.neighbours if hit.thread else ():
            if neighbour := places.get((workspace, thread, position + offset)):
                asks = offset == -1 and any("?" in one.passage for one in neighbour.hits)
                place.context += neighbour.lead * (share + WEIGHTS.answered * asks)
                place.is_reply |= asks and neighbour.lead == best[workspace, thread] > 0
        place.score += hit.score + place.context + WEIGHTS.conversation * best[workspace, thread]
        place.score += _fit(place, question, zone)
    taken: Counter[Hashable] = Counter()
    for key, place in sorted(places.items(), key=lambda item: -item[1].score):
        place.score -= WEIGHTS.repetition * taken[key[:2]]
        taken[key[:2]] += 1
    return sorted(places.values(), key=lambda place: (place.score, place.hits[0].at), reverse=True)


def in_time(place: Place, days: tuple[date, date] | None, zone: tzinfo | None) -> bool:
    if not days:
        return False
    said = datetime.fromtimestamp(place.hits[0].at, zone).date()
    told_of_the_past = any(_TIME_WORDS.search(hit.passage) for hit in place.hits)
    if days[0] <= said <= days[1] + _REPORTING_DELAY * told_of_the_past:
        return True
    return any(
        hit.happened and hit.happened[0] <= days[1] and days[0] <= hit.happened[1] for hit in place.hits
    )


def _fit(place: Place, question: Question, zone: tzinfo | None) -> float:
    hit = place.hits[0]
    fit = WEIGHTS.time * in_time(place, question.days, zone) - WEIGHTS.assistant * (hit.speaker == ASSISTANT)
    if question.speaker:
        about_them = hit.speaker == question.speaker or (not hit.speaker and question.speaker in hit.passage)
        fit += WEIGHTS.speaker * about_them
    if question.asks_when and hit.thread:
        fit += WEIGHTS.says_when * any(_TIME_WORDS.search(one.passage) for one in place.hits)
    if hit.thread and not place.is_reply:
        has_fact = any(one.kind is MemoryKind.PERSONAL for one in place.hits)
        length = max(_FULL_LENGTH // 2 * has_fact, *(len(one.passage) for one in place.hits))
        fit += WEIGHTS.brevity * min(0.0, math.log(length / _FULL_LENGTH))
    return fit
