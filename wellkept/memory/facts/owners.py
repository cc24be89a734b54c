"""Whether two facts are about one person or thing, in the same circumstances."""

import re

from wellkept.language.english import words
from wellkept.memory.facts.claims import RELATIVE, Claim, content_of

_USUALLY_SEVERAL = words(
    "friend colleague coworker co-worker neighbour neighbor cousin client customer student"
)
_ONE_OF_SEVERAL = re.compile(r"(?i)\b(?:other|second|third|(?:young|old|eld)(?:er|est))\b")
_CIRCUMSTANCE = re.compile(
    r"(?i)\b(?:for|on|when|during|with|in the|at(?= (?:home|work|night)))"
    r"((?: (?!(?:for|on|when|during|with|in|at|good)\b)\S+){1,3})"
)
_OF_THE_MOMENT = {word.root for word in content_of("new current latest present")}


def same_owner(old: Claim, new: Claim) -> bool | None:
    """Whether they are about the same person or thing. None where the words leave that open."""
    pairs = ((old, new), (new, old))
    only = [one.names - {word.key.removesuffix("s") for word in other.content} for one, other in pairs]
    # One verb with two subjects: "Ana lives in Porto", "I live in Ghent".
    verbs = [content_of(claim.predicate)[:1] for claim in (old, new)]
    same_verb = all(verbs) and verbs[0][0].root == verbs[1][0].root
    if all(only):
        return False if same_verb or old.subject & new.subject or not old.roots & new.roots else None
    if old.relative and new.relative:
        # "My other sister", "my sister's boyfriend" and "my friend Tom" may each be somebody else.
        known = old.names == new.names and bool(old.names or old.relative not in _USUALLY_SEVERAL)
        return old.relative == new.relative and _which(old) == _which(new) and (known or None)
    if _two_of_a_kind(old, new):
        # In one frame they are two things. In two, it may be one thing in other words.
        one_word_swapped = len(old.subject ^ new.subject) == 2
        return False if one_word_swapped and same_frame(old, new) else None
    if any(one.relative and one.names & other.names and "'s " in one.text for one, other in pairs):
        return False  # "Anna" and "Anna's son"
    if _narrower(old, new) and same_frame(old, new):
        return None  # "The port" and "the admin port"
    if old.subject and new.subject and not (old.subject & new.roots or new.subject & old.roots):
        return False if same_verb else None
    if any(one.names and not alone for (one, _), alone in zip(pairs, only, strict=True)):
        return True
    for one, other in pairs:
        if re.match(r"(?i)\w+ (?:me|my|us|our)\b", one.predicate):  # "My doctor raised my dose"
            continue
        if one.relative and not re.search(rf"(?i)\b{one.relative}|^s?he\b", other.text):
            names_a_role = re.match(r"is [A-Z]", one.predicate)  # "My manager is Ana" is about me.
            return None if names_a_role else False
        if one.names and not other.subject and not one.subject & other.roots:
            return False if same_verb else None
    return True


def same_frame(old: Claim, new: Claim) -> bool:
    """Both predicates open with one word, be it only "is"."""
    return old.predicate.split()[:1] == new.predicate.split()[:1]


def _two_of_a_kind(old: Claim, new: Claim) -> bool:
    """Each subject has a word that sets it apart: "the staging database", "the billing database"."""
    marks = (one.subject - other.roots - _OF_THE_MOMENT for one, other in ((old, new), (new, old)))
    return bool(old.subject & new.subject) and all(marks)


def _narrower(old: Claim, new: Claim) -> bool:
    """One subject is the other with more words, which are no mere title, as in "my character Vexil"."""
    return any(
        one.subject
        and one.subject < other.subject
        and other.subject - one.roots - _OF_THE_MOMENT
        and not (one.names and one.names == other.names and _last_of_subject(other) in one.names)
        for one, other in ((old, new), (new, old))
    )


def _last_of_subject(claim: Claim) -> str:
    subject = claim.text.removesuffix(claim.predicate).lower()
    return "" if re.search(r" (?:of|in|at|on|for) ", subject) else subject.split()[-1].removesuffix("s")


def same_subject(old: Claim, new: Claim) -> bool:
    """Word for word, but that somebody may go by name, by relation or by both."""
    if old.relative or new.relative or old.subject - _OF_THE_MOMENT == new.subject - _OF_THE_MOMENT:
        return True
    return (
        bool(old.names)
        and old.names == new.names
        and not _narrower(old, new)
        and not _two_of_a_kind(old, new)
    )


def _which(claim: Claim) -> list[str]:
    subject = claim.text.removesuffix(claim.predicate).lower()
    others = [later for later in subject.split("'s ")[1:] if RELATIVE.match(later)]
    return _ONE_OF_SEVERAL.findall(subject) + others


def other_circumstances(old: Claim, new: Claim) -> bool:
    """Each is limited to its own occasion or purpose: "on trains", "for caching", "at work"."""
    ours, theirs = (
        {
            word.root
            for phrase in _CIRCUMSTANCE.findall(claim.predicate)
            for word in content_of(phrase)
            if not (word.literal or word.name)
        }
        for claim in (old, new)
    )
    return bool(ours and theirs and not ours & new.roots and not theirs & old.roots)
