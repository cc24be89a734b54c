"""From what the keeping reader makes of each clause to statements in the user's own words."""

from collections.abc import Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from wellkept.inference.passage import Clause

# A clause that only may belong to a statement is quoted with it: it could be a condition.
_PART_OF_STATEMENT = 0.2


class Statement(NamedTuple):
    quote: str  # Part of the message, unchanged.
    about: Literal["user", "project"]
    probability: float


class _Reading(NamedTuple):
    """The probabilities that a clause opens a statement, or carries on that of the sentence before."""

    clause: Clause
    passing: float
    opens_user: float
    opens_project: float
    continues_user: float
    continues_project: float

    @property
    def lasts(self) -> float:
        return 1 - self.passing

    @property
    def continues(self) -> bool:
        return self.continues_user + self.continues_project > self.lasts / 2

    @property
    def about(self) -> Literal["user", "project"]:
        return "user" if self.opens_user + self.continues_user >= self.lasts / 2 else "project"


class _Span(NamedTuple):
    start: int
    end: int
    surest: _Reading


def statements(message: str, clauses: Sequence[Clause], classes: Sequence[list[float]]) -> list[Statement]:
    """Each is a sentence without the greeting before it or the request after it.

    A sentence that would not stand alone ("She lives in Oslo.") is quoted with the one before it.
    """
    readings = [_Reading(clause, *odds) for clause, odds in zip(clauses, classes, strict=True)]
    spans: list[_Span] = []
    before: Clause | None = None
    for _, group in groupby(readings, key=lambda reading: reading.clause.sentence):
        sentence = list(group)
        if parts := [reading for reading in sentence if reading.lasts >= _PART_OF_STATEMENT]:
            surest = max(parts, key=lambda reading: reading.lasts)
            span = _Span(parts[0].clause.start, parts[-1].clause.end, surest)
            if surest.continues and before and message[before.end : surest.clause.sentence].isspace():
                if spans and spans[-1].end > before.sentence:
                    span = _joined(spans.pop(), span)
                else:
                    span = span._replace(start=before.sentence)
            spans.append(span)
        before = sentence[-1].clause
    return [
        Statement(_trimmed(message[start:end]), surest.about, surest.lasts) for start, end, surest in spans
    ]


def _joined(first: _Span, second: _Span) -> _Span:
    return _Span(first.start, second.end, max(first.surest, second.surest, key=lambda reading: reading.lasts))


def _trimmed(quote: str) -> str:
    """Without a list's bullet, or the mark that led on to the next clause."""
    return quote.rstrip(",;:-–— \t").lstrip("•").removeprefix("- ").removeprefix("* ").strip()
