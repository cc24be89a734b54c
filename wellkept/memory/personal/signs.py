"""Evidence of change in the words themselves, which needs no model."""

import re
from collections.abc import Callable
from enum import Enum, auto

from wellkept.memory.personal.claims import Claim, content_of, other_circumstances, same_subject
from wellkept.memory.text.places import is_region

_NOW = r"(?i:(?:(?:have|has|am|is|are|now|just|recently|currently|finally|actually) )*)"
_NAME = r"(?P<value>(?:the )?[A-ZÀ-Þ][\w'.&-]*(?:(?: of)? [A-ZÀ-Þ][\w'.&-]*)*)"
_AS_A = r"(?: as an? [\w ]{1,30}?)?"
_THEN = r"(?= now| in\b| on\b| last|$)"
# Attributes of which a person has one at a time, each matched at the start of the predicate.
_ONE_VALUED = {
    name: re.compile(_NOW + pattern)
    for name, pattern in {
        "home": r"(?i:(?:lives?|living|based|settled|resides?) in"
        rf"|(?:moved|relocated)(?: house| back)?(?: from (?P<origin>[\w ]{{1,30}}?))? to) {_NAME}",
        "employer": rf"(?i:(?:works?|working|employed){_AS_A} (?:at|for|by)"
        rf"|(?:started|got|took) (?:a new job|working){_AS_A} (?:at|for|with)) {_NAME}",
        "occupation": r"(?i:works?|working) as an? (?P<value>\w+(?: (?!at|in|for|now)\w+)?)",
        "age": r"(?:turned )?(?P<value>\d{1,3})(?: years old| now|$)",
        "status": r"(?:got )?(?P<value>single|engaged|married|divorced|separated|widowed)"
        rf"(?:(?= to )|{_THEN})",
        "diet": rf"(?:became |gone |went )?(?:a )?(?P<value>vegan|vegetarian|pescatarian){_THEN}",
    }.items()
}
_SEARCH_HINTS = {"home": "live moved", "employer": "work job", "occupation": "work", "age": "years old"}

_WHAT = (
    r"(?P<what>[^,;.]+?)"
    r"(?= (?:and|but|because|since|so|after|last|this|in|for|to|with|now|these|any ?more)\b|[,;.]|$)"
)
# Each names what has ended.
_ENDINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\bno longer (?P<what>[^,;]+?)(?= (?:and|but|because|since|so)\b|[,;]|$)",
        r"\bnot (?P<what>[^,;]+?) any ?(?:more|longer)\b",
        r"\b(?:stopped|quit|gave up|given up|cancell?ed|dropped(?: out of)?|finished|completed"
        r"|sold(?= (?:my|our|the|his|her|their|its|off)\b| (?-i:[A-Z]))"  # "Sold pallets" is trade.
        r"|left(?! .*\b(?:with|at|on|in (?:the|my)|for (?:an?|the)|behind|today|this morning|yesterday)\b)"
        r"|ditched|got rid of|(?:resigned|retired|graduated|unsubscribed) from|stepped down (?:as|from)"
        rf"|broke up with|pulled out of|paid off) {_WHAT}",
        rf"\b(?:instead of|(?:switched|moved|changed|migrated|upgraded)\b[\w ]{{0,30}}? from"
        rf"|replaced(?=.* (?:with|by) )) {_WHAT}",
        r"^(?P<what>[\w' ]{1,40}?) (?:has |have )?(?:died|passed away|ended|closed down|shut down"
        r"|moved out)\b",
    )
]
_DENIED = re.compile(r"(?i)\b(?:(?:not|never) (?:\w+ )?|to )$")  # "I tried to quit"
_LIMITED_DENIAL = re.compile(r"(?i)\b(?:not|no longer) [^,;]* (?:in|on|at|with|during|when) ([^,;]+)")
_ON_THE_SIDE = re.compile(
    r"(?i)\b(?:part-time|on (?:weekends|\w+days)|in the (?:evenings|summer)|at night)\b"
)
_A_PLACE, _NO_PLACE = 0.08, -0.1
_CHANGED = re.compile(
    r"(?i)\b(?:switched|swapped|changed|moved|migrated|renamed|upgraded|downgraded|raised|lowered|increased"
    r"|reduced|pushed|rescheduled|postponed|promoted|transferred|went (?:up|down)|cut)\b.{0,60}\b(?:to"
    r"|from)\b"
    r"|\b(?:from now on|nowadays|these days|now|(?:my|our) new|took over|taken over)\b"
)
_LIGHT = frozenset(word.root for word in content_of("use take get go work make own job keep do being"))


