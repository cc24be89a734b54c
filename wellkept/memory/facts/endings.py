"""Changes that a fact states in so many words: something has ended, or has been set to a new figure."""

import re

from wellkept.language.english import MONTHS, WEEKDAYS
from wellkept.memory.facts.attributes import has_one_value
from wellkept.memory.facts.claims import Claim, content_of
from wellkept.memory.facts.owners import other_circumstances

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
_ONE_OCCASION = re.compile(
    r"(?i)\b(?:cancell?ed(?! (?:my|our))|stopped|instead of|ended|(?:closed|shut) down)\b"
    r".{0,80}\b(?:this (?:morning|afternoon|evening)|today|yesterday|early|and took)\b|^(?:today|tomorrow)'s"
)
_END_OF_CLAUSE = re.compile(r"(?i)[,;]| (?:because|since|so|and|but|due to|after(?! \d| noon| dark))\b")
_HANDS_OVER = re.compile(r"(?i)switched|moved|changed|migrated|upgraded|replaced|sold|left|quit|ditched|gave")
_SUCCESSOR = re.compile(r" (?:to|with|by|for) (?:(?!(?:for|in|on|at) )\S+ ?)+")
_LIMIT = re.compile(r" (?:for|to|in|on|at|with|during|when|after|before) ")
_CALENDAR = "|".join([r"\d{4}", *MONTHS, *WEEKDAYS])
_WHEN = re.compile(  # These date a change, or say that it is whole. They do not limit it.
    r"(?i)\b(?:for good|at all|in any \w+|any ?(?:more|longer)|altogether|these days|(?:from )?now(?: on)?"
    r"|(?:complete|entire|permanent|total|recent|final)ly|today|yesterday|(?:last|this) \w+|\w+ \w+ ago"
    rf"|(?:in|on|at) (?:the (?:end|start) of )?(?:{_CALENDAR}))\b"
)
_SET_TO = re.compile(
    r"(?i)(?:(?:has|have|been|was|were|got|just) )*(?:changed|moved|upgraded|downgraded|raised|lowered"
    r"|increased|reduced|pushed|rescheduled|(?:went|gone) (?:up|down))(?: back| from .{1,30}?)? to (.+)"
)
_CHANGED = re.compile(
    r"(?i)\b(?:switched|swapped|changed|moved|migrated|renamed|upgraded|downgraded|raised|lowered|increased"
    r"|reduced|pushed|rescheduled|postponed|promoted|transferred|went (?:up|down)|cut)\b.{0,60}\b(?:to"
    r"|from)\b"
    r"|\b(?:from now on|nowadays|these days|now|(?:my|our) new|took over|taken over)\b"
)
_LIGHT = frozenset(word.root for word in content_of("use take get go work make own job keep do being"))


def states_a_change(claim: Claim) -> bool:
    return any(sign.search(claim.text) for sign in (_CHANGED, *_ENDINGS))


def may_be_partial(old: Claim, new: Claim) -> bool:
    """Whether what ended may be one occasion, or a part: "no longer use Gmail for work", "my piano stool"."""
    if _ONE_OCCASION.search(new.text):
        return True
    if not (ending := next(filter(None, (one.search(new.text) for one in _ENDINGS)), None)):
        return False
    clause = _END_OF_CLAUSE.split(new.text[ending.start("what") :])[0]
    if ending.re is _ENDINGS[-1]:  # There it is the subject.
        clause = clause.replace(ending[0], "", 1)
    elif _HANDS_OVER.match(ending[0]):
        clause = _SUCCESSOR.sub(" ", clause, count=1)
    thing, *limits = _LIMIT.split(f" {_WHEN.sub('', clause)}")
    named = [word.root for word in content_of(thing)]
    # English puts the head last, so "my old Civic" is a Civic, and "my piano stool" is no piano.
    if set(named) & old.roots - _LIGHT and named[-1] not in old.roots:
        return True
    return any(roots and not roots & old.roots for roots in ({w.root for w in content_of(x)} for x in limits))


def has_ended(old: Claim, new: Claim) -> bool:
    """Whether the new fact names the very thing that the old one is about, as over."""
    already_over = old.negated or any(ending.search(old.text) for ending in _ENDINGS[:3])
    stays_true = old.past and not has_one_value(old)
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


def has_a_new_figure(old: Claim, new: Claim) -> bool:
    """One subject, one unit and another number: "the rent is 900 euros", then "went up to 950 euros"."""
    set_to = _SET_TO.match(new.predicate)
    if not (set_to and old.subject and old.subject == new.subject) or old.past:
        return False
    was, now = (content_of(_WHEN.sub("", text)) for text in (old.predicate.partition(" ")[2], set_to[1]))
    forms = [sorted(re.sub(r"\d[\d,.]*", "0", word.root) for word in side) for side in (was, now)]
    return forms[0] == forms[1] and {word.root for word in was} != {word.root for word in now}
