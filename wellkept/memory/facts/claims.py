"""What a fact says, as far as its English shows: whom it is about, and what kind of statement it is."""

import functools
import re
from dataclasses import dataclass

from wellkept.language.english import AUXILIARIES, PAST_VERB, QUESTION_WORDS, words
from wellkept.language.wording import Word, plain_form, split


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(phrases)})\b", re.IGNORECASE)


RELATIVE = re.compile(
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
_PRONOUN = re.compile(r"(?i)(?:.{0,30}?(?: and|,) )?(?:I|we)\b")
_VERB = re.compile(
    r"(?<![\w'])(?:is|are|am|was|were|has|have|had|do|will|got|went|just|now|no longer|[a-z]+(?:ed|s))\b"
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
    r"(?:stopped|paused|closed|left|down|off) (?:.{0,60} )?for \w+ (?:minute|hour|day|week)s?",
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
_OPENING = re.compile(r"(?i)(?:(?:the|my|our|an?) )?[^ ]+")  # No verb follows an article: "The sales team".
# A noun in -s looks like a verb, unless the real one comes next: "Server atlas is down".
_NOUN_IN_S = re.compile(r"(?!(?:is|was|has|does) )\w+s (?=(?:is|are|was|were|has|have|will)\b)")
_EMPTY = words("now currently still really actually finally recently new old all every each per days user dr")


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
    relation = relative[1].lower() if (relative := RELATIVE.match(text)) else ""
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
