"""What a run was asked to do, as the cue of its lessons."""

import re

from wellkept.language.actions import acts
from wellkept.language.chunks import sentences, shorten
from wellkept.language.placeholders import gist
from wellkept.language.terms import terms
from wellkept.memory.tasks.dialogue import GREETING, SOFTENER, general_sentences, occasion
from wellkept.memory.tool_use.commands import action_of, command_of
from wellkept.memory.tool_use.failures import is_an_aside
from wellkept.models.runs import Run

_WISH = re.compile(
    r"(?i)\b(?:(?:I|we)(?:'d| would| also| just| really| still| do|'ll)* (?:like|love|need|want)"
    r"(?: to| (?:some )?(?=help|assistance))"
    r"|(?:I'm|I am|I was|we're) (?:also |just )?(?:looking|hoping|trying|wanting) to"
    r"|(?:can|could|would) you(?: please| also| still)*(?: help(?: me)?(?: to)?)?|is it possible to"
    r"|how (?:do|can) I|please(?: help me)?|help me) ?\b(?P<what>[^\n]+?)(?:,? please)?$"
)
# It agrees to something, or points back at what was said.
_NO_TASK = re.compile(
    r"(?i)(?:proceed|go ahead|confirm|let me know|assist\b|tell me more|feel)"
    r"|(?:\S+ ){1,3}(?:that|this|it|so)\b(?: \S+){0,3}$"
)
_GIVES_AN_ID = re.compile(r"(?:\bis|'s|:) <id>")
_AGREES = re.compile(r"(?i)(?:yes|sure|ok(?:ay)?)\b|.*\b(?:go ahead|proceed)\b")
_OWN = {"my": "their", "our": "their", "me": "them", "us": "them", "myself": "themselves", "mine": "theirs"}
_OWN |= {"i": "they", "i'm": "they're", "i've": "they've", "i'd": "they'd", "i'll": "they'll"}
_OWN |= {"i am": "they are", "i was": "they were"}
_OPENING_TURNS = 2
_LONGEST_CUE = 240


def opening(run: Run) -> str:
    """How the task began, for matching later ones against."""
    text = run.task or " ".join(run.said_by("user")[:_OPENING_TURNS])
    return shorten(" ".join(re.sub(r"<\w+>", "", gist(run.generaliser.text(text[:2000]))).split()), 600)


def when_to_use(run: Run) -> str:
    """Empty if the run asks for nothing."""
    if run.task:
        return shorten(" ".join(run.generaliser.text(run.task[:1000]).split()), _LONGEST_CUE)
    spoken = [
        GREETING.sub("", sentence).strip(" .!?")
        for turn in run.said_by("user")[:4]
        for sentence in general_sentences(run, turn)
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
            if len(longer := f"{cue}; {wish}") <= _LONGEST_CUE:
                cue = longer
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
                for sentence in sentences(run.generaliser.text(turn.text))
                if len(sentence) <= 200 and not _GIVES_AN_ID.search(sentence) and not _AGREES.match(sentence)
            ]
            fresh = {text: len(set(terms(text)) & why - set(terms(cue))) for text in said}
            if not occasion(run, at):  # Then whatever said the most that is new.
                fresh = {text: len(set(terms(gist(text))) - set(terms(cue))) // 6 for text in said[-12:]}
            best = max(fresh, key=lambda text: (fresh[text], len(text)), default="")
            return f', and then says "{SOFTENER.sub("", best)}"' if fresh.get(best) else ""
    return ""


def _as_a_task(wish: str) -> str:
    wish = re.sub(r"^tell me\b", "know", wish)
    if re.match(r"(?:help|assistance)\b", wish):
        return f"get {wish}"
    return f"get help {wish}" if re.match(r"with\b|\w{3,}ing\b", wish) else wish


def _third_person(text: str) -> str:
    return re.sub(
        r"(?i)\b(?:I (?:am|was)|I'\w+|\w+)\b", lambda word: _OWN.get(word[0].lower(), word[0]), text
    )
