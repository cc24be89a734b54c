"""Whether a text is English, from a trained score for each token in the judge's vocabulary."""

from functools import cache

import regex

from wellkept.inference.network import Vector
from wellkept.inference.passage import Tokenize
from wellkept.inference.trained import load_weights

# The sum is divided as if there were this many more tokens, so that a name alone is too little to go on.
DOUBT_TOKENS = 3
_SAMPLE_CHARACTERS = 2000
_CODE = regex.compile(r"`[^`]*`")
_WORD = regex.compile(r"(?<!\S)[(\"'“‘„«¿¡*]*+(\p{L}[\p{Ll}\p{Lo}\p{M}'’-]*+)[)\"”»*.,;:!?]*+(?!\S)")
_LATIN_WORD = regex.compile(r"\p{Latin}[\p{Latin}\d_./-]*")
# Scripts without spaces fit a word into about two letters.
_OTHER_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{1,2}|(?:[^\P{L}\p{Latin}]\p{M}*){2,}")


def readable(text: str, tokenize: Tokenize) -> bool:
    sample = _CODE.sub(" ", text[:_SAMPLE_CHARACTERS])
    if 2 * len(_OTHER_WORD.findall(sample)) > len(_LATIN_WORD.findall(sample)):
        return False
    ids = tokenize(prose(sample))
    return float(_foreignness()[ids].sum()) / (len(ids) + DOUBT_TOKENS) < 1


def prose(text: str) -> str:
    """The plain words. Code, paths, figures and acronyms belong to no language."""
    text = _CODE.sub(" ", text)
    return " ".join(_WORD.findall(text.lower() if text.isupper() else text))


@cache
def _foreignness() -> Vector:
    return load_weights("language")["foreignness"]
