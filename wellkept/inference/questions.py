"""What a query asks for, by a linear model on its words and its vector."""

from functools import cache
from typing import NamedTuple

from wellkept.inference.network import Vector, softmax
from wellkept.inference.trained import load_weights, word_features


class Asks(NamedTuple):
    about_the_past: bool
    for_an_earlier_value: bool  # "Where did I live before?"
    when: bool
    for_general_knowledge: float  # The chance that it could be put to an encyclopaedia.


def what_it_asks(text: str, vector: Vector | None) -> Asks:
    """`vector` is the default embedder's. Without one, the words alone decide, a little less well."""
    weights, words = _weights(), word_features(text)
    if vector is None:
        log_odds = weights["words_alone"][words].sum(axis=0)
    else:
        log_odds = weights["words"][words].sum(axis=0) + vector @ weights["vector"]
    past, earlier, when, general = log_odds.tolist()
    return Asks(past > 0, earlier > 0, when > 0, softmax([general, 0])[0])


@cache
def _weights() -> dict[str, Vector]:
    return load_weights("questions")
