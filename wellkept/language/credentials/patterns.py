"""What the finders of credentials share."""

import re
from functools import cache

MASK_START = "[masked "
# A longer value is judged by its beginning, and masked in full.
JUDGED_LENGTH = 200

# Where a credential starts and ends, and what to call it.
Finding = tuple[int, int, str]


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compile on first use, because a hook has a few milliseconds and most texts need few patterns."""
    return re.compile(pattern, re.VERBOSE | re.ASCII)


def positions(text: str, part: str) -> list[int]:
    found = []
    position = text.find(part)
    while position >= 0:
        found.append(position)
        position = text.find(part, position + len(part))
    return found


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def words_in(name: str) -> list[str]:
    """Split `dbPassword2` or `DB_PASSWORD_2` into lower-case words, without the digits."""
    return [word.lower() for word in compiled("[A-Z]?[a-z]+ | [A-Z]+(?![a-z])").findall(name)]
