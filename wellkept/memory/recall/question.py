"""What a question says about who and when, apart from its topic."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from wellkept.language.terms import terms
from wellkept.language.timeframes import timeframes
from wellkept.models.records import ASSISTANT


@dataclass(frozen=True)
class Question:
    text: str  # In the first person, as the speaker's own messages are.
    keywords: str  # Without its times and speakers.
    speaker: str | None
    days: tuple[date, date] | None


def read_question(query: str, speakers: Sequence[str], today: date) -> Question:
    frames = timeframes(query[:2000], today)
    topic = query
    for frame in reversed(frames):
        topic = f"{topic[: frame.span[0]]} {topic[frame.span[1] :]}"
    named = [(speaker, _mention(speaker)) for speaker in speakers if speaker != ASSISTANT]
    named = [(speaker, mention) for speaker, mention in named if mention.search(topic)]  # Not "in May".
    keywords = topic
    text = query
    for _, mention in named:
        text = mention.sub(lambda match: "my" if match["owns"] else "I", text)
        keywords = mention.sub(" ", keywords)
    return Question(
        text=text,
        keywords=keywords if terms(keywords) or frames else query,
        speaker=named[0][0] if len(named) == 1 else None,
        days=(min(frame.first for frame in frames), max(frame.last for frame in frames)) if frames else None,
    )


def _mention(speaker: str) -> re.Pattern[str]:
    """The full name in any case, or the first name as it is written."""
    first = re.escape(speaker.split()[0])
    whole = re.escape(speaker) if len(speaker) <= 4 else f"(?i:{re.escape(speaker)})"  # Will, May, Mark
    return re.compile(rf"(?<!\w)(?:{whole}|{first})(?P<owns>['’]s)?(?!\w)")
