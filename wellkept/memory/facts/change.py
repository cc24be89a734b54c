"""Whether a later fact puts an earlier one out of date. Retiring a true fact is the worse error.

Asked plainly, the judge calls two allergies a contradiction as readily as two addresses. So it is asked
whether each fact could be added to the other: "I also play the banjo" can be, "I also weigh 81 kg" cannot.
"""

import math
import re
from collections.abc import Callable
from difflib import SequenceMatcher
from enum import IntEnum

from wellkept.inference.embedder import Embedder
from wellkept.inference.judge import Judge
from wellkept.memory.facts.attributes import OneValue, one_value
from wellkept.memory.facts.claims import Claim, content_of, read_claim
from wellkept.memory.facts.endings import has_a_new_figure, has_ended, may_be_partial, states_a_change
from wellkept.memory.facts.owners import other_circumstances, same_frame, same_owner


class Effect(IntEnum):
    NONE = 0
    SAME_SUBJECT = 1  # Recall puts the newer first.
    CONFLICT = 2  # And the caller is asked.
    LIKELY_CHANGE = 3  # And the older is marked.
    CHANGE = 4  # The older is retired.


LONGEST = 400  # A longer text holds several facts, and one of them changing does not retire it.
_RELATED, _JUDGED, _CLOSE = 0.25, 0.4, 0.5  # Cosines.
_CERTAIN, _SURE, _LIKELY, _POSSIBLE = 2.0, -0.75, -2.0, -4.5  # Log-odds that they cannot both hold.
_TOWN, _PRODUCT = "a city, a town or a village", "software, an app, a product or a company"
_HOPELESS = -6.0  # In one direction. The other is then not worth its time.
_SPEAKER = re.compile(r"\b(?:I|[Ww]e|[Mm]y|[Oo]ur|me|us)\b")
_ORDER = re.compile(r"[A-Z][a-z]+ (?:the|an?|all)\b")  # "Return the list"
_POINTS_AWAY = re.compile(r"(?i)(?:it|this|that|these|those|they)\b")
_OPENING = 15  # Characters. A later "we" is seldom what the sentence is about.
_MOST_DIFFERING = 8  # Words.
_EVERYDAY = re.compile(r"(?i)(?:just )?(?:left|finished)\b")  # The judge takes these for final.
_HINTED = re.compile(r"(?i)\b(?:again|finally|no longer|any ?more|instead|stopped|quit)\b")


def placeness(embedder: Embedder | None, name: str) -> float:
    """Above 0 if the name is more like a town's than a product's."""
    if not embedder:
        return 0.0
    town, product, named = embedder.embed_all([_TOWN, _PRODUCT, name])
    return float(named @ (town - product))


def effect(
    older: str,
    newer: str,
    similarity: float,
    embedder: Embedder | None,
    get_judge: Callable[[], Judge | None],
) -> Effect:
    """`get_judge` is called only for two close statements about one subject that the words do not settle."""
    if max(len(older), len(newer)) > LONGEST:
        return Effect.NONE
    old, new = read_claim(older), read_claim(newer)
    owner = same_owner(old, new)
    if owner is False or new.unsettled or old.former or new.temporary:
        return Effect.NONE
    if owner and (has_ended(old, new) or has_a_new_figure(old, new)):
        return _retired(old, new)
    if new.former or new.additive:
        return Effect.NONE
    if owner and (value := one_value(old, new, lambda name: placeness(embedder, name))):
        return {OneValue.SAME: Effect.NONE, OneValue.OTHER: _retired(old, new)}.get(
            value, Effect.LIKELY_CHANGE
        )
    stated = states_a_change(new)
    if stated and owner and same_frame(old, new) and not old.many:
        similarity = max(similarity, _CLOSE * bool(content_of(old.predicate.partition(" ")[0])))
    another_of_many = old.many and new.many and old.negated == new.negated
    if similarity < _RELATED or another_of_many or (old.past and new.past):
        return Effect.NONE
    if not (old.is_statement and new.is_statement):
        return Effect.NONE
    if not (stated or _rivals(old, new)):
        return Effect.SAME_SUBJECT if similarity >= _CLOSE else Effect.NONE
    parallel = not stated and _parallel(old, new)
    apart = not owner or old.many or other_circumstances(old, new) or parallel
    denial_stands = old.negated and new.negated and not stated  # Two denials can both hold.
    judgeable = not (denial_stands or old.past or old.unsettled or old.temporary) and similarity >= _JUDGED
    if judgeable and _worth_judging(old, new, stated) and (judge := get_judge()):
        odds = _exclusion(judge, old, new)
        may_retire = owner and not parallel and not _EVERYDAY.match(new.predicate)
        if may_retire and odds >= (_CERTAIN if apart else _SURE):
            return _retired(old, new)
        if odds >= (_SURE if apart else _LIKELY):
            return Effect.LIKELY_CHANGE
        if apart and odds >= _POSSIBLE:
            return Effect.SAME_SUBJECT
    if apart:
        return Effect.SAME_SUBJECT if owner is None and similarity < _JUDGED else Effect.NONE
    if similarity < _CLOSE:
        return Effect.SAME_SUBJECT
    likely = (stated or _HINTED.search(new.text)) and not old.past
    return Effect.LIKELY_CHANGE if likely else Effect.CONFLICT


