"""What the ranker is told about each match. Nothing is weighed here."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from wellkept.inference.ranker import Features, Sort
from wellkept.memory.recall.matches import REPORTING_DELAY, Match, Turn, turn_of
from wellkept.memory.recall.query import Query
from wellkept.models import clock
from wellkept.models.enums import MemoryKind
from wellkept.models.records import ASSISTANT, Hit

_TIME_WORDS = re.compile(
    r"(?i)\b(?:\w+day|tomorrow|tonight|ago|last|next|recently|week(?:end)?|month|year|\d{4})s?\b"
)
_CROWD = {Sort.CHAT: 100, Sort.TRANSCRIPT: 100}  # The rank of the match that stands for the crowd.
_SMALL_CROWD, _USUAL_STRENGTH = 10, 0.1
_BEST_TURNS, _FEW_WORDS, _FULL_LENGTH = 3, 3, 250


def features_of(query: Query, sort: Sort, matches: Sequence[Match]) -> list[Features]:
    return list(map(_Field(query, sort, matches).describe, matches))


def is_in_time(query: Query, match: Match) -> bool:
    """Whether it was said in the time that the query names, or speaks of that time."""
    if not (days := query.question.days):
        return False
    said = clock.from_seconds(match.hit.at, query.present.tzinfo).date()
    if days[0] <= said <= (days[1] + REPORTING_DELAY if _says_when(match) else days[1]):
        return True
    return any(
        hit.happened and hit.happened[0] <= days[1] and days[0] <= hit.happened[1] for hit in match.hits
    )


def _says_when(match: Match) -> bool:
    return any(_TIME_WORDS.search(hit.passage) for hit in match.hits)


class _Field:
    """The matches of one sort, against which each is measured."""

    def __init__(self, query: Query, sort: Sort, matches: Sequence[Match]) -> None:
        self._has_few_words = not query.is_a_prompt and len(query.text[:200].split()) <= _FEW_WORDS
        self._names_a_time = bool(query.question.days and query.asks.about_the_past)
        self._query, self._in_conversations = query, sort in _CROWD
        strengths = sorted((match.hit.relevance for match in matches), reverse=True)
        rank = _CROWD.get(sort, _SMALL_CROWD)
        self._crowd = max(_USUAL_STRENGTH, *strengths[rank - 1 : rank], 0)
        self._best, self._second = [*strengths, self._crowd][:2]
        self._count = math.log(min(len(matches), rank))
        self._most_keywords = max(match.hit.keyword for match in matches) or 1
        self._turns = {turn_of(match.hit): match for match in matches} if self._in_conversations else {}
        self._conversations: dict[tuple[str, str], list[float]] = defaultdict(list)
        for turn in self._turns:
            self._conversations[turn[:2]].append(self._lead(turn))
        self._depths = {
            key: sum(sorted(leads)[-_BEST_TURNS:]) / _BEST_TURNS for key, leads in self._conversations.items()
        }
        self._deepest = [*sorted(self._depths.values(), reverse=True), 0.0, 0.0][:2]

    def describe(self, match: Match) -> Features:
        query, hit = self._query, match.hit
        strength, named = hit.relevance, query.question.speaker
        is_theirs = named and (hit.speaker == named if hit.speaker else named in hit.passage)
        in_time, turn = is_in_time(query, match), turn_of(hit)
        leads = self._conversations.get(turn[:2], [0.0])
        depth, before = self._depths.get(turn[:2], 0.0), self._turns.get((*turn[:2], turn[2] - 1))
        return Features(
            cosine=self._crowd if hit.is_beside else hit.similarity or 0.0,
            nearer_as_asked=self._nearer_as_asked(hit),
            keywords=0.0 if hit.similarity is None else hit.keyword,
            keywords_of_a_few=hit.keyword * self._has_few_words,
            no_vector=hit.similarity is None,
            keywords_alone=hit.keyword if hit.similarity is None else 0.0,
            identifiers=hit.exact,
            shortness=max(0.0, math.log(_FULL_LENGTH / max(len(one.passage) or 1 for one in match.hits)))
            * (self._in_conversations and bool(hit.thread)),
            keywords_of_the_best=hit.keyword / self._most_keywords,
            behind_the_best=self._best - (self._crowd if hit.is_beside else strength),
            ahead_of_the_rest=max(0.0, strength - max(self._second, _USUAL_STRENGTH)),
            crowd=self._crowd,
            matches=self._count,
            about_work=query.about_work,
            general_knowledge=query.asks.for_general_knowledge,
            only_a_neighbour=hit.is_beside,
            lead_of_its_question=self._lead(turn, -1) if before and _asks(before) else 0.0,
            lead_before=self._lead(turn, -1),
            lead_two_before=self._lead(turn, -2),
            lead_after=self._lead(turn, 1),
            lead_two_after=self._lead(turn, 2),
            conversation_lead=max(leads),
            conversation_depth=depth,
            conversation_ahead=max(0.0, depth - self._deepest[1]),
            behind_in_conversation=max(leads) - self._lead(turn),
            by_the_assistant=hit.speaker == ASSISTANT,
            by_the_person_named=bool(is_theirs),
            by_another_person=bool(named and not is_theirs),
            in_the_time_named=self._names_a_time and in_time,
            outside_the_time_named=self._names_a_time and not in_time,
            says_when=query.asks.when and self._in_conversations and _says_when(match),
            states_a_fact=self._in_conversations
            and any(one.kind is MemoryKind.PERSONAL for one in match.hits),
            asks_a_question=self._in_conversations and _asks(match),
        )

    def _nearer_as_asked(self, hit: Hit) -> float:
        if self._query.vector is None or not (hit.vector and hit.similarity):
            return 0.0
        return max(0.0, float(self._query.vector @ np.frombuffer(hit.vector, np.float32)) - hit.similarity)

    def _lead(self, turn: Turn, step: int = 0) -> float:
        match = self._turns.get((turn[0], turn[1], turn[2] + step))
        return max(0.0, match.hit.relevance - self._crowd) if match else 0.0


def _asks(match: Match) -> bool:
    return any("?" in hit.passage for hit in match.hits)
