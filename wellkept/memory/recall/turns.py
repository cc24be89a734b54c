"""Ranking facts and messages by more than their own words.

An answer often shares no word with the question, while the turn that prompted it does. So a turn also takes a
share of its neighbours' strength. The facts that were drawn from a message count as hits on its turn.
"""

import math
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta, tzinfo

from wellkept.memory.recall.query import Query
from wellkept.models import clock
from wellkept.models.enums import MemoryKind
from wellkept.models.records import ASSISTANT, TRANSCRIPT, Hit

_TIME_WORDS = re.compile(
    r"(?i)\b(?:\w+day|tomorrow|tonight|ago|last|next|recently|week(?:end)?|month|year|\d{4})s?\b"
)
_REPORTING_DELAY = timedelta(days=7)  # People tell of a thing for some days after it.
_FULL_LENGTH = 250
_BEST_TURNS, _STRANGER = 3, 0.25


@dataclass(frozen=True)
class Weights:
    """In units of cosine."""

    answered: float = 0.5  # Of the previous turn, if it asks a question.
    neighbours: tuple[tuple[int, float], ...] = ((-2, 0.3), (-1, 0.05), (1, 0.15), (2, 0.1))
    conversation: float = 0.8  # Of its best turn.
    turn_in_a_transcript: float = 0.2  # The rest of its score is that of the whole transcript.
    speaker: float = 0.45
    time: float = 0.7
    says_when: float = 0.35
    states_a_fact: float = 0.1
    brevity: float = 0.18  # For each halving, roughly: small talk is short.
    assistant: float = 0.25
    repetition: float = 0.04  # For each result already taken from the same conversation.


WEIGHTS = Weights()
TurnKey = tuple[str, str, int]  # Its workspace, its conversation and its position there.


@dataclass(eq=False)
class TurnHits:
    """One turn with the facts drawn from it, or one fact that came with no message."""

    hits: list[Hit] = field(default_factory=list)  # The best first.
    lead: float = 0.0  # How far its best hit stands out.
    context: float = 0.0
    is_reply: bool = False  # To the best turn of its conversation. However short, it is no small talk.
    score: float = 0.0


def key_of(hit: Hit) -> TurnKey:
    return (hit.workspace, hit.thread or hit.id, hit.position or 0)


def group(hits: Sequence[Hit], background: float) -> dict[TurnKey, TurnHits]:
    turns: dict[TurnKey, TurnHits] = {}
    for hit in sorted(hits, key=lambda hit: hit.score, reverse=True):
        turns.setdefault(key_of(hit), TurnHits(lead=max(0.0, hit.score - background))).hits.append(hit)
    return turns


def rank(turns: dict[TurnKey, TurnHits], query: Query) -> list[TurnHits]:
    best: dict[Hashable, float] = {}
    for key, turn in turns.items():
        best[key[:2]] = max(best.get(key[:2], 0.0), turn.lead)
    sessions = _transcripts(turns)
    for (workspace, thread, position), turn in turns.items():
        hit = turn.hits[0]
        if thread in sessions:
            own = WEIGHTS.turn_in_a_transcript * _worth_in_a_transcript(hit)
            worth = own + (1 - WEIGHTS.turn_in_a_transcript) * sessions[thread]
            timely = in_time(turn, query.question.days, query.present.tzinfo)
            turn.score = worth * (1 + WEIGHTS.conversation) - _STRANGER + (WEIGHTS.time if timely else 0)
            continue
        if hit.thread is None:  # It stands for a whole exchange by itself.
            turn.score = turn.lead * WEIGHTS.answered
        for offset, share in WEIGHTS.neighbours if hit.thread else ():
            if neighbour := turns.get((workspace, thread, position + offset)):
                asks = offset == -1 and any("?" in one.passage for one in neighbour.hits)
                turn.context += neighbour.lead * (share + WEIGHTS.answered if asks else share)
                turn.is_reply |= asks and neighbour.lead == best[workspace, thread] > 0
        turn.score += hit.score + turn.context + WEIGHTS.conversation * best[workspace, thread]
        turn.score += _fit(turn, query)
    taken: Counter[Hashable] = Counter()
    for key, turn in sorted(turns.items(), key=lambda item: -item[1].score):
        turn.score -= WEIGHTS.repetition * taken[key[:2]]
        taken[key[:2]] += 1
    return sorted(turns.values(), key=lambda turn: (turn.score, turn.hits[0].at), reverse=True)


def _transcripts(turns: dict[TurnKey, TurnHits]) -> dict[str, float]:
    """How well each transcript fits. One that was about the subject has several turns that speak of it."""
    worths: dict[str, list[float]] = {}
    for (_, thread, _), turn in turns.items():
        if thread.startswith(TRANSCRIPT):
            worths.setdefault(thread, [_STRANGER] * _BEST_TURNS).append(_worth_in_a_transcript(turn.hits[0]))
    return {thread: sum(sorted(found)[-_BEST_TURNS:]) / _BEST_TURNS for thread, found in worths.items()}


def _worth_in_a_transcript(hit: Hit) -> float:
    """Talk of one code base all sounds alike to the embedder, so its words count double."""
    return hit.relevance + 0.5 * hit.keyword


def in_time(turn: TurnHits, days: tuple[date, date] | None, zone: tzinfo | None) -> bool:
    if not days:
        return False
    said = clock.from_seconds(turn.hits[0].at, zone).date()
    told_of_the_past = any(_TIME_WORDS.search(hit.passage) for hit in turn.hits)
    if days[0] <= said <= (days[1] + _REPORTING_DELAY if told_of_the_past else days[1]):
        return True
    return any(
        hit.happened and hit.happened[0] <= days[1] and days[0] <= hit.happened[1] for hit in turn.hits
    )


def _fit(turn: TurnHits, query: Query) -> float:
    hit, question, fit = turn.hits[0], query.question, 0.0
    if in_time(turn, question.days, query.present.tzinfo):
        fit += WEIGHTS.time
    if hit.speaker == ASSISTANT:
        fit -= WEIGHTS.assistant
    if question.speaker and (
        hit.speaker == question.speaker if hit.speaker else question.speaker in hit.passage
    ):
        fit += WEIGHTS.speaker
    if hit.thread and query.asks.when and any(_TIME_WORDS.search(one.passage) for one in turn.hits):
        fit += WEIGHTS.says_when
    if states_a_fact := any(one.thread and one.kind is MemoryKind.PERSONAL for one in turn.hits):
        fit += WEIGHTS.states_a_fact
    if hit.thread and not turn.is_reply:
        length = max(len(one.passage) for one in turn.hits)
        if states_a_fact:  # Then it is no small talk.
            length = max(length, _FULL_LENGTH // 2)
        fit += WEIGHTS.brevity * min(0.0, math.log(length / _FULL_LENGTH))
    return fit
