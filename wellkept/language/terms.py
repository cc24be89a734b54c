"""Text to search terms. Stored texts and queries go through the same function."""

import functools
import re
import unicodedata

import regex

from wellkept.language.english import FUNCTION_WORDS, stem

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_RUNS = regex.compile(rf"(?V1)([{UNSPACED}]+)|([[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+(?:\+\+|#)?|\p{{So}})")
_PLAIN_WORD = re.compile(r"[A-Za-z0-9]+")
_ACCENTS = regex.compile(r"[\u0300-\u036f]")
_HUMPS = regex.compile(r"(?<=\p{Ll}{2})(?=\p{Lu}\p{Ll})")
_HAN = regex.compile(r"\p{Han}")
_STROKED = str.maketrans("đłøħıĐŁØĦ", "dlohiDLOH")  # Unicode does not count these strokes as accents.
_LONGEST = 64
_MOST_QUERY_TERMS = 48


def terms(text: str) -> list[str]:
    """Stemmed words, without case, accents or function words. Unspaced scripts give character pairs."""
    if not text.isascii():
        bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", bare).translate(_STROKED)
    elif "#" not in text and "+" not in text:  # Most texts, and a third of the time.
        return [term for word in _PLAIN_WORD.findall(text) for term in _terms_of_word(word[: 2 * _LONGEST])]
    found: list[str] = []
    for unspaced, word in _RUNS.findall(text):
        if unspaced:
            found += [unspaced[i : i + 2] for i in range(max(1, len(unspaced) - 1))]
            found += _HAN.findall(unspaced)
            continue
        found += _terms_of_word(word[: 2 * _LONGEST])
    return found


@functools.lru_cache(maxsize=8192)
def _terms_of_word(word: str) -> tuple[str, ...]:
    parts = [] if word[1:].islower() else _HUMPS.split(word[:_LONGEST])
    found = []
    for part in [word, *parts] if len(parts) > 1 else [word]:
        folded = part[:_LONGEST].casefold()
        if folded not in FUNCTION_WORDS or (len(part) > 1 and part.isupper()):  # IT, US, WHO
            found.append(stem(folded))
    return tuple(found)


def query_terms(query: str) -> list[str]:
    """Each term once. A long query keeps its start and its end, where the request usually is."""
    distinct = list(dict.fromkeys(terms(query)))
    half = _MOST_QUERY_TERMS // 2
    return distinct if len(distinct) <= _MOST_QUERY_TERMS else distinct[:half] + distinct[-half:]
