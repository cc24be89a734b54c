"""Whether a query has a topic at all. The embedder tells, by how close it is to a few examples."""

from enum import Enum, auto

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
    "continue",
    "try again",
    "hello",
    "never mind",
)
_LIKE_A_RECAP, _LIKE_A_REPLY = 0.68, 0.62  # Cosines.
_MOST_TERMS = 4  # A text with more has a topic.


def read_intent(engine: Engine, text: str, question: Question) -> Intent:
    without_topic = Intent.RECAP if question.days else Intent.NOTHING
    if len(words := terms(question.keywords[:500])) > _MOST_TERMS or exact_names(question.keywords):
        return Intent.TOPIC
    if not words and (question.days or not question.speaker):
        return Intent.TOPIC if text.rstrip().endswith("?") and not question.days else without_topic
    examples, least = (_RECAPS, _LIKE_A_RECAP) if question.days else (_REPLIES, _LIKE_A_REPLY)
    try:
        if not (embedder := engine.embedder.get(wait=engine.wait_for_models)):
            return Intent.TOPIC
        likeness = embedder.examples(examples) @ embedder.embed(question.keywords if question.days else text)
    except ModelError:
        return Intent.TOPIC  # The search will say what is wrong.
    return without_topic if likeness.max() >= least else Intent.TOPIC
