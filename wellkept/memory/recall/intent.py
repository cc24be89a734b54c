"""Whether a query has a topic at all. The embedder tells, by how close it is to a few examples."""

import re
from contextlib import suppress
from enum import Enum, auto

from wellkept.inference.embedder import Embedder
from wellkept.language.identifiers import exact_names
from wellkept.language.terms import terms
from wellkept.memory.core.engine import Engine
from wellkept.memory.recall.question import Question
from wellkept.models.errors import ModelError


class Intent(Enum):
    TOPIC = auto()
    RECAP = auto()  # It names a time and nothing else: "What did we talk about on Tuesday?"
    NOTHING = auto()  # It only moves the conversation on: "yes", "go ahead".


_RECAPS = (
    "What did we talk about?",
    "What did we discuss?",
    "What were we working on?",
    "What did I do?",
    "What was I doing?",
    "What did we cover?",
    "What did I tell you?",
    "What happened?",
    "What did we decide?",
    "What changed?",
    "Summarise our conversation.",
    "Give me a recap.",
    "Where did we leave off?",
)
_REPLIES = (
    "yes",
    "no",
    "ok",
    "sure, go ahead",
    "yes please, do that",
    "thanks",
    "great, that works",
    "sounds good",
    "looks good to me",
    "lgtm",
    "do it",
    "done",
    "continue",
    "try again",
    "hello",
    "never mind",
)
_LIKE_A_RECAP, _LIKE_A_REPLY, _EACH_WORD_LIKE_ONE = 0.53, 0.75, 0.47  # Cosines.
_MOST_WORDS = 4  # A text with more has a topic.


def read_intent(engine: Engine, text: str, question: Question) -> Intent:
    words = [word for word in re.findall(r"\w+", question.keywords[:500]) if terms(word)]
    if len(words) > _MOST_WORDS or exact_names(question.keywords):
        return Intent.TOPIC
    if not words and question.days:
        return Intent.RECAP
    if not terms(text) and not text.rstrip().endswith("?"):  # "Who am I?" has no term either.
        return Intent.NOTHING
    with suppress(ModelError):  # The search will say what is wrong.
        if embedder := engine.embedder.get(wait=engine.wait_for_models):
            if question.days:
                likeness = (embedder.examples(_RECAPS) @ embedder.embed(question.keywords)).max()
                return Intent.RECAP if likeness >= _LIKE_A_RECAP else Intent.TOPIC
            if _is_a_reply(embedder, text, words):
                return Intent.NOTHING
    return Intent.TOPIC


def _is_a_reply(embedder: Embedder, text: str, words: list[str]) -> bool:
    """Word by word, so that "ok, thanks" is one and "the thanks page" is not."""
    if {part.strip() for part in re.split(r"[,.!]", text.lower())} <= {*_REPLIES, ""}:
        return True
    replies = embedder.examples(_REPLIES)
    whole = (replies @ embedder.embed(text)).max()
    if whole >= _LIKE_A_REPLY or whole < _EACH_WORD_LIKE_ONE or not words:
        return bool(whole >= _LIKE_A_REPLY)
    return all((replies @ vector).max() >= _EACH_WORD_LIKE_ONE for vector in embedder.embed_all(words))
