"""The things that a text may be about, by their form alone: identifiers, names and pairs of nouns."""

import re
from collections.abc import Iterator
from functools import lru_cache

import regex

from wellkept.language.english import FUNCTION_WORDS, MONTHS, WEEKDAYS
from wellkept.language.identifiers import exact_names

_LONGEST_TEXT, _MOST_WORDS = 2000, 5
_WORD = regex.compile(r"[\p{L}\p{N}]+(?:\+\+|#(?!\w))?")
_JOINS = re.compile(r"[ _./\\:@-]{1,3}")  # What may stand between the words of one subject.
_NAME = regex.compile(r"(?<![\w/.-])\p{Lu}[\p{L}\p{N}]+(?: \p{Lu}[\p{L}\p{N}]+){0,2}(?![\w/-])")
_HYPHENATED = re.compile(r"(?<![\w/.#@-])[a-z][a-z\d]+(?:-[a-z\d]+)+(?![\w/-])")
_IN_BACKTICKS = re.compile(r"`([^`\n]{2,60})`")
_AFTER_AN_ARTICLE = re.compile(r"(?i)\b(?:the|our|my) (?=([a-z]{2,} [a-z]{2,})\b)")
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n]\s*)$")
_NEVER_NAMES = FUNCTION_WORDS | {*MONTHS, *WEEKDAYS}


@lru_cache(4096)
def key_of(spelling: str) -> str:
    """Equal for auth-service, AuthService and "the auth services"."""
    words = _WORD.findall(spelling.casefold())
    while len(words) > 1 and words[0] in ("the", "a", "an", "my", "our"):
        words = words[1:]
    joined = "".join(words)
    return joined.removesuffix("s") if len(joined) > 4 and not joined.endswith("ss") else joined


def named_in(text: str) -> list[str]:
    """What the text's form shows to be a name. A capital that only opens a sentence shows nothing."""
    text = text[:_LONGEST_TEXT]
    found = [*exact_names(text), *_IN_BACKTICKS.findall(text), *_HYPHENATED.findall(text)]
    for name in _NAME.finditer(text):
        words = [word for word in name[0].split() if word.lower() not in _NEVER_NAMES]
        opens = _SENTENCE_START.search(text, max(0, name.start() - 4), name.start()) or not name.start()
        if words and (
            not opens or len(words) > 1 or not name[0].startswith(words[0]) or not words[0][1:].islower()
        ):
            found.append(" ".join(words))
    return list(dict.fromkeys(found))


def maybe_named_in(text: str) -> list[str]:
    """Such as "the data team", or a word of a longer name. It counts only if another text has it too."""
    pairs = _AFTER_AN_ARTICLE.findall(text[:_LONGEST_TEXT])
    found = [pair for pair in pairs if not _NEVER_NAMES & set(pair.lower().split())]
    found += [word for name in named_in(text) if " " in name for word in name.split() if word[0].isupper()]
    return list(dict.fromkeys(found))


def spellings_in(text: str) -> Iterator[str]:
    """Every run of a few words, any of which may be the spelling of a subject."""
    words = list(_WORD.finditer(text[: 10 * _LONGEST_TEXT]))
    for first, start in enumerate(words):
        for last in range(first, min(first + _MOST_WORDS, len(words))):
            if last > first and not _JOINS.fullmatch(text, words[last - 1].end(), words[last].start()):
                break
            yield text[start.start() : words[last].end()]


def opening_word(text: str) -> str:
    """What a note opens with is often what it is about: "basalt scales to zero at night"."""
    word = next(iter(regex.findall(r"^\p{L}{3,}(?![\w/-])", text[:80])), "")
    return "" if word.lower() in _NEVER_NAMES else word
