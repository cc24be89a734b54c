"""What the talk in a run shows: the request, the rules that were cited, and where it got stuck."""

import re
from collections import Counter

from wellkept.memory.tasks.run import Run
from wellkept.memory.text.chunks import sentences, shorten
from wellkept.memory.text.particulars import gist
from wellkept.memory.text.terms import terms
from wellkept.memory.tool_use.arguments import is_prose, leaves
from wellkept.memory.tool_use.commands import action_of, acts, command_of
from wellkept.memory.tool_use.failures import is_an_aside

_WISH = re.compile(
    r"(?i)\b(?:(?:I|we)(?:'d| would| also| just| really| still| do|'ll)* (?:like|love|need|want)"
    r"(?: to| (?:some )?(?=help|assistance))"
    r"|(?:I'm|I am|I was|we're) (?:also |just )?(?:looking|hoping|trying|wanting) to"
    r"|(?:can|could|would) you(?: please| also)*(?: help(?: me)?(?: to)?)?|is it possible to"
    r"|how (?:do|can) I|please(?: help me)?|help me) ?\b(?P<what>[^\n]+?)(?:,? please)?$"
)
# It agrees to something, or points back at what was said.
_NO_TASK = re.compile(
    r"(?i)(?:proceed|go ahead|confirm|let me know|assist\b|tell me more|feel)"
    r"|(?:\S+ ){1,3}(?:that|this|it|so)\b(?: \S+){0,3}$"
)
_CONDITION = re.compile(
    r"(?i)\b(?:only if|as long as|unless|prefer\w*|(?:don't|do not) (?:want|need)|make sure|must|at (?:most"
    r"|least)"
    r"|no (?:more|later|earlier) than|(?:less|more) than|\w{3,}(?<!qu)(?<!ter)(?<!gg)est|instead|without)\b"
)
_GIVES_AN_ID = re.compile(r"(?:\bis|'s|:) <id>")
_AGREES = re.compile(r"(?i)(?:yes|sure|ok(?:ay)?)\b|.*\b(?:go ahead|proceed)\b")
_GREETING = re.compile(r"(?i)^(?:hi|hello|hey|thanks|thank you|sure|yes|ok|okay|good \w+)\b(?: there)?\W*")
_OWN = {"my": "their", "our": "their", "me": "them", "us": "them", "myself": "themselves", "mine": "theirs"}
_OWN |= {"i": "they", "i'm": "they're", "i've": "they've", "i'd": "they'd", "i'll": "they'll"}
_OWN |= {"i am": "they are", "i was": "they were"}
_RULE = re.compile(
    r"(?i)\b(?:cannot|can't|unable to|not (?:be )?(?:allow\w*|eligible|possible|permit\w*|able)|ineligible"
    r"|(?:can|may) only|only (?:be|if|allow\w*|appl\w+|available)|non-refundable)\b"
)
_REASON = re.compile(r"(?i)\b(?:because|since|as (?:it|the|you|they)|policy|unless|only|if)\b")
_NO_RULE = re.compile(
    r"(?i)^(?:it|this|that|they)\s(?:can|is|are)|[:?]$|\bif you(?: still)?(?: can't| cannot|(?: are"
    r"|'re) unable)|^I\b.*\bwithout (?:the|your|an?)\b"  # It only lacks an input.
)
_SOFTENER = re.compile(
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
_OPENING_TURNS = 2
_LONGEST_CUE = 240


def opening(run: Run) -> str:
    """How the task began, for matching later ones against."""
    text = run.task or " ".join(run.said_by("user")[:_OPENING_TURNS])
    return shorten(" ".join(re.sub(r"<\w+>", "", gist(run.particulars.text(text[:2000]))).split()), 600)


def when_to_use(run: Run) -> str:
    """Empty if the run asks for nothing."""
    if run.task:
        return shorten(" ".join(run.particulars.text(run.task[:1000]).split()), _LONGEST_CUE)
    spoken = [
        _GREETING.sub("", sentence).strip(" .!?")
        for turn in run.said_by("user")[:4]
        for sentence in sentences(run.particulars.text(turn[:1500].replace("’", "'")))
    ]
    wishes = [_as_a_task(match["what"]) for text in spoken if (match := _WISH.search(text))]
    wishes = [wish for wish in wishes if len(terms(gist(wish))) >= 2 and not _NO_TASK.match(wish)]
    called = set(terms(" ".join(call.tool_name for call in run.calls)))
    first = set(terms(" ".join(wishes[:1])))
    wishes[1:] = [
        wish
        for wish in wishes[1:]
        if (words := set(terms(gist(wish)))) - first and (called & words or len(words) >= 5)
    ]
    problem = next((text for text in spoken if len(terms(gist(text))) >= 3 and "<name>" not in text), "")
    if not wishes:  # "Fix CI"
        problem = problem or next(filter(terms, spoken), "")
    if wishes and (not problem or _WISH.search(problem) or "<id>" in problem):
        first_wish, *others = dict.fromkeys(map(_third_person, wishes[:3]))
        cue = f"When the user wants to {first_wish}"
        for wish in others:
            cue += f"; {wish}" * (len(cue) + len(wish) + 2 <= _LONGEST_CUE)
    else:
        wanted = "".join(f", and wants to {_third_person(wish)}" for wish in wishes[:1])
        cue = problem and f'When the user says "{problem}"{wanted}'
    return shorten(cue, _LONGEST_CUE) + (_turn_of_events(run, cue) if cue else "")


def _turn_of_events(run: Run, cue: str) -> str:
    """If what was done has nothing to do with the request, what the user said that did bring it about."""
    for at, call in enumerate(run.calls):
        if acts(action_of(call)) and not is_an_aside(call) and not command_of(call):
            why = set(terms(f"{call.tool_name} {occasion(run, at)}"))
            if set(terms(call.tool_name)) & set(terms(cue)):
                return ""
            said = [
                sentence
                for turn in run.turns
                if turn.role == "user" and turn.calls_before <= at
                for sentence in sentences(run.particulars.text(turn.text))
                if len(sentence) <= 200 and not _GIVES_AN_ID.search(sentence) and not _AGREES.match(sentence)
            ]
            fresh = {text: len(set(terms(text)) & why - set(terms(cue))) for text in said}
            if not occasion(run, at):  # Then whatever said the most that is new.
                fresh = {text: len(set(terms(gist(text))) - set(terms(cue))) // 6 for text in said[-12:]}
            best = max(fresh, key=lambda text: (fresh[text], len(text)), default="")
            return f', and then says "{_SOFTENER.sub("", best)}"' if fresh.get(best) else ""
    return ""


def conditions(run: Run) -> list[str]:
    """What the user required of the result, along the way."""
    stated = [
        _GREETING.sub("", _SOFTENER.sub("", sentence))
        for turn in run.said_by("user")[1:]
        for sentence in sentences(run.particulars.text(turn[:1500].replace("’", "'")))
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
        said = sentences(run.particulars.text(turn[:1500].replace("’", "'")))
        for at, sentence in enumerate(said):
            if _DECLINES.search(sentence):
                reason = [s for s in said[:at][-1:] if len(terms(s)) >= 3 and not _GREETING.match(s)]
                return shorten(_SOFTENER.sub("", " ".join([*reason, sentence])), 240)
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
        for rule in [_SOFTENER.sub("", sentence)]
        if len(terms(rule)) >= 5 and not _NO_RULE.search(rule)
    ]
    best, at = max(
        rules,
        key=lambda rule: (not re.search(r"\b(?:I|[Ww]e)\b", rule[0]), bool(_REASON.search(rule[0]))),
        default=("", 0),
    )
    return run.particulars.text(best[:1].upper() + best[1:]), at


def occasion(run: Run, at: int) -> str:
    """Why a call was made: the reason that it carries, else the agent's, else what the user had just said."""
    carried = [x for found in leaves(run.calls[at].input).values() for x in found if is_prose(str(x))]
    if carried and not command_of(run.calls[at]):
        first, *rest = sentences(_ONLY_IDS.sub("", run.particulars.text(carried[0][:600])))
        both = " ".join([first, *rest[:1]])
        return both if len(both) <= 260 else shorten(first, 260)
    before = [turn for turn in run.turns[1:] if turn.calls_before <= at][-4:]  # The first is in the cue.
    for role, telling in (("assistant", _GROUNDS), ("user", _OWN_WISH)):
        for turn in reversed([turn for turn in before if turn.role == role]):
            for sentence in sentences(turn.text.replace("’", "'").replace("**", "")):
                if len(sentence) <= 240 and len(terms(sentence)) >= 5 and telling.search(sentence):
                    return run.particulars.text(_SOFTENER.sub("", _GREETING.sub("", sentence)))
    return ""


def conclusion(run: Run) -> str:
    """What the agent found the cause to be, if it said."""
    said = (text for turn in run.said_by("assistant")[-2:] for text in sentences(turn.replace("**", "")))
    return shorten(run.particulars.text(next(filter(_CAUSE.search, said), "")[:600]), 240)


def stuck_on(run: Run) -> str:
    """What the agent kept asking for after its last call, if it did."""
    last = [
        turn.text for turn in run.turns if turn.role == "assistant" and turn.calls_before == len(run.calls)
    ]
    asked = Counter(thing for turn in last for thing in {found.lower() for found in _ASKS_FOR.findall(turn)})
    return next((run.particulars.text(thing) for thing, count in asked.most_common(1) if count >= 3), "")


def _as_a_task(wish: str) -> str:
    wish = re.sub(r"^tell me\b", "know", wish)
    if re.match(r"(?:help|assistance)\b", wish):
        return f"get {wish}"
    return f"get help {wish}" if re.match(r"with\b|\w{3,}ing\b", wish) else wish


def _third_person(text: str) -> str:
    return re.sub(
        r"(?i)\b(?:I (?:am|was)|I'\w+|\w+)\b", lambda word: _OWN.get(word[0].lower(), word[0]), text
    )
