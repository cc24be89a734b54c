"""What a run's dialogue shows: what the user required, the rules that were cited, and where it got stuck."""

import re
from collections import Counter

from wellkept.language.arguments import is_prose, leaves
from wellkept.language.chunks import sentences, shorten
from wellkept.language.placeholders import gist
from wellkept.language.terms import terms
from wellkept.memory.tool_use.commands import command_of
from wellkept.models.runs import Run

_CONDITION = re.compile(
    r"(?i)\b(?:only if|as long as|unless|prefer\w*|(?:don't|do not) (?:want|need)|make sure|must|at (?:most"
    r"|least)"
    r"|no (?:more|later|earlier) than|(?:less|more) than|\w{3,}(?<!qu)(?<!ter)(?<!gg)est|instead|without)\b"
)
GREETING = re.compile(r"(?i)^(?:hi|hello|hey|thanks|thank you|sure|yes|ok|okay|good \w+)\b(?: there)?\W*")
_RULE = re.compile(
    r"(?i)\b(?:cannot|can't|unable to|not (?:be )?(?:allow\w*|eligible|possible|permit\w*|able)|ineligible"
    r"|(?:can|may) only|only (?:be|if|allow\w*|appl\w+|available)|non-refundable)\b"
)
_REASON = re.compile(r"(?i)\b(?:because|since|as (?:it|the|you|they)|policy|unless|only|if)\b")
_NO_RULE = re.compile(
    r"(?i)^(?:it|this|that|they)\s(?:can|is|are)|[:?]$|\bif you(?: still)?(?: can't| cannot|(?: are"
    r"|'re) unable)|^I\b.*\bwithout (?:the|your|an?)\b"  # It only lacks an input.
)
SOFTENER = re.compile(
    r"(?i)^(?:[-*\d. ]+|(?:unfortunately|however|therefore|additionally|also|but|actually|oh|well|and"
    r"|I'm sorry|I apologi[sz]e"
    r"|please note|note|as mentioned)(?: that)?[,:]? )+"
)
_GROUNDS = re.compile(r"(?i)^(?:since|because|given|as an?|as you)\b(?!.*(?:\b(?:cannot|can't|unable)\b|\?))")
_OWN_WISH = re.compile(
    r"(?i)\bI(?:'d| would)? (?:like|need|want) (?!to (?:proceed|go ahead|confirm|use|pay))"
)
_CAUSE = re.compile(
    r"(?i)\b(?:(?:cause|problem|bug|issue|fix) (?:was|is)|(?:was|were|is) caused by|fixed (?:it )?by"
    r"|failed because)\b"
)
_ONLY_IDS = re.compile(r" \([\w :]{0,30}<id>\)|(?<=[Uu]ser),? <(?:name|id)>,?")
_ASKS_FOR = re.compile(r"(?i)\b(?:provide|need|have|give me|send|share|find) (?:your|the) (\w+ \w+)")
_DECLINES = re.compile(
    r"(?i)\b(?:I|we)(?:'ll| will|'d| would)? (?:just |rather |have to |need to |prefer to )*"
    r"(?:keep|hold off|leave|stick|pass|wait|skip|not|won't|don't want)\b"
    r"|\b(?:never ?mind|let's (?:keep|leave|not))\b"
)


def general_sentences(run: Run, turn: str) -> list[str]:
    """The start of a turn, without its ids and names."""
    return sentences(run.generaliser.text(turn[:1500].replace("’", "'")))


def conditions(run: Run) -> list[str]:
    """What the user required of the result, along the way."""
    stated = [
        GREETING.sub("", SOFTENER.sub("", sentence))
        for turn in run.said_by("user")[1:]
        for sentence in general_sentences(run, turn)
        if _CONDITION.search(sentence) and len(sentence) <= 180 and len(terms(sentence)) >= 4
    ]
    fresh: list[str] = []
    for condition in stated:
        if len(fresh) < 3 and not any(says_as_much(earlier, condition) for earlier in fresh):
            fresh.append(condition)
    return fresh


def decision(run: Run) -> str:
    """The user's choice, near the end, to leave things as they are, with the reason that came before it."""
    for turn in reversed(run.said_by("user")[1:][-3:]):
        said = general_sentences(run, turn)
        for at, sentence in enumerate(said):
            if _DECLINES.search(sentence):
                reason = [s for s in said[:at][-1:] if len(terms(s)) >= 3 and not GREETING.match(s)]
                return shorten(SOFTENER.sub("", " ".join([*reason, sentence])), 240)
    return ""


def says_as_much(text: str, other: str) -> bool:
    """Whether `other` would add little to `text`."""
    words = set(terms(gist(other)))
    return 2 * len(words & set(terms(text))) >= len(words)


def rule_cited(run: Run) -> tuple[str, int]:
    """The agent's clearest statement of what may not be done, if any, and how many calls came before it."""
    rules = [
        (rule, turn.calls_before)
        for turn in run.turns
        for sentence in sentences(turn.text.replace("’", "'").replace("**", ""))
        if turn.role == "assistant" and len(sentence) <= 300 and _RULE.search(sentence)
        for rule in [SOFTENER.sub("", sentence)]
        if len(terms(rule)) >= 5 and not _NO_RULE.search(rule)
    ]
    best, at = max(
        rules,
        key=lambda rule: (not re.search(r"\b(?:I|[Ww]e)\b", rule[0]), bool(_REASON.search(rule[0]))),
        default=("", 0),
    )
    return run.generaliser.text(best[:1].upper() + best[1:]), at


def occasion(run: Run, at: int) -> str:
    """Why a call was made: the reason that it carries, else the agent's, else what the user had just said."""
    carried = [x for found in leaves(run.calls[at].input).values() for x in found if is_prose(str(x))]
    if carried and not command_of(run.calls[at]):
        first, *rest = sentences(_ONLY_IDS.sub("", run.generaliser.text(carried[0][:600])))
        both = " ".join([first, *rest[:1]])
        return both if len(both) <= 260 else shorten(first, 260)
    before = [turn for turn in run.turns[1:] if turn.calls_before <= at][-4:]  # The first is in the cue.
    for role, telling in (("assistant", _GROUNDS), ("user", _OWN_WISH)):
        for turn in reversed([turn for turn in before if turn.role == role]):
            for sentence in sentences(turn.text.replace("’", "'").replace("**", "")):
                if len(sentence) <= 240 and len(terms(sentence)) >= 5 and telling.search(sentence):
                    return run.generaliser.text(SOFTENER.sub("", GREETING.sub("", sentence)))
    return ""


def conclusion(run: Run) -> str:
    """What the agent found the cause to be, if it said."""
    said = (text for turn in run.said_by("assistant")[-2:] for text in sentences(turn.replace("**", "")))
    return shorten(run.generaliser.text(next(filter(_CAUSE.search, said), "")[:600]), 240)


def stuck_on(run: Run) -> str:
    """What the agent kept asking for after its last call, if it did."""
    last = [
        turn.text for turn in run.turns if turn.role == "assistant" and turn.calls_before == len(run.calls)
    ]
    asked = Counter(thing for turn in last for thing in {found.lower() for found in _ASKS_FOR.findall(turn)})
    return next((run.generaliser.text(thing) for thing, count in asked.most_common(1) if count >= 3), "")
