"""Whether two questions mean the same: first by their words, then by the judge."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from wellkept.inference.judge import Judge
from wellkept.language.english import ARTICLES, FUNCTION_WORDS
from wellkept.language.wording import Word, plain_form, split
from wellkept.memory.answers.contrasts import against, case_changes, contrasts, quoted_changes

_LONGEST = 1500  # Characters. The judge cannot read two longer questions whole.
_OPPOSITE = 0.95
# One question must entail the other at least this surely. Less will do if the embedder agrees.
_SURE, _SURE_IF_NEAR, _NEAR = 0.9, 0.6, 0.9


class Comparison(NamedTuple):
    sameness: float = 0.0  # Above 0 only if they mean the same; 1 for the same wording.
    differences: Sequence[str] = ()
    look_alike: bool = False
    judged: bool = False
    opposite: bool = False  # The judge holds that it asks the contrary.


def compare(
    stored: str, asked: str, get_judge: Callable[[], Judge | None], cosine: float = 0.0
) -> Comparison:
    """`get_judge` is called only when the words alone cannot settle it."""
    if stored == asked:
        return Comparison(1.0)
    if max(len(stored), len(asked)) > _LONGEST or "\n" in stored + asked:  # In code, layout is meaning.
        return Comparison(differences=["the texts differ, and are too long to compare by meaning"])
    if found := quoted_changes(stored, asked):
        return Comparison(differences=found, look_alike=True)
    old, new = split(plain_form(stored)), split(plain_form(asked))
    if old and _spelling(old) == _spelling(new) and not any(case_changes(old, new)):
        return Comparison(1.0)
    old, new = _join_compounds(old, new), _join_compounds(new, old)
    slips = _slips(old, new)
    forgiven = [slips.get(word.key, word) for word in new]
    if found := contrasts(old, forgiven, lambda _: True):
        return Comparison(differences=found, look_alike=True)
    if not (judge := get_judge()):
        return Comparison(differences=_other_words(old, new))
    return _judge(judge, old, new, slips, _SURE_IF_NEAR if cosine >= _NEAR else _SURE)


def _judge(judge: Judge, old: list[Word], new: list[Word], slips: dict[str, Word], sure: float) -> Comparison:
    def knows(key: str) -> bool:
        return any(map(judge.knows, (key, key.capitalize(), key.removesuffix("s"))))

    # A slip turns a word into a non-word. If both are words, they are different words.
    new = [slips[w.key] if w.key in slips and knows(w.key) != knows(slips[w.key].key) else w for w in new]
    if not (old and new):
        return Comparison()
    if _spelling(old) == _spelling(new):
        return Comparison(0.95)
    differences = _other_words(old, new)
    plain = [word.key for word in old + new if not word.literal and not word.name]
    if sum(key.isascii() and knows(key) for key in plain) < 0.75 * len(plain):
        return Comparison(differences=differences)  # The judge reads only English.
    if found := contrasts(old, new, knows):
        return Comparison(differences=found, look_alike=True)
    spelt = {word.key: word.text for word in old}
    first, second = (_sentence([spelt.get(word.key, word.text) for word in words]) for words in (old, new))
    needed = _needed_in_return(old, new)
    verdict = judge.weigh(first, second)
    if verdict.contradiction >= _OPPOSITE:
        return Comparison(differences=differences, judged=True, opposite=True)
    forth = verdict.entailment
    back = judge.weigh(second, first).entailment if forth >= needed else 0.0
    if max(forth, back) < sure or min(forth, back) < needed:
        return Comparison(differences=differences, judged=True)
    return Comparison(0.9 * min(forth, back), judged=True)


def _needed_in_return(old: list[Word], new: list[Word]) -> float:
    """How surely the other question must follow from the first.

    The judge is lenient when a single word is swapped for another, and harsh when several are.
    """
    ours, theirs = ({word.root for word in question if word.has_content} for question in (old, new))
    dropped, added = len(ours - theirs), len(theirs - ours)
    if dropped == added == 1:
        return 0.75
    return 0.25 if dropped and added else 0.5


def _sentence(texts: list[str]) -> str:
    text = " ".join(texts).removesuffix(" .")
    return f"{text[:1].upper()}{text[1:]}?"


def _spelling(question: list[Word]) -> list[str]:
    return [word.key for word in question]


def _join_compounds(question: list[Word], other: list[Word]) -> list[Word]:
    """Write "white space" as one word where the other question does."""
    closed = {word.key: word for word in other if not word.literal}
    joined: list[Word] = []
    for word in question:
        if joined and joined[-1].has_content and (whole := closed.get(joined[-1].key + word.key)):
            joined[-1] = whole
        else:
            joined.append(word)
    return joined


def _slips(old: list[Word], new: list[Word]) -> dict[str, Word]:
    """New words that may be mistypings of stored ones: inner letters swapped, dropped or added."""

    def alone(one: list[Word], other: list[Word]) -> list[Word]:
        keys = set(_spelling(other))
        return [w for w in one if w.key not in keys and len(w.key) >= 5 and not (w.literal or w.name)]

    return {b.key: a for a in alone(old, new) for b in alone(new, old) if _one_slip_apart(a.key, b.key)}


def _one_slip_apart(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    if len(short) == len(long):
        return any(long[:i] + long[i + 1] + long[i] + long[i + 2 :] == short for i in range(1, len(long) - 1))
    return any(long[:i] + long[i + 1 :] == short for i in range(1, len(long) - 1))


def _other_words(old: list[Word], new: list[Word]) -> list[str]:
    """The stretches of words that differ, for the reader to weigh."""
    ours, theirs = ({word.root for word in question} for question in (old, new))
    matcher = SequenceMatcher(None, _spelling(old), _spelling(new), autojunk=False)
    edits = [(old[a:b], new[c:d]) for change, a, b, c, d in matcher.get_opcodes() if change != "equal"]
    for ignored in (FUNCTION_WORDS, ARTICLES):
        found = [
            against(gone, come)
            for removed, added in edits
            for gone in [[w.text for w in removed if w.root not in theirs and w.key not in ignored]]
            for come in [[w.text for w in added if w.root not in ours and w.key not in ignored]]
            if gone or come
        ]
        if found:
            return found[:4]
    return ["the same words in another order or form"]
