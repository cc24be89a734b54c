"""What a fact says, as far as its English shows: whom it is about, and what kind of statement it is."""

import functools
import re
from dataclasses import dataclass

from wellkept.memory.text.english import AUXILIARIES, PAST_VERB, QUESTION_WORDS, words
from wellkept.memory.text.wording import Word, plain_form, split


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(phrases)})\b", re.IGNORECASE)


_RELATIVE = re.compile(
    r"(?i)(?:(?:my|our|their|his|her|\w+['’]s) (?:[\w-]+ ){0,2}?)?(wife|husband|spouse|partner|(?:girl"
    r"|boy)?friend"
    r"|fianc[eé]e?|ex|mother|mum|mom|father|dad|parent|sister|brother|sibling|son|daughter|kid|child|children"
    r"|baby|grand(?:ma|pa|mother|father|parent|son|daughter)|aunt|uncle|cousin|niece|nephew|in-law|family"
    r"|neighbou?r|\w+mate|colleague|co-?worker|boss|manager|client|customer|landlord|teacher|student|doctor"
    r"|dentist|therapist|dog|cat|puppy|kitten|pet)s?\b"
)
_SAME_RELATION = {"mum": "mother", "mom": "mother", "dad": "father"}
_THE_USER = re.compile(r"(?i)^(?:the )?user('s)?\b")
_LEAD = re.compile(
    r"(?i)^(?:(?:actually|update|correction|now|well|so|these days|as of (?:this |last )?\w+)[,:]? )+"
)
_BUT_NOW = re.compile(r"(?i)^.{0,100}\bused to .{1,100}?,? but (?:now,? |these days,? )?(?=(?:I|we|my) )")
_ONE_OF_SEVERAL = re.compile(r"(?i)\b(?:other|second|third|(?:young|old|eld)(?:er|est))\b")
_PRONOUN = re.compile(r"(?i)(?:.{0,30}?(?: and|,) )?(?:I|we)\b")
_VERB = re.compile(
    r"(?<![\w'])(?:is|are|am|was|were|has|have|had|do|will|got|just|now|no longer|[a-z]+(?:ed|s))\b"
)
_REQUEST = re.compile(
    r"(?i)(?:need|want|would|wonder|think|am (?:trying|looking|wondering)|do not (?:know|understand))\b"
)

_UNSETTLED = _any_of(
    r"if|would|could|might|maybe|perhaps|wish|hope|hoping|\w*dream\w*|someday|one day|almost|nearly",
    r"(?:think\w*|thought) (?:of|about)|consider(?:ing|ed)|wants? to|plan(?:s|ning)? (?:to|on)|going to",
    r"(?:I|we|he|she|they) (?:will|may|should)|(?:am|are|is) \w+ing .*next (?:week|month|year)",
)
_TEMPORARY = _any_of(
    r"tonight|this (?:week|weekend|time)|(?:am|are|is) \w+ing .*(?:today|this month)|today because",
    r"for (?:now|the (?:week|weekend|summer|winter|day|moment)|a (?:few|couple|week|month|while|bit))",
    r"temporar\w+|(?:am|are|is) \w+ing .*until|while|on (?:holiday|vacation)|visiting|staying (?:in|at|with)",
    r"trip|borrow\w+|sometimes|occasionally",
    r"(?:stopped|paused|closed|left|down|off) (?:.* )?for \w+ (?:minute|hour|day|week)s?",
)
_FORMER = _any_of(
    r"used to|back in|as a (?:child|kid|teen\w*|student)|gr[eo]w(?:ing)? up|was born|when (?:I|we) (?:was"
    r"|were)",
    r"years ago|former(?:ly)?|previous(?:ly)?|originally|(?:my|our) (?:very )?(?:first|old|last) \w+ (?:was"
    r"|were)",
)
_ADDITIVE = _any_of(r"also|as well|another|in addition|additionally|besides|a second|on the side|still|too$")
# Of these one can have any number at once.
_MANY = _any_of(
    r"allerg\w+|intoleran\w+|afraid|scared|(?:dis)?likes?|loves?|enjoys?|hates?|avoids?|averse|aversion",
    r"can not stand|interested|speaks?|plays?|collect\w*|subscribes?|volunteers?|learning|diagnosed|fan of",
)
_NEGATED = _any_of("not|never|no")
_PAST_VERB = re.compile(rf"(?i)(?:(?:just|also|recently|finally|once) )?(?:{PAST_VERB}|have been to)\b")
_CIRCUMSTANCE = re.compile(
    r"(?i)\b(?:for|on|when|during|with|in the|at(?= (?:home|work|night)))"
    r"((?: (?!(?:for|on|when|during|with|in|at|good)\b)\S+){1,3})"
)
_OPENING = re.compile(r"(?i)(?:(?:the|my|our|an?) )?[^ ]+")  # No verb follows an article: "The sales team".
# A noun in -s looks like a verb, unless the real one comes next: "Server atlas is down".
_NOUN_IN_S = re.compile(r"(?!(?:is|was|has|does) )\w+s (?=(?:is|are|was|were|has|have|will)\b)")
_EMPTY = words("now currently still really actually finally recently new old all every each per days user")


