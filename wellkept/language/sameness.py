"""Whether two questions are the same but for how they were typed, and else which words differ.

No model is asked, because none that is small tells "stop" from "terminate".
"""

from difflib import SequenceMatcher
from typing import NamedTuple

import regex

from wellkept.language.chunks import shorten
from wellkept.language.english import FUNCTION_WORDS, NUMBERS
from wellkept.language.terms import UNSPACED
from wellkept.language.wording import plain_form

_WORDS = regex.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
# After a symbol, a mark is part of what is asked about: "$?" and "cd ..". So is the one in "println!".
_END = regex.compile(r"""(?<=[\p{L}\p{M}\p{N}"'`)\]])(?:\?+|\.)$""")
_FRONTED = regex.compile(r"(?i)((?:in|on|for|with|when|if) [^,]+), ([^,]+)")
_HOW_TO = regex.compile(r"(?i)^how (?:(?:do|can) i|to)(?= )")
_MEASURE = regex.compile(r"(?<= \d+)-(?=\p{Ll}{3})")  # 32-bit
_QUOTED = regex.compile(r"""(?<!\w)["'`“‘].*["'`“‘”’]""")
_CAPITALISED = regex.compile(r"\p{Lu}\p{L}{2,}(?:'s)?|I")
_EXACT = regex.compile(r"[\p{N}\p{S}_/\\#%&*@]|^[-.]|\w\.\w|\p{Ll}\p{Lu}")
_ADJOINING = regex.compile(rf"(?<=[{UNSPACED}]) (?=[{UNSPACED}])")
_REVERSED = "reversed order of"
_MOST_NAMED, _MOST_ALIGNED = 4, 200


class _Question(NamedTuple):
    words: list[str]
    verbatim: list[str]  # Where even spacing and courtesy count: code, quotations and what follows a colon.
    opening: str


def same_question(one: str, other: str) -> bool:
    return one == other or not differences(one, other)


def wording(question: str) -> list[str]:
    """Equal only for questions that are the same."""
    read = _read(question)
    return [" ".join(read.words), *read.verbatim]


def letters(question: str) -> str:
    """Equal for all questions that are the same, and for a few that are not."""
    return "".join(_read(question).words).lower()


def differences(stored: str, asked: str) -> list[str]:
    """Each as "stored against asked". Empty if they are the same question."""
    first, second = _read(stored), _read(asked)
    old, new = _as_typed_in(first, second), _as_typed_in(second, first)
    typed = [_END.sub("", question).split() for question in (stored, asked)]
    if typed[0] != typed[1] and sorted(typed[0]) == sorted(typed[1]):  # "Turn 5 into five"
        old, new = typed
    if old == new:
        pairs = zip(first.verbatim, second.verbatim, strict=True)
        return [_verbatim_difference(ours, theirs) for ours, theirs in pairs if ours != theirs][:1]
    old, new = _without_common_ends(old, new)
    if sorted(old) == sorted(new):
        turned = (old[0], old[-1]) == (new[-1], new[0])
        return [f"{_REVERSED} {old[0][:60]} and {old[-1][:60]}" if turned else _against(old, new)]
    if max(len(old), len(new)) > _MOST_ALIGNED:
        return [_against(old, new)]
    edits = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    found = [_against(old[a:b], new[c:d]) for change, a, b, c, d in edits if change != "equal"]
    return found if len(found) <= _MOST_NAMED else [_against(old, new)]


def certainly_differ(stored: str, asked: str) -> bool:
    """Whether two things trade places, or each has a number, identifier or symbol that the other lacks."""
    old, new = (
        {word.strip("\"'`(),?") for word in _read(question).words if _EXACT.search(word)}
        for question in (stored, asked)
    )
    return bool(old - new and new - old) or any(d.startswith(_REVERSED) for d in differences(stored, asked))


def holds_every_word(stored: str, asked: str) -> bool:
    held, wanted = ({word.lower() for word in _read(question).words} for question in (stored, asked))
    return wanted <= held


def _read(question: str) -> _Question:
    if "\n" in question:  # In code, layout is meaning.
        return _Question(_WORDS.findall(question), [question, ""], "")
    text = _END.sub("", plain_form(question))
    quoted = match[0] if (match := _QUOTED.search(question)) else ""
    verbatim, opening = [quoted, question.partition(": ")[2]], text[:1]
    if fronted := _FRONTED.fullmatch(text):  # "In Go, how do I…"
        text = f"{fronted[2]} {fronted[1][0].lower()}{fronted[1][1:]}"
    words = _WORDS.findall(_MEASURE.sub(" ", _HOW_TO.sub("how do I", text)))
    if words and len(words[0]) > 1 and words[0].isalpha() and words[0].istitle():
        words[0] = words[0].lower()
    if len(words) > 1 and words[0] == "which" and words[1] not in FUNCTION_WORDS:
        words[0] = "what"
    # "One" is a pronoun as often as a number.
    return _Question([w if w == "one" else str(NUMBERS.get(w, w)) for w in words], verbatim, opening)


def _as_typed_in(question: _Question, other: _Question) -> list[str]:
    """Its words, closed up where the other has "whitespace" for "white space".

    Someone who leaves out the opening capital means nothing by leaving out others. But a letter, a unit
    and an identifier keep their case.
    """
    theirs = set(other.words)
    careless = question.opening.isupper() and other.opening.islower()
    words: list[str] = []
    for word in question.words:
        if careless and _CAPITALISED.fullmatch(word) and word not in theirs and word.lower() in theirs:
            words.append(word.lower())
        elif words and _is_compound(words[-1], word, theirs):
            words[-1] += word
        else:
            words.append(word)
    return words


def _is_compound(first: str, second: str, known: set[str]) -> bool:
    whole = first + second
    return min(len(first), len(second)) > 1 and whole.isalpha() and whole.islower() and whole in known


def _without_common_ends(old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    for _ in ("start", "end"):
        pairs = enumerate(zip(old, new, strict=False))
        shared = next((number for number, (ours, theirs) in pairs if ours != theirs), min(len(old), len(new)))
        old, new = old[shared:][::-1], new[shared:][::-1]
    return old, new


def _verbatim_difference(ours: str, theirs: str) -> str:
    old, new = _without_common_ends(ours.split(), theirs.split())
    return _against(old, new) if old != new else "the spacing or the layout differs"


def _against(stored: list[str], asked: list[str]) -> str:
    old, new = (shorten(_ADJOINING.sub("", " ".join(words[:100])), 120) for words in (stored, asked))
    if old and new:
        return f"{old} against {new}"
    return f"only the stored question has {old}" if old else f"only the new question has {new}"
