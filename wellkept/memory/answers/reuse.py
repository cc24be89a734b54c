"""Reasons not to reuse an answer even though the question is the same."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta, tzinfo

from wellkept.language.credentials import MASK_START
from wellkept.language.english import WEEKDAYS, words
from wellkept.language.wording import Word, plain_form, split
from wellkept.models import clock
from wellkept.models.enums import MemoryType
from wellkept.models.records import Record

STALE_AFTER = timedelta(days=30)
_PERISHABLE = (MemoryType.FACT, MemoryType.WORKFLOW, MemoryType.TOOL_OUTPUT)
_DOUBTED_BELOW = 0.5

_RELATIVE = r"(?:this|next|last|past|coming|current)"
# A phrase that points at a time from the moment of asking, and the period within which it keeps its sense.
_PERIODS: list[tuple[str, Callable[[datetime], object]]] = [
    (r"\btime is it\b|^what(?:'s| is) the (?:current )?time\b(?= in|\W*$)", lambda t: t.strftime("%F %R")),
    (
        rf"\b(?:right now|at the moment|{_RELATIVE} (?:\d+ )?(?:hour|minute)s?)\b",
        lambda t: t.strftime("%F %H"),
    ),
    (
        r"\b(?:(?:today|tonight|tomorrow|yesterday)s?|now|currently|latest|recent(?:ly)?|so far|ago|upcoming"
        rf"|{_RELATIVE} (?:morning|afternoon|evening|night|(?:\w+ )?days?|{'|'.join(WEEKDAYS)})"
        r"|heute|morgen|gestern|hoy|mañana|ayer|aujourd'hui|demain|hoje|amanhã|ontem|oggi|domani)\b"
        r"|^(?!how (?:do|can|to)\b).*\b(?:current|the next|newest|(?:last|past) \d+ ?[hd]"
        r"|days (?:until|till|left)|(?:day|date) is it|the date(?=\W*$))\b"
        r"|今天|明天|昨天|现在|今日|明日|昨日|오늘|내일|어제",
        datetime.date,
    ),
    (
        rf"\b{_RELATIVE} (?:\w+ )?(?:weeks?|weekend|sprint)\b|[本这下上]周|[今来先]週",
        lambda t: t.isocalendar()[:2],
    ),
    (rf"\b{_RELATIVE} (?:\w+ )?months?\b|[本这下上]个?月|[今来先]月", lambda t: (t.year, t.month)),
    (
        rf"\b{_RELATIVE} (?:quarter|season|spring|summer|autumn|winter)\b",
        lambda t: (t.year, (t.month - 1) // 3),
    ),
    (rf"\b{_RELATIVE} (?:\w+ )?years?\b|[今明去来]年", lambda t: t.year),
]

_ASSENT = re.compile(r"(?i)(?:yes|yeah|yep|no|nope|ok|okay|sure|fine|great|thanks|actually)[,.!][^?]*$")
_FOLLOW_UP = re.compile(r"(?i)(?:and|but|what about|how about|same (?:for|but|thing|as)|now do)\b")
_EARLIER = re.compile(
    r"(?i)\b(?:the (?:first|second|third|last|other|previous|same) (?:one|option)s?|(?:that|this) one"
    r"|the (?:above|former|latter)|(?:code|text|error|message|example) above"
    r"|(?:do|use) the same(?= for| to| with|\W*$)|option [a-e1-9](?=\W*$)|instead(?=\W*$)|those changes"
    r"|the (?:first|second|third|other) (?:approach|way|idea|version|suggestion)(?=\W*$)"
    r"|my (?:last|previous) (?:question|message)|you (?:just )?(?:said|mentioned|wrote|suggested)|(?:did"
    r"|have) (?:i|you|we) just)\b"
)
_FILLER = words(
    """yes yeah no ok okay sure fine good great thanks thank please go ahead on continue proceed again more
    next try retry undo stop done sounds looks let lets now one else other same mean explain elaborate tell
    show give example another really right keep going work works fix make change wrong much many long
    shorter longer simpler"""
)
_POINTERS = words("it its this that these those they them he him she her")
_SETTLED = words(
    """project repo repository codebase team company app site service product workspace machine sprint morning
    afternoon evening week weekend month quarter year season spring summer autumn winter"""
) | set(WEEKDAYS)


def caution(record: Record, zone: tzinfo | None, asked: str = "") -> str:
    """Why the answer should be verified first; empty if nothing speaks against it."""
    now, questions = clock.now(), dict.fromkeys([record.cue.lower(), asked.lower()])
    if record.details.requires_verification:
        return "it is flagged as requiring verification"
    for pattern, period in _PERIODS:
        passed = period(clock.on_clock(record.at, zone)) != period(clock.on_clock(now, zone))
        if passed and (match := next(filter(None, (re.search(pattern, one) for one in questions)), None)):
            return f'it was about "{match[0][-40:]}" as of {clock.on_clock(record.at, zone):%Y-%m-%d %H:%M}'
    if record.type in _PERISHABLE and now - record.at > STALE_AFTER:
        return f"this {record.type.replace('_', ' ')} is {(now - record.at).days} days old"
    if record.confidence < _DOUBTED_BELOW:
        return f"its confidence is only {record.confidence:.2f}"
    return ""


def needs_context(question: str, *, about_a_project: bool = False) -> bool:
    """Whether the text means something only inside its conversation, as "yes, do that" does.

    In "How do I build it?", kept with the scope of a project, "it" is that project.
    """
    if MASK_START in question:  # Two different credentials look alike once masked.
        return True
    if len(question) > 300 or "\n" in question:  # It carries what it refers to.
        return False
    text = plain_form(question)
    said = split(text)
    content = [word for word in said if word.has_content and word.key not in _FILLER]
    names_a_tool = re.match(r"(?i)(?:what is|how does) (?:go|make|let|continue|try)\b", text)
    if not (content or names_a_tool) or (not text.isascii() and len(text.rstrip("?.!")) <= 2):
        return True
    if re.search(r': \S|["`]', text):
        return False
    if _EARLIER.search(text) or _ASSENT.match(text) or (_FOLLOW_UP.match(text) and len(content) <= 3):
        return True
    if about_a_project and len(content) == 1 and re.fullmatch(r"(?i)how .* (?:it|this)\W*", text):
        return False
    return len(content) <= 3 and any(_points_outside(said, position) for position in range(len(said)))


def _points_outside(said: list[Word], position: int) -> bool:
    pointer, later = said[position], said[position + 1 :]
    if pointer.key not in _POINTERS or pointer.literal or pointer.text.isupper():
        return False
    if pointer.key in ("this", "these", "those"):
        return not (later and later[0].key in _SETTLED)
    if any(
        word.has_content and word.key not in _FILLER for word in said[: max(0, position - 1)]
    ):  # It may point at that.
        return False
    if pointer.key == "that":  # "Files that changed"
        return not (position and said[position - 1].has_content and any(word.has_content for word in later))
    # "Is it safe to", "is it raining in Oslo" and "what do they speak in Peru" point at nothing.
    impersonal = pointer.key in ("it", "they") and bool(later) and later[0].has_content
    return not (impersonal and any(word.name or word.key in ("to", "if", "when") for word in later))