@dataclass(frozen=True)
class Claim:
    text: str  # In its plain form, with "the user" as I.
    content: tuple[Word, ...]
    roots: frozenset[str]
    subject: frozenset[str]  # The subject's roots; none for I or we.
    names: frozenset[str]  # Names and identifiers in the subject.
    relative: str  # The person or animal that it is about, if not the speaker: "sister".
    predicate: str
    is_statement: bool  # Not a question, an order or a request.
    unsettled: bool  # A wish or a plan.
    temporary: bool
    former: bool
    past: bool
    additive: bool
    many: bool
    negated: bool


@functools.lru_cache(maxsize=4096)
def content_of(text: str) -> tuple[Word, ...]:
    """Its first word is read as if in mid-sentence, so that a name there counts as one."""
    return tuple(word for word in split(f"and {text}") if word.has_content and word.key not in _EMPTY)


def _first_verb(text: str) -> re.Match[str] | None:
    opening = _OPENING.match(text)
    verb = _VERB.search(text, opening.end() if opening else 0)
    noun = verb and _NOUN_IN_S.match(text, verb.start())
    return _VERB.search(text, noun.end()) if noun else verb


@functools.lru_cache(maxsize=2048)
def read_claim(fact: str) -> Claim:
    text = _LEAD.sub("", plain_form(re.sub(r" \(\d{4}[\d/-]*\)", "", fact)).rstrip(".!"))
    text = _BUT_NOW.sub("", text)
    text = _THE_USER.sub(lambda match: "my" if match[1] else "I", text)
    first, _, rest = text.partition(" ")
    if pronoun := _PRONOUN.match(text):
        subject, predicate = "", text[pronoun.end() :].strip()
    elif _VERB.fullmatch(first.lower()) and not _VERB.match(rest):
        subject, predicate = "", text  # "Lives in Porto"
    else:
        verb = _first_verb(text)
        subject, predicate = (text[: verb.start()], text[verb.start() :]) if verb else ("", text)
    relation = relative[1].lower() if (relative := _RELATIVE.match(text)) else ""
    about, content = content_of(subject), content_of(text)
    asks = "?" in text or first.lower() in QUESTION_WORDS | AUXILIARIES - {"had", "have", "has", "am", "was"}
    opens_a_statement = (
        pronoun
        or first[:1].isupper()
        or (first[:1].isalpha() and not first.isascii())
        or first in ("my", "our", "the")
    )
    return Claim(
        text=text,
        content=content,
        roots=frozenset(word.root for word in content),
        subject=frozenset(word.root for word in about),
        names=frozenset(word.key.removesuffix("s") for word in about if word.name or word.literal),
        relative=_SAME_RELATION.get(relation, relation),
        predicate=predicate,
        is_statement=bool(opens_a_statement) and not asks and not _REQUEST.match(predicate),
        unsettled=asks or bool(_UNSETTLED.search(text)),
        temporary=bool(_TEMPORARY.search(text)),
        former=bool(_FORMER.search(text)) and not re.fullmatch(r"moved to .*ago", predicate),
        past=bool(_PAST_VERB.match(predicate)),
        additive=bool(_ADDITIVE.search(text)),
        many=bool(_MANY.search(text)),
        negated=bool(_NEGATED.search(text)),
    )


_OF_THE_MOMENT = {word.root for word in content_of("new current latest present")}


def same_owner(old: Claim, new: Claim) -> bool | None:
    """Whether they are about the same person or thing. None where the words leave that open."""
    pairs = ((old, new), (new, old))
    only = [one.names - {word.key.removesuffix("s") for word in other.content} for one, other in pairs]
    # One verb with two subjects: "Ana lives in Porto", "I live in Ghent".
    verbs = [content_of(claim.predicate)[:1] for claim in (old, new)]
    same_verb = all(verbs) and verbs[0][0].root == verbs[1][0].root
    same_frame = old.predicate.split()[:1] == new.predicate.split()[:1]
    if all(only):
        return False if same_verb or old.subject & new.subject or not old.roots & new.roots else None
    if old.relative and new.relative:
        # "My other sister", "my sister's boyfriend" and "my friend Tom" may each be somebody else.
        return (
            old.relative == new.relative and _which(old) == _which(new) and (old.names == new.names or None)
        )
    if _two_of_a_kind(old, new):
        # In one frame they are two things. In two, it may be one thing in other words.
        one_word_swapped = len(old.subject ^ new.subject) == 2
        return False if one_word_swapped and same_frame else None
    if any(one.relative and one.names & other.names and "'s " in one.text for one, other in pairs):
        return False  # "Anna" and "Anna's son"
    if _narrower(old, new) and same_frame:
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
    """Word for word, but that a relative may go by name, by relation or by both."""
    return bool(old.relative or new.relative) or old.subject - _OF_THE_MOMENT == new.subject - _OF_THE_MOMENT


def _which(claim: Claim) -> list[str]:
    subject = claim.text.removesuffix(claim.predicate).lower()
    others = [later for later in subject.split("'s ")[1:] if _RELATIVE.match(later)]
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
