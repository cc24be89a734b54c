"""A question as a list of words, without what never changes its meaning: courtesy, contractions, quotes."""

import unicodedata
from dataclasses import dataclass

import regex

from wellkept.language.english import FUNCTION_WORDS, NUMBERS, stem
from wellkept.language.terms import UNSPACED

_OPENING = regex.compile(
    r"""(?ix)^(?:(?:hi|hello|hey)(?:\ there)?(?:[,!.]+\ |\ (?=wh|how|can|could|is|do))
    |(?:quick\ question|sorry|excuse\ me)[,:!.]+\ |(?:please|pls|plz|kindly),?\ (?=\w)
    |(?:can|could|would)\ you\ (?:please\ )?(?:tell|remind)\ me,?\ (?=wh|how)|请问[,，]?)+"""
)
_CLOSING = regex.compile(
    r"(?i)(?:,? (?:please|pls|plz)|[,.?!] (?:thanks|thank you|thx|cheers)(?: in advance)?)[ .?!]{0,9}$"
)
_CONTRACTIONS = [
    (regex.compile(pattern, regex.IGNORECASE), full)
    for pattern, full in (
        (r"\b(?:can'?t|cannot)\b", "can not"),
        (r"(?<=\d) ?per ?cent\b", "%"),
        (r"\bwon't\b", "will not"),
        (r"\b(do|does|did|is|are|was|were|has|have|had|should|could|would|must)n'?t\b", r"\1 not"),
        (r"\b(what|who|where|when|how|why|that|there)'?s\b|\b(it|he|she)'s\b", r"\1\2 is"),
        (r"\b(i)'m\b", r"\1 am"),
        (r"\b(i|we|you|they)'ve\b", r"\1 have"),
        (r"\b(we|you|they|what)'re\b", r"\1 are"),
        (r"\b(i|we|you|they|it)'ll\b", r"\1 will"),
        (r"\b(i|we|you|they)'d\b", r"\1 would"),
    )
]
_PIECES = regex.compile(rf"`[^`\n]{{1,200}}`(?!`)|[{UNSPACED}]|[^\s{UNSPACED}]+")
_PLAIN = regex.compile(r"[\p{L}\p{M}]+(?:['-][\p{L}\p{M}]+)*")
_CAMEL = regex.compile(r"\p{Ll}{2,}\p{Lu}")
_NUMBER = regex.compile(r"\d{1,3}(?:,\d{3})+")
_MEASURE = regex.compile(r"(\d+)-(\p{Ll}{3,})")  # 32-bit
_MODEL = regex.compile(
    r"[A-Z]{2,}\d{1,4}|[A-Z](?:#|\+\+)"
)  # MP3 and C#, whose capitals are a matter of taste
_QUOTES = str.maketrans("’‘“”？！，、。", "''\"\"?!,,.")


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    key: str  # Equal for two spellings of one word.
    literal: bool = False  # A number, an identifier or a symbol: every character counts.
    name: bool = False

    @property
    def root(self) -> str:
        return self.key if self.literal else stem(self.key)

    @property
    def has_content(self) -> bool:
        return self.literal or self.key not in FUNCTION_WORDS


def plain_form(text: str) -> str:
    """The question on one line, without a greeting, a please or contractions."""
    text = " ".join(unicodedata.normalize("NFC", text).translate(_QUOTES).split())
    bare = _CLOSING.sub("", _OPENING.sub("", text))
    text = bare if len(bare.split()) >= 3 or not bare.isascii() else text  # "Translate please"
    for pattern, full in _CONTRACTIONS:
        text = pattern.sub(full, text)
    return text


def split(text: str) -> list[Word]:
    """The words of a text in its plain form."""
    pieces = _PIECES.findall(text)
    shouted = sum(piece[0].isupper() for piece in pieces) > 0.8 * len(pieces)
    found: list[Word] = []
    opens_sentence = True
    for number, piece in enumerate(pieces):
        following = pieces[number + 1] if number + 1 < len(pieces) else ""
        for part in _without_punctuation(piece, following):
            found += _words(part, capitals_count=not (opens_sentence or shouted))
        opens_sentence = piece[-1] in ".?!:"
    return found


def _without_punctuation(piece: str, following: str) -> list[str]:
    if len(piece) > 2 and piece[0] == piece[-1] == "`":
        return [piece]
    if not any(character.isalnum() for character in piece):  # A symbol that the question is about.
        symbol = piece.strip("\"'") if following else piece.rstrip("?").strip("\"'")
        return [] if symbol in ("", ",", "``") else [symbol]
    piece = piece.lstrip("\"'¿¡")
    core = piece.rstrip("\"',.;:?!")
    mark = piece[len(core) : len(core) + 1]
    if (mark == "!" and core[-1].isdigit()) or (mark in ("!", "?") and following[:1].islower()):
        core += mark  # 5!, println! and empty? keep theirs.
    if core[0] == "(" and ")" not in core[:-1]:
        return ["(", *([core[1:-1], ")"] if core[-1] == ")" else [core[1:]])]
    return [core[:-1], ")"] if core[-1] == ")" and "(" not in core else [core]


def _words(part: str, *, capitals_count: bool) -> list[Word]:
    if part[0] == "`" and len(part) > 2:
        return [Word(part[1:-1], part[1:-1], literal=True)]
    if measure := _MEASURE.fullmatch(part):
        return [word for half in measure.groups() for word in _words(half, capitals_count=False)]
    if _MODEL.fullmatch(part):
        return [Word(part, part.lower(), literal=True)]
    if not _PLAIN.fullmatch(part) or _CAMEL.match(part):
        return [Word(part, part.replace(",", "") if _NUMBER.fullmatch(part) else part, literal=True)]
    found = []
    for text in part.split("-"):
        key = text.casefold().replace("'", "")
        if key in NUMBERS and key != "one":  # "One" is a pronoun as often as a number.
            found.append(Word(text, str(NUMBERS[key]), literal=True))
        else:
            found.append(Word(text, key, name=capitals_count and text != text.lower() and key != "i"))
    return found
