"""Attributes of which a person has one at a time, such as a home: a new value ends the old one."""

import re
from collections.abc import Callable
from enum import Enum, auto

from wellkept.language.regions import is_region
from wellkept.memory.facts.claims import Claim
from wellkept.memory.facts.owners import other_circumstances, same_subject

_NOW = r"(?i:(?:(?:have|has|am|is|are|now|just|recently|currently|finally|actually) )*)"
_NAME = r"(?P<value>(?:the )?[A-ZÀ-Þ][\w'.&-]*(?:(?: of)? [A-ZÀ-Þ][\w'.&-]*)*)"
_AS_A = r"(?: as an? [\w ]{1,30}?)?"
_THEN = r"(?= now| in\b| on\b| last|$)"
# Each is matched at the start of the predicate.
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

_ON_THE_SIDE = re.compile(
    r"(?i)\b(?:part-time|on (?:weekends|\w+days)|in the (?:evenings|summer)|at night)\b"
)
_A_PLACE, _NO_PLACE = 0.08, -0.1


def has_one_value(claim: Claim) -> bool:
    return bool(_attributes(claim))


def search_hint(claim: Claim) -> str:
    """Words that the facts it may replace would have, though it lacks them: "moved" outdates "live"."""
    return " ".join(_SEARCH_HINTS.get(name, "") for name in _attributes(claim))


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
    if shared[0] == "employer" and (" for " in ours["employer"][0]) != (" for " in theirs["employer"][0]):
        return OneValue.OTHER if new.past or " now" in new.text else OneValue.MAYBE_OTHER  # For a person?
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
