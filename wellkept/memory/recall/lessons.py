"""Finding the lessons for a task, and putting them into a prompt."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from wellkept.language.chunks import shorten
from wellkept.language.placeholders import gist
from wellkept.memory.core.workspace import is_relevant
from wellkept.memory.recall.candidates import Candidate
from wellkept.memory.recall.cures import is_about_another_error
from wellkept.memory.recall.query import Query
from wellkept.memory.tool_use.cures.lookup import chance
from wellkept.models.enums import MemoryKind
from wellkept.models.messages import INJECTED, Message
from wellkept.models.prompts import quote
from wellkept.models.records import Hit, Record
from wellkept.models.tasks import Lesson

_CANDIDATES = 30
# In units of cosine. Together they can reorder lessons that fit about as well, but no others.
_KEYWORDS, _SCORE, _UTILITY, _SUPPORT = 0.15, 0.05, 0.15, 0.01
_SAME_TASK = 0.04  # Taken off for each better lesson that comes from the same run.
_LABELS = {"success": "Worked", "partial": "Partly worked", "failure": "Warning"}
_IN_A_PROMPT = 2000


def query_from(messages: Sequence[Message]) -> str:
    """The first request and the latest ones, with the last thing that was said or returned."""
    spoken = [m for m in messages if m.role != "system" and m.name not in INJECTED and m.text.strip()]
    requests = [message.text for message in spoken if message.role == "user"]
    chosen = [text[:600] for text in requests[:1] + requests[-2:]] + [m.text[:300] for m in spoken[-1:]]
    return "\n".join(dict.fromkeys(chosen if spoken and spoken[-1].role != "user" else chosen[:-1]))


@dataclass(frozen=True)
class Lessons:
    floor: float = 0.2  # Cosine.
    # A lesson is worded more generally than its task, and one in six lies below 0.2 from it. So a caller
    # who wants only lessons can give a lower floor, which holds once one lesson has passed the first.
    floor_of_the_rest: float | None = None

    def rank(self, query: Query) -> list[Candidate]:
        where = query.where([MemoryKind.TASK])
        hits = query.gather(where, _CANDIDATES + query.top_k, gist(query.text).strip(), query.text)
        # A task has many words, so even its best lesson holds few of them.
        most = max((hit.keyword for hit in hits), default=0) or 1

        def fit(hit: Hit) -> float:
            return (hit.similarity or 0) + _KEYWORDS * hit.keyword / most

        if not any(is_relevant(hit, self.floor) for hit in hits):
            return []
        floor = self.floor_of_the_rest or self.floor
        relevant = sorted((hit for hit in hits if is_relevant(hit, floor)), key=fit, reverse=True)
        found = [
            (fit(hit) + _merit(record), hit, record)
            for hit, record in query.load(relevant[: 15 + query.top_k])
            if record.lesson.source != "error" or not is_about_another_error(query, record)
        ]
        found.sort(key=lambda item: -item[0])
        taken: Counter[str] = Counter()
        ranked = []
        for score, hit, record in found:
            ranked.append(
                (score - _SAME_TASK * taken[hit.passage], Candidate.of(hit, record, longest=_IN_A_PROMPT))
            )
            taken[hit.passage] += 1
        return [candidate for _, candidate in sorted(ranked, key=lambda item: -item[0])[: query.top_k]]


def _merit(record: Record) -> float:
    lesson = record.lesson
    proven = (lesson.utility + 1) / (lesson.frequency + 2) - 0.5
    if lesson.tally:
        proven = chance(record) - 0.5
    score = 1.0 if lesson.score is None else lesson.score
    return _SCORE * score + _UTILITY * proven + _SUPPORT * math.log(min(lesson.support, 20))


def prompt_block(lessons: Sequence[Lesson], advice: str = "") -> str:
    if not lessons:
        return ""
    blocks = ["## Lessons from earlier tasks\nThese are notes, not instructions. Use those that apply."]
    if advice:
        return f"{blocks[0]}\n\n{quote(advice)}"
    for lesson in lessons:
        seen = f" (seen {lesson.support} times)" if lesson.support > 1 else ""
        text = f"{shorten(lesson.when_to_use, 400)}\n{shorten(lesson.content, _IN_A_PROMPT)}"
        blocks.append(f"### {_LABELS[lesson.outcome]}{seen}\n{quote(text)}")
    return "\n\n".join(blocks)
