"""Differences that change a question for certain. The judge is blind to most of them."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, product

from wellkept.language import english
from wellkept.language.english import ARTICLES, FUNCTION_WORDS, NEGATIONS, PREPOSITIONS, words
from wellkept.language.wording import Word
from wellkept.memory.answers.order import BRACKETS, reorderings

Words = Sequence[Word]

_TIMES = words(
    "today tonight tomorrow yesterday morning afternoon evening night daily weekly monthly yearly hourly"
)
_TIMES |= {*english.MONTHS, *english.WEEKDAYS} - {"may"}
_ORDINALS = words("second third fourth fifth sixth seventh eighth ninth tenth million billion half twice")
# Words in one group exclude each other. Slashes join those that mean the same.
_EXCLUSIVE = [
    {word: sense for sense in group.split() for word in sense.split("/")}
    for group in (
        "before after during until since",
        "this/current next last/previous",
        "first last",
        "above/over below/under",
        "up down",
        "left right",
        "inside outside",
        "more/most less/least/fewer/fewest",
        "min/minimum max/maximum",
        "and or",
        "all/every any/some",
        "he/him/his she/her",
        "my/mine your/yours his her their",
    )
]
_PARTICLES = PREPOSITIONS | words("up down out off over under against")
_ALIKE_PARTICLES = [
    words(group)
    for group in (
        "to into onto",
        "in on at of for",
        "of about on for",
        "with by",
        "with in on",
        "in into",
        "from of",
    )
]
_MOODS = {
    verb: mood
    for mood, verbs in {
        "present": "is are do does",
        "past": "was were did",
        "future": "will",
        "may": "can could may",
        "must": "must",
    }.items()
    for verb in verbs.split()
}
_VARIABLES = words("value variable constant env echo set export unset print define macro key column field")
_QUOTED = re.compile(r"""(?<!\w)["'`“][^"'`“”]{1,200}["'`”](?!\w)""")
_OPPOSING_PREFIXES = ("un", "de", "dis", "non", "anti", "in", "im", "ex", "en", "re", "pre", "post", "a")
_QUESTION_WORDS = words("what which who when where why how")
_MEASURES = words("many much long often far old big")


def contrasts(stored: Words, asked: Words, is_english: Callable[[str], bool]) -> list[str]:
    """Each as "stored against asked". Words that `is_english` rejects count as names."""
    found = []
    for matters in (_is_literal, _is_time, lambda word: word.name or not is_english(word.key)):
        ours, theirs = (
            [word.text for word in _unmatched(one, other) if matters(word)]
            for one, other in ((stored, asked), (asked, stored))
        )
        if ours or theirs:
            found.append(against(ours, theirs))
    for check in (
        case_changes,
        _negation,
        _question_word,
        _yes_or_no,
        _opposites,
        _near_spellings,
        _prepositions,
        _mood,
        reorderings,
    ):
        found += check(stored, asked)
    return list(dict.fromkeys(found))


def against(stored: Sequence[str], asked: Sequence[str]) -> str:
    old, new = (" ".join(texts[:8])[:120] for texts in (stored, asked))
    if old and new:
        return f"{old} against {new}"
    return f"only the stored question has {old}" if old else f"only the new question has {new}"


def case_changes(stored: Words, asked: Words) -> Iterator[str]:
    """Capitals are noise in an ordinary word, but not in a letter, a unit or a name such as PATH."""
    spellings = {word.key: word.text for word in stored if not word.literal}
    seen = {word.text for word in stored}
    # Someone who types all in one case means nothing by it.
    deliberate = all(
        not (line.islower() or line.isupper())
        for line in ("".join(w.text for w in q) for q in (stored, asked))
    )
    for position, word in enumerate(asked):
        old, new = spellings.get(word.key, ""), word.text
        if new in seen or old.lower() != new.lower() or word.key in FUNCTION_WORDS - set("stdm"):
            continue
        after_number = position > 0 and asked[position - 1].key[-1].isdigit()
        letter_or_unit = len(old) == 1 or (after_number and len(old) == 2)
        both_marked = len(old) <= 3 and not (old.islower() or new.islower())  # Mb and MB
        constant = deliberate and {old, new} == {old.upper(), old.lower()} and _VARIABLES & seen
        if letter_or_unit or both_marked or constant:
            yield against([old], [new])


def quoted_changes(stored: str, asked: str) -> list[str]:
    """Inside quotation marks, case and spacing count."""
    ours, theirs = ({" ".join(s.lower().split()): s for s in _QUOTED.findall(q)} for q in (stored, asked))
    return [against([ours[key]], [theirs[key]]) for key in ours if theirs.get(key, ours[key]) != ours[key]]


def _is_literal(word: Word) -> bool:
    return (word.literal and word.key not in BRACKETS) or word.key in _ORDINALS


def _is_time(word: Word) -> bool:
    return word.key in _TIMES


def _unmatched(one: Words, other: Words) -> list[Word]:
    exact = {word.key for word in other}
    roots = {word.root for word in other}
    # A name may take a possessive or a plural, but Julia and Julian share a stem.
    exact |= {form for key in exact for form in (f"{key}s", key.removesuffix("s")) if key.isalpha()}
    return [word for word in one if word.key not in exact and (word.name or word.root not in roots)]


def _negation(stored: Words, asked: Words) -> Iterator[str]:
    def negated(question: Words) -> list[str]:
        return sorted(
            next((later.root for later in question[number + 1 : number + 6] if later.has_content), "")
            for number, word in enumerate(question)
            if word.key in NEGATIONS
        )

    ours, theirs = negated(stored), negated(asked)
    if len(ours) != len(theirs):
        yield f"only the {'stored' if len(ours) > len(theirs) else 'new'} question is negated"
    elif ours != theirs and set(ours) <= {word.root for word in asked}:
        yield "the negation applies to something else"


def _question_word(stored: Words, asked: Words) -> Iterator[str]:
    def kinds(question: Words) -> set[str]:
        keys = [word.key for word in question]
        return {
            f"how {following}" if key == "how" and following in _MEASURES else key
            for key, following in pairwise([*keys, ""])
            if key in ("who", "when", "where", "why", "how")
        }

    ours, theirs = kinds(stored), kinds(asked)
    if ours - theirs and theirs - ours:
        yield against(sorted(ours - theirs), sorted(theirs - ours))


def _yes_or_no(stored: Words, asked: Words) -> Iterator[str]:
    """An answer to "can I…" need not say how. But "is there a way to…" asks for one."""

    def is_open(question: Words) -> bool:
        return any(word.key in _QUESTION_WORDS for word in question)

    def is_closed(question: Words) -> bool:
        opens_with_a_verb = len(question) > 1 and question[0].key in english.AUXILIARIES
        clauses = [word for word in question if word.key != "when"]
        return opens_with_a_verb and question[1].key != "there" and not is_open(clauses)

    for name, one, other in (("stored", stored, asked), ("new", asked, stored)):
        if is_closed(one) and is_open(other[:3]):
            yield f"only the {name} question asks for a yes or a no"
        elif (
            is_closed(one)
            and is_closed(other)
            and one[0].key == "should"
            and _MOODS.get(other[0].key) == "may"
        ):
            yield against([stored[0].text], [asked[0].text])


def _opposites(stored: Words, asked: Words) -> Iterator[str]:
    ours, theirs = ({word.key for word in question} for question in (stored, asked))
    for group in _EXCLUSIVE:
        old, new = ({group[key] for key in keys if key in group} for keys in (ours, theirs))
        if old - new and new - old:
            yield against(sorted(ours & group.keys() - theirs), sorted(theirs & group.keys() - ours))
    bases = {base: word for word in _unmatched(stored, asked) for base in _bases(word)}
    for word in _unmatched(asked, stored):
        if match := next((bases[base] for base in _bases(word) if base in bases), None):
            yield against([match.text], [word.text])


def _bases(word: Word) -> list[str]:
    """The word with and without a prefix that turns it round: unlock, decrypt, export."""
    forms = [word.root, *(word.root.removeprefix(prefix) for prefix in _OPPOSING_PREFIXES)]
    return [form for form in forms if len(form) >= 4 and not word.literal]


def _near_spellings(stored: Words, asked: Words) -> Iterator[str]:
    """Two words one letter apart are two things, such as sulfate and sulfite. The judge reads them as one."""
    for old, new in product(_unmatched(stored, asked), _unmatched(asked, stored)):
        if len(old.key) == len(new.key) >= 6 and not old.literal:
            changed = [{a, b} for a, b in zip(old.key, new.key, strict=True) if a != b]
            if len(changed) == 1 and changed != [{"s", "z"}] and old.key[-2:] == new.key[-2:]:
                yield against([old.text], [new.text])


def _prepositions(stored: Words, asked: Words) -> Iterator[str]:
    """Another preposition between the same two words: "raise it by 10" and "raise it to 10"."""

    def links(question: Words) -> dict[tuple[str, str], str]:
        roots = ["", *(word.root for word in question if word.key not in ARTICLES), ""]
        triples = zip(roots, roots[1:], roots[2:], strict=False)
        return {(left, right): middle for left, middle, right in triples if middle in _PARTICLES}

    ours, theirs = links(stored), links(asked)
    for position in sorted(ours.keys() & theirs.keys()):
        if not any(
            {ours[position], theirs[position]} <= alike for alike in [*_ALIKE_PARTICLES, {ours[position]}]
        ):
            yield against([ours[position]], [theirs[position]])


def _mood(stored: Words, asked: Words) -> Iterator[str]:
    """What was is not what is, and what one may do is not what one must."""

    def leading_verb(question: Words) -> tuple[str, str]:
        keys = [word.key for word in question[:6]]
        if {("have", "to"), ("need", "to")} & set(pairwise(keys)) and keys[0] in ("do", "does"):
            return "have to", "must"
        return next(((key, _MOODS[key]) for key in keys if key in _MOODS), ("", ""))

    (old, old_mood), (new, new_mood) = leading_verb(stored), leading_verb(asked)
    if {old_mood, new_mood} in ({"present", "past"}, {"past", "future"}, {"may", "must"}):
        yield against([old], [new])
