"""Changes of word order that change a question."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from wellkept.language.english import ARTICLES, PREPOSITIONS, words
from wellkept.language.wording import Word

BRACKETS = words("( )")
_JOINERS = words("and or & vs versus nor")


class _Positioned(NamedTuple):
    word: Word
    position: int
    role: str  # The preposition that governs it, which keeps its role wherever its phrase moves.


def reorderings(stored: Sequence[Word], asked: Sequence[Word]) -> Iterator[str]:
    ours, theirs = ([word for word in question if word.key not in ARTICLES] for question in (stored, asked))
    old, new = ([word.key for word in question] for question in (ours, theirs))
    if old == new:
        return
    if [key for key in old if key not in BRACKETS] == [key for key in new if key not in BRACKETS]:
        if BRACKETS & set(old) and BRACKETS & set(new):
            yield "the brackets group other words"
    elif pair := _swapped_neighbours(ours, theirs) or _swapped_across(ours, theirs):
        yield f"reversed order of {pair[0].text} and {pair[1].text}"


def _swapped_neighbours(ours: list[Word], theirs: list[Word]) -> tuple[Word, Word] | None:
    """As in "milk chocolate" and "chocolate milk"."""
    turned = {(second.key, first.key) for first, second in pairwise(theirs)}
    turned -= {(first.key, second.key) for first, second in pairwise(theirs)}
    for first, second in pairwise(ours):
        plain = all(word.has_content and not word.name and not word.literal for word in (first, second))
        if plain and (first.key, second.key) in turned and len(ours) == len(theirs):
            return first, second
    return None


def _swapped_across(ours: list[Word], theirs: list[Word]) -> tuple[Word, Word] | None:
    """Two things that trade places across a third word, as in "A to B" and "B to A"."""
    before, after = _positioned(ours), _positioned(theirs)
    shared = [(old, after[label]) for label, old in before.items() if label in after]
    for middle, (pivot, moved_pivot) in enumerate(shared):
        if pivot.word.key in _JOINERS | BRACKETS:
            continue
        went_right = [
            (a, b) for a, b in shared[:middle] if b.position > moved_pivot.position and a.word.has_content
        ]
        went_left = [
            (a, b)
            for a, b in shared[middle + 1 :]
            if b.position < moved_pivot.position and a.word.has_content
        ]
        if not (went_right and went_left):
            continue
        first, last = went_right[-1], went_left[0]
        roles_kept = all(old.role and old.role == new.role for old, new in (first, last))
        if not roles_kept and not _is_list(ours[first[0].position : last[0].position]):
            return first[0].word, last[0].word
    return None


def _positioned(question: list[Word]) -> dict[tuple[str, int], _Positioned]:
    """A repeated word is told apart by which occurrence it is."""
    seen: Counter[str] = Counter()
    positioned, role = {}, ""
    for position, word in enumerate(question):
        seen[word.root] += 1
        positioned[word.root, seen[word.root]] = _Positioned(word, position, role)
        if not word.has_content:
            role = word.key if word.key in PREPOSITIONS else ""
    return positioned


def _is_list(stretch: list[Word]) -> bool:
    joined = any(word.key in _JOINERS for word in stretch)
    return joined and all(word.has_content or word.key in _JOINERS for word in stretch)
