"""A suggestion that somebody has dismissed or rewritten is not made again, however it is spelt."""

from difflib import SequenceMatcher

from wellkept.language.english import ARTICLES
from wellkept.language.wording import Word, plain_form, split
from wellkept.memory.core.workspace import Workspace
from wellkept.models.enums import FACT_KINDS, MemoryState
from wellkept.models.records import Record

_CANDIDATES = 10
_SAME_SPELLING = 0.8


def was_settled(space: Workspace, draft: Record) -> bool:
    if not draft.is_suggestion:
        return False
    states = [MemoryState.ARCHIVED, MemoryState.SUPERSEDED]
    where = space.own(kinds=FACT_KINDS, states=states, projects=list({draft.project, None}))
    found = space.load(space.search(draft.body, where, _CANDIDATES, [], by_meaning=False))
    # A note that has been replaced may come true again, so it can be suggested again.
    settled = [one for _, one in found if one.details.superseded_because in (None, "edited")]
    return any(_say_the_same(draft.body, one.body) for one in settled)


def _say_the_same(one: str, other: str) -> bool:
    first, second = (
        [word for word in split(plain_form(text.lower())) if word.key not in ARTICLES]
        for text in (one, other)
    )
    if _letters(first) == _letters(second):  # "code base" and "codebase"
        return True
    return len(first) == len(second) and all(map(_one_word, first, second))


def _letters(words: list[Word]) -> str:
    return "".join(letter for word in words for letter in word.key if letter.isalnum() or letter in "#+")


def _one_word(one: Word, other: Word) -> bool:
    """As "colour" and "color", or a slip of the finger. Not as "npm" and "pnpm", or "safe" and "unsafe"."""
    if _letters([one]) == _letters([other]) or one.root == other.root:
        return True
    if one.literal or other.literal or one.key[0] != other.key[0]:
        return False
    swapped = sorted(one.key) == sorted(other.key)
    return swapped or SequenceMatcher(None, one.key, other.key).ratio() >= _SAME_SPELLING
