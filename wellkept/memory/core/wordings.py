"""The wordings for which an answer was reported right or wrong. Only their hashes are kept."""

from collections.abc import Collection

from wellkept.language.chunks import shorten
from wellkept.language.sameness import same_question, wording
from wellkept.memory.core.identity import question_key
from wellkept.models.links import Relation
from wellkept.models.records import Record, fingerprint

LONGEST_SHOWN = 2000  # Characters of a question that a reply and the log of decisions repeat.


def label_of(question: str) -> str:
    return f"wording:{fingerprint(*wording(question))}"


def accept(answer: Record, question: str) -> None:
    if question != answer.cue:
        answer.link(Relation.ANSWERS, label_of(question))


def reject(answer: Record, question: str) -> None:
    answer.unlink(Relation.ANSWERS, label_of(question))
    answer.details.failed_for(question_key(question))
    if same_question(answer.cue, question):
        answer.details.failed_for(question_key(answer.cue))


def answers(answer: Record, question: str) -> bool:
    """Whether it was stored for this question, or reported helpful for it."""
    accepted = answer.targets(Relation.ANSWERS)
    return same_question(answer.cue, question) or (bool(accepted) and label_of(question) in accepted)


def is_rejected(answer: Record, question: str, never_for: Collection[str]) -> bool:
    """What is wrong for its own question is wrong however that is worded.

    A report may quote a long question as it was shown.
    """
    return bool(never_for) and any(
        question_key(text) in never_for
        for whole in (question, answer.cue)
        for text in {whole, shorten(whole, LONGEST_SHOWN)}
    )