def states_a_change(claim: Claim) -> bool:
    return any(sign.search(claim.text) for sign in (_CHANGED, *_ENDINGS))


def search_hint(claim: Claim) -> str:
    """Words that the facts it may replace would have, though it lacks them: "moved" outdates "live"."""
    return " ".join(_SEARCH_HINTS.get(name, "") for name in _attributes(claim))


def denies_a_part(old: Claim, new: Claim) -> bool:
    """ "No longer runs nginx in debug mode" leaves "runs nginx" standing."""
    limit = _LIMITED_DENIAL.search(new.text)
    added = {word.root for word in content_of(limit[1])} if limit else set()
    return bool(added) and not added & old.roots and old.roots <= new.roots


def has_ended(old: Claim, new: Claim) -> bool:
    """Whether the new fact names the very thing that the old one is about, as over."""
    already_over = old.negated or any(ending.search(old.text) for ending in _ENDINGS[:3])
    stays_true = old.past and not _attributes(old)
    someone_elses = new.subject and not new.subject & old.roots
    if already_over or stays_true or someone_elses or other_circumstances(old, new):
        return False
    for ending in _ENDINGS:
        if (match := ending.search(new.text)) and not _DENIED.search(new.text[: match.start()]):
            if re.match(r"(?i)finished|completed", match[0]) and not re.search(
                r"(?i)\wing\b|student", old.text
            ):
                continue  # Only what was under way can be finished.
            ended = {word.root for word in content_of(match["what"])} - _LIGHT
            # It must be a fair part of the fact, and not only something that the fact mentions.
            if ended and ended <= old.roots and 3 * len(ended) >= len(old.roots - _LIGHT - old.subject):
                return True
    return False


class OneValue(Enum):
    SAME = auto()
    MAYBE_OTHER = auto()
    OTHER = auto()


def one_value(old: Claim, new: Claim, placeness: Callable[[str], float]) -> OneValue | None:
    """How they compare on an attribute that has one value. None if that cannot be told."""
    ours, theirs = _attributes(old), _attributes(new)
    shared = sorted(ours.keys() & theirs.keys())
    if not shared or (old.subject and new.subject and not old.subject & new.subject):
        return None
    if not same_subject(old, new):  # "My assistant lives in Bristol" says nothing of where I do.
        return OneValue.SAME
    was, now = (_words(side[shared[0]]["value"]) for side in (ours, theirs))
    if was <= now or now <= was or other_circumstances(old, new) or _ON_THE_SIDE.search(new.text):
        return OneValue.SAME
    return _homes(ours["home"], theirs["home"], placeness) if shared[0] == "home" else OneValue.OTHER


def _homes(old: re.Match[str], new: re.Match[str], placeness: Callable[[str], float]) -> OneValue | None:
    """People also move to another database or another bank."""
    was, now, origin = _words(old["value"]), _words(new["value"]), _words(new["origin"] or "")
    if origin and origin & was:
        return OneValue.OTHER
    moves = [m["value"] for m in (old, new) if re.search(r"(?i)moved(?! house)", m[0])]
    surest = min(map(placeness, moves), default=1.0)
    purpose = re.search(r" (?:for (?!work|a new job|good|my (?:new )?job)|as my )", new.string)
    if surest < _NO_PLACE or (surest < _A_PLACE and (purpose or origin)):
        return None
    if is_region(was) != is_region(now):  # "In Portugal" does not undo "in Porto".
        return OneValue.MAYBE_OTHER if new["value"] in moves else None
    return OneValue.OTHER if surest >= _A_PLACE else OneValue.MAYBE_OTHER


def _words(value: str) -> set[str]:
    return set(value.lower().removeprefix("the ").split())


def _attributes(claim: Claim) -> dict[str, re.Match[str]]:
    predicate = claim.predicate
    if predicate.islower():  # Typed with no capitals, so a last word may be a name.
        predicate = re.sub(r"(?<= (?:in|to|at) )\w+(?=(?: now)?$)", lambda word: word[0].title(), predicate)
        predicate = predicate if claim.text[:1].islower() else claim.predicate
    matches = {name: pattern.match(predicate) for name, pattern in _ONE_VALUED.items()}
    return {name: match for name, match in matches.items() if match and not claim.negated}
