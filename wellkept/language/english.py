"""Closed classes of English words."""

import threading

import Stemmer


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def in_order(listed: str) -> list[str]:
    return listed.split()


ARTICLES = words("a an the")
AUXILIARIES = words(
    """am is are was were be been being do does did have has had
    can could will would shall should may might must"""
)
PRONOUNS = words(
    """i me my mine myself we us our ours ourselves you your yours yourself he him his himself she her hers
    herself it its itself they them their theirs themselves this that these those"""
)
PREPOSITIONS = words("of at by for with about to from in on into onto as than")
QUESTION_WORDS = words("what which who whom whose when where why how")
FUNCTION_WORDS = (
    ARTICLES
    | AUXILIARIES
    | PRONOUNS
    | PREPOSITIONS
    | QUESTION_WORDS
    | words("and or but if so then there here too very just also any some not no s t d m ll re ve")
)
# Without the forms that are also a present tense or a common noun: put, read, cut, set, bit, rose.
_IRREGULAR_PAST = """was were did had went got took ran met saw bought began left came broke won made spent
wrote ate gave flew drove lost found sold swam sang drank rode fell built brought caught taught sent paid
said told wore woke threw drew grew chose spoke slept sat stood held kept heard became fought hung led
lent"""
PAST_VERB = rf"(?:\w{{2,}}[^e\W]ed|{'|'.join(_IRREGULAR_PAST.split())})"
MONTHS = in_order("january february march april may june july august september october november december")
WEEKDAYS = in_order("monday tuesday wednesday thursday friday saturday sunday")
_UNITS = in_order(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
)
_TENS = in_order("twenty thirty forty fifty sixty seventy eighty ninety hundred")
NUMBERS = dict(zip([*_UNITS, *_TENS, "thousand"], [*range(20), *range(20, 101, 10), 1000], strict=True))

_local = threading.local()  # A stemmer keeps state between calls.


def stem(word: str) -> str:
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english")
    return str(_local.stemmer.stemWord(word))
