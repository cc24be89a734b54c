"""Evidence of change in the words themselves, which needs no model."""

import re

from wellkept.memory.personal.claims import Claim, content_of, other_circumstances
from wellkept.memory.text.places import is_region

_NOW = r"(?i:(?:(?:have|has|am|is|are|now|just|recently|currently|finally|actually) )*)"
_NAME = r"(?P<value>(?:the )?[A-ZÀ-Þ][\w'.&-]*(?: [A-ZÀ-Þ][\w'.&-]*)*)"
_AS_A = r"(?: as an? [\w ]{1,30}?)?"
_THEN = r"(?= now| in\b| on\b| last|$)"
# Attributes of which a person has one at a time, each matched at the start of the predicate.
_ONE_VALUED = {
    name: re.compile(_NOW + pattern)
    for name, pattern in {
        "home": r"(?i:(?:lives?|living|based|settled|resides?) in"
        rf"|(?:moved|relocated)(?: house| back)?(?: from [\w ]{{1,30}}?)? to) {_NAME}",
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
        r"\b(?:stopped|quit|gave up|given up|cancell?ed|sold|dropped(?: out of)?|left|finished|completed"
        r"|ditched|got rid of|(?:resigned|retired|graduated|unsubscribed) from|stepped down (?:as|from)"
        rf"|broke up with|pulled out of|paid off) {_WHAT}",
        rf"\b(?:instead of|(?:switched|moved|changed|migrated|upgraded)\b[\w ]{{0,30}}? from"
        rf"|replaced) {_WHAT}",
        r"^(?P<what>[\w' ]{1,40}?) (?:has |have )?(?:died|passed away|ended|closed down|shut down"
        r"|moved out)\b",
    )
]
_DENIED = re.compile(r"(?i)\b(?:not|never) (?:\w+ )?$")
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


def has_ended(old: Claim, new: Claim) -> bool:
    """Whether the new fact names the very thing that the old one is about, as over."""
    already_over = old.negated or any(ending.search(old.text) for ending in _ENDINGS[:3])
    stays_true = old.past and not _attributes(old)
    someone_elses = new.subject and not new.subject & old.roots
    if already_over or stays_true or someone_elses or other_circumstances(old, new):
        return False
    for ending in _ENDINGS:
        if (match := ending.search(new.text)) and not _DENIED.search(new.text[: match.start()]):
            ended = {word.root for word in content_of(match["what"])} - _LIGHT
            # It must be a fair part of the fact, and not only something that the fact mentions.
            if ended and ended <= old.roots and 3 * len(ended) >= len(old.roots - _LIGHT - old.subject):
                return True
    return False


def one_value_differs(old: Claim, new: Claim) -> bool | None:
    """Whether they give different values for an attribute that has one. None if that cannot be told."""
    ours, theirs = _attributes(old), _attributes(new)
    shared = sorted(ours.keys() & theirs.keys())
    if not shared or (old.subject and new.subject and not old.subject & new.subject):
        return None
    was, now = ours[shared[0]], theirs[shared[0]]
    if was & now or other_circumstances(old, new):
        return False
    if shared[0] != "home":
        return True
    # "In Portugal" does not undo "in Porto", and "moved to Postgres for my app" is no move of house.
    purpose = re.search(r" (?:for (?!work|a new job|good|my (?:new )?job)|as my )", new.predicate)
    return None if purpose or is_region(was) != is_region(now) else True


def _attributes(claim: Claim) -> dict[str, set[str]]:
    matches = {name: pattern.match(claim.predicate) for name, pattern in _ONE_VALUED.items()}
    return {
        name: set(match["value"].lower().removeprefix("the ").split())
        for name, match in matches.items()
        if match and not claim.negated
    }
