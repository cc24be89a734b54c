"""A run with no tool calls, such as a debugging chat: what solved its problem, and what did not."""

import re
from itertools import pairwise

from wellkept.language.chunks import sentences, shorten
from wellkept.language.terms import terms
from wellkept.models.runs import Run

_NO_BETTER = re.compile(
    r"(?i)\b(?:(?:did|does|is)(?:n't| not) (?:\w+ )?(?:work|help|fix|solve|change)\w*|no (?:luck|change"
    r"|difference)"
    r"|still (?:fail\w*|broken|get\w*|see\w*|happen\w*|no|not|does\w*|crash\w*|slow|there|hang\w*)"
    r"|^nope|same (?:error|problem|issue|result|thing)|made it worse|already tried)\b"
)
_BETTER = re.compile(
    r"(?i)\b(?:(?:that|this|it) (?:worked|works|fixed|solved|did (?:it|the trick)|was it)|(?:works|working"
    r"|passes|passing|fixed|solved|gone) now|now (?:it )?(?:works|passes))\b"
)
_FOUND_IT = re.compile(
    r"(?i)\b(?:turn(?:s|ed) out|(?:fixed|solved) it by|the (?:cause|problem|fix|issue) was)\b"
)
_THANKS = re.compile(r"(?i)(?:perfect|great|brilliant|awesome|thanks|thank you)\b[^?]{0,40}(?:[.!]|$)")
_TROUBLE = re.compile(
    r"(?i)\w*error|exception|\b(?:fail\w*|can(?:'t|not)|(?:does|is|wo)n't|not (?:work|find)\w*|broken|slow\w*"
    r"|crash\w*|bug|wrong|issue|problem|hangs?|time[sd] out|[45]\d\d|fix|debug|plan|design|optimi[sz]e|why"
    r"|how (?:do|can|to"
    r"|should))\b"
)
_COURTESY = re.compile(
    r"(?i)^(?:great|glad|sure|thanks|thank you|you're welcome|no problem|sorry|I (?:see|understand"
    r"|apologi[sz]e)"
    r"|happy to|of course|hello|hi)\b|\b(?:let me know|feel free|anything else|be happy to)\b|\?$"
)


def solution(run: Run, *, succeeded: bool) -> tuple[str, list[str]]:
    """What solved it, if anything did, and the advice that was tried in vain."""
    solved, futile = "", []
    troubled = bool(run.task or _TROUBLE.search(" ".join(run.said_by("user")[:1])))
    for before, turn in pairwise(run.turns):
        if turn.role != "user":
            continue
        reply = turn.text.replace("’", "'")
        advice = _substance(before.text) if before.role == "assistant" else ""
        if advice and _NO_BETTER.search(reply):
            futile.append(advice)
            solved = ""
        if _FOUND_IT.search(reply):
            solved = _substance(" ".join(s for s in sentences(reply) if not _NO_BETTER.search(s)))
        elif advice and not _NO_BETTER.search(reply):
            thanked = troubled and not solved and _THANKS.match(reply)
            solved = advice if thanked or _BETTER.search(reply) else solved
    if (
        succeeded and troubled and not solved
    ):  # Nobody said which turn did it, so it is the one that says the most.
        given = [advice for turn in run.said_by("assistant") if (advice := _substance(turn)) not in futile]
        solved = max(given[-3:], key=lambda advice: len(set(terms(advice))), default="")
    general = run.generaliser.text
    return shorten(general(solved), 600), [shorten(general(advice), 160) for advice in futile[-2:]]


def _substance(turn: str) -> str:
    turn = re.sub(
        r"```\w*\n(.*?)\n?```", lambda code: f"`{'; '.join(code[1].splitlines())}`", turn, flags=re.S
    )
    text = " ".join(sentence for sentence in sentences(turn) if not _COURTESY.search(sentence))
    return text if len(terms(text)) >= 3 else ""
