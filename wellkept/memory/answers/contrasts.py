"""Differences that change a question for certain. The judge is blind to most of them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from wellkept.memory.text import english
from wellkept.memory.text.english import ARTICLES, FUNCTION_WORDS, NEGATIONS, PREPOSITIONS, words
from wellkept.memory.text.wording import Word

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
        "did will",
    )
]
_OPPOSED_PARTICLES = ({"to", "from"}, {"into", "from"}, {"on", "off"}, {"in", "out"}, {"for", "against"})
_OPPOSING_PREFIXES = ("un", "de", "dis", "non", "anti", "in", "im", "ex", "en", "re", "pre", "post", "a")
_MEASURES = words("many much long often far old big")
_JOINERS = words("and or & vs versus nor")
_BRACKETS = words("( )")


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
    for check in (case_changes, _negation, _question_word, _opposites, _order):
        found += check(stored, asked)
    return list(dict.fromkeys(found))


def against(stored: Sequence[str], asked: Sequence[str]) -> str:
    old, new = (" ".join(texts[:8])[:120] for texts in (stored, asked))
    if old and new:
        return f"{old} against {new}"
    return f"only the stored question has {old}" if old else f"only the new question has {new}"


def case_changes(stored: Words, asked: Words) -> Iterator[str]:
    """Capitals are noise in a word, but not in a single letter or a unit: MB and Mb."""
    spellings = {word.key: word.text for word in stored if not word.literal}
    seen = {word.text for word in stored}
    for number, word in enumerate(asked):
        if word.literal or word.text in seen or word.key in FUNCTION_WORDS - set("stdm"):
            continue
        if (old := spellings.get(word.key)) and len(old) <= 3 and old.lower() == word.text.lower():
            after_number = number > 0 and asked[number - 1].key[-1].isdigit()
            is_unit = after_number and not (len(old) == 3 and old.capitalize() in (old, word.text))
            if len(old) == 1 or is_unit or not (old.islower() or word.text.islower()):
                yield against([old], [word.text])


def _is_literal(word: Word) -> bool:
    return (word.literal and word.key not in _BRACKETS) or word.key in _ORDINALS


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
            for key, following in zip(keys, [*keys[1:], ""], strict=True)
            if key in ("who", "when", "where", "why", "how")
        }

    ours, theirs = kinds(stored), kinds(asked)
    if ours - theirs and theirs - ours:
        yield against(sorted(ours - theirs), sorted(theirs - ours))


def _opposites(stored: Words, asked: Words) -> Iterator[str]:
    ours, theirs = ({word.key for word in question} for question in (stored, asked))
    for group in _EXCLUSIVE:
        old, new = ({group[key] for key in keys if key in group} for keys in (ours, theirs))
        if old - new and new - old:
            yield against(sorted(ours & group.keys() - theirs), sorted(theirs & group.keys() - ours))
    for one, other in zip(stored, asked, strict=False):
        if {one.key, other.key} in _OPPOSED_PARTICLES and len(stored) == len(asked) and ours != theirs:
            yield against([one.text], [other.text])
    bases = {base: word for word in _unmatched(stored, asked) for base in _bases(word)}
    for word in _unmatched(asked, stored):
        if match := next((bases[base] for base in _bases(word) if base in bases), None):
            yield against([match.text], [word.text])


def _bases(word: Word) -> list[str]:
    """The word with and without a prefix that turns it round: unlock, decrypt, export."""
    forms = [word.root, *(word.root.removeprefix(prefix) for prefix in _OPPOSING_PREFIXES)]
    return [form for form in forms if len(form) >= 4 and not word.literal]


def _order(stored: Words, asked: Words) -> Iterator[str]:
    """Two things that trade places across a third ("A to B", "B to A"). A phrase may move freely."""
    ours, theirs = ([w for w in question if w.key not in ARTICLES] for question in (stored, asked))
    if [w.key for w in ours] != [w.key for w in theirs] and _unbracketed(ours) == _unbracketed(theirs):
        if all(any(word.key in _BRACKETS for word in question) for question in (ours, theirs)):
            yield "the brackets group other words"
        return
    old_places, new_places = _places(ours), _places(theirs)
    shared = [(old, new_places[root]) for root, old in old_places.items() if root in new_places]
    old_roles, new_roles = _roles(ours), _roles(theirs)
    for middle, (pivot, place) in enumerate(shared):
        if ours[pivot].key in _JOINERS | _BRACKETS:
            continue
        before = [(old, new) for old, new in shared[:middle] if new > place and ours[old].has_content]
        after = [(old, new) for old, new in shared[middle + 1 :] if new < place and ours[old].has_content]
        if before and after and not _is_list(ours[before[-1][0] : after[0][0]]):
            first, last = before[-1], after[0]
            if any(not old_roles[old] or old_roles[old] != new_roles[new] for old, new in (first, last)):
                yield f"reversed order of {ours[first[0]].text} and {ours[last[0]].text}"
                return


def _roles(question: Words) -> list[str]:
    """The preposition that governs each word, if any. It keeps a phrase's role wherever it moves."""
    roles = [""]
    for word in question:
        roles.append(roles[-1] if word.has_content else word.key if word.key in PREPOSITIONS else "")
    return roles


def _unbracketed(question: Words) -> list[str]:
    return [word.key for word in question if word.key not in _BRACKETS]


def _places(question: Words) -> dict[str, int]:
    """Where each word is. A repeated word is told apart by which occurrence it is."""
    seen: Counter[str] = Counter()
    places = {}
    for place, word in enumerate(question):
        seen[word.root] += 1
        places[f"{word.root} {seen[word.root]}"] = place
    return places


def _is_list(stretch: Words) -> bool:
    return all(w.has_content or w.key in _JOINERS for w in stretch) and any(
        w.key in _JOINERS for w in stretch
    )
