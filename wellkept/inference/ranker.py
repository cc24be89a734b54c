"""The chance that a search's match is one that the query needs. training/ranker has the model card."""

from collections.abc import Sequence
from enum import IntEnum, auto
from functools import cache
from typing import NamedTuple

import numpy as np

from wellkept.inference.network import Vector, softmax
from wellkept.inference.trained import load_weights

# To a caller who asked, a sort's matches are given if any of them is this likely to be needed.
ASKED = 0.12
UNASKED = 0.7  # To an agent that did not, a match is given if it is this likely itself.
NEGLIGIBLE = 0.03  # Of an even share. So poor a match is not worth its tokens.


class Sort(IntEnum):
    """Each sort of text lies at its own distance from a query, so each has weights of its own."""

    NOTE = 0
    FACT = auto()
    CHAT = auto()  # A message that a caller handed over, with the facts that were drawn from it.
    TRANSCRIPT = auto()
    LESSON = auto()
    ANSWER = auto()  # Or a tool's guideline.
    COMMIT = auto()


class Features(NamedTuple):
    """Strength is the cosine with keywords added. A lead is strength above the crowd's."""

    # The match by itself.
    cosine: float
    nearer_as_asked: float  # By how much the task map has moved the query away from a note.
    keywords: float
    keywords_of_a_few: float  # A query of a few words is a search for them, and no task.
    no_vector: float
    keywords_alone: float  # In place of the cosine and the keywords, until it has a vector.
    identifiers: float  # The share of the query's that it holds.
    shortness: float
    # Among the matches of its sort.
    keywords_of_the_best: float
    behind_the_best: float
    ahead_of_the_rest: float
    crowd: float  # How strong matches are here by chance.
    matches: float  # The logarithm of their number.
    # What the query is like.
    about_work: float
    general_knowledge: float
    # Its place in a conversation.
    only_a_neighbour: float  # No search found it.
    lead_of_its_question: float
    lead_before: float
    lead_two_before: float
    lead_after: float
    lead_two_after: float
    conversation_lead: float
    conversation_depth: float  # One that was about the subject has several turns that speak of it.
    conversation_ahead: float
    behind_in_conversation: float
    # Who said it, and when.
    by_the_assistant: float
    by_the_person_named: float
    by_another_person: float
    in_the_time_named: float
    outside_the_time_named: float
    says_when: float
    states_a_fact: float
    asks_a_question: float
    bias: float = 1.0


def chances(sort: Sort, features: Sequence[Features]) -> tuple[float, list[float]]:
    """The chance that any of these matches is needed, and then that of each.

    One set of weights shares the chance out among them. A second looks at the likeliest, and says how much
    there is to share.
    """
    weights, rows = _weights(), np.array(features, np.float32)
    shares = softmax(rows @ weights["which"][sort])
    any_at_all = softmax([rows[np.argmax(shares)] @ weights["any"][sort], 0])[0]
    return any_at_all, [any_at_all * share for share in shares]


@cache
def _weights() -> dict[str, Vector]:
    return load_weights("ranker")
