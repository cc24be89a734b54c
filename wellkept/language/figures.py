"""The figures in a text, and the sentences that state them."""

import re

from wellkept.language.chunks import sentences
from wellkept.language.english import NUMBERS
from wellkept.language.quoted import quoted

_IN_WORDS = "|".join(word for word in NUMBERS if word != "one")  # Which is as often a pronoun.
_FIGURE = re.compile(rf"(?i)(?<![\w./-])\d(?:[\d,.:]*\d)?|\b(?:{_IN_WORDS})\b")
_LONGEST_SENTENCE, _READ = 300, 6000  # Characters.


def figures(text: str) -> set[str]:
    return {str(NUMBERS.get(one.lower(), one)) for one in _FIGURE.findall(text)}


def with_figures(text: str) -> list[str]:
    """The writer's own sentences that have one. Code and pasted text are passed over."""
    text = text[:_READ]
    for start, end, inline in reversed(quoted(text)):
        text = text if inline else f"{text[:start]}\n{text[end:]}"
    return [one for one in sentences(text) if len(one) <= _LONGEST_SENTENCE and _FIGURE.search(one)]