def _rivals(old: Claim, new: Claim) -> bool:
    """Notes that are not about the speaker compete only if they say much the same of one thing."""
    if _SPEAKER.search(f"{old.text} {new.text}"):
        return True
    if len(old.roots ^ new.roots) > _MOST_DIFFERING or _ORDER.match(old.text) or _ORDER.match(new.text):
        return False
    if not (old.subject and new.subject):
        return old.text.split()[:1] == new.text.split()[:1]
    return bool(old.subject & new.roots or new.subject & old.roots) and any(
        2 * len(one.subject & other.roots) >= len(one.subject) for one, other in ((old, new), (new, old))
    )


def _worth_judging(old: Claim, new: Claim, stated: bool) -> bool:
    """The judge takes any two statements to be of one thing. Among many notes, few are."""
    speakers = [_SPEAKER.search(claim.text) for claim in (old, new)]
    if all(speakers) or any(found and found.start() < _OPENING for found in speakers):
        return True
    names = {word.root for word in old.content if word.name} & {w.root for w in new.content if w.name}
    if names & (old.subject | new.subject) or (old.subject and old.subject == new.subject):
        return True
    if stated:
        return bool(old.subject & new.roots or new.subject & old.roots or not (old.subject or new.subject))
    same_verb = old.predicate.lower().split()[:1] == new.predicate.lower().split()[:1]
    if not (old.subject and new.subject):  # "Prefers tabs" has no subject. "It returns None" has a lost one.
        return same_verb and not any(_POINTS_AWAY.match(claim.text) for claim in (old, new))
    return same_verb and (old.subject <= new.subject or new.subject <= old.subject)


def _retired(old: Claim, new: Claim) -> Effect:
    """A fact with a second statement in it, or a list, may still be partly true."""
    partly = re.search(r"(?i)\b(?:and|but)\b|;", old.predicate) or may_be_partial(old, new)
    return Effect.LIKELY_CHANGE if partly else Effect.CHANGE


def _exclusion(judge: Judge, old: Claim, new: Claim) -> float:
    def log_odds(first: Claim, second: Claim) -> float:
        against = judge.weigh(f"{first.text}.", _as_an_addition(second.text)).contradiction
        return math.log((against + 1e-4) / (1 - against + 1e-4))

    forth = log_odds(old, new)
    return forth if forth < _HOPELESS else (forth + log_odds(new, old)) / 2


def _as_an_addition(text: str) -> str:
    if pronoun := re.match(r"(?i)(?:I|we)(?: (?:am|are|have(?= been| got)))?\b", text):
        return f"{pronoun[0]} also{text[pronoun.end() :]}."
    return f"Also, {re.sub(r'^(?:My|Our|The|There) ', lambda word: word[0].lower(), text)}."


def _parallel(old: Claim, new: Claim) -> bool:
    """One frame with two slots filled differently says two things: "tea at home", "coffee at work"."""
    ours, theirs = (claim.text.lower().split() for claim in (old, new))
    matcher = SequenceMatcher(None, ours, theirs, autojunk=False)
    swaps = sum(
        change == "replace" and all(content_of(" ".join(part)) for part in (ours[a:b], theirs[c:d]))
        for change, a, b, c, d in matcher.get_opcodes()
    )
    sibling_subjects = old.subject - new.subject and new.subject - old.subject and old.subject & new.subject
    return bool(sibling_subjects) or (swaps >= 2 and matcher.ratio() >= 0.5)
