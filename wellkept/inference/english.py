"""Whether a text is English, at far less cost than loading the judge."""

import functools
import re
from typing import Any

from wellkept.inference.files import ModelFiles
from wellkept.inference.network import load_tokenizer
from wellkept.inference.readable import readable
from wellkept.language.english import FUNCTION_WORDS
from wellkept.models.errors import ModelError

_PLAINLY_ENGLISH = 0.25  # The share of function words that spares a look at the vocabulary.


class English:
    def __init__(self, judge_files: ModelFiles) -> None:
        self._files = judge_files

    def reads(self, text: str) -> bool:
        """Until the judge's files are there, only another script counts as foreign."""
        words = re.findall(r"\w+", text[:500].lower())
        if text.isascii() and sum(word in FUNCTION_WORDS for word in words) >= _PLAINLY_ENGLISH * len(words):
            return True
        return readable(text, self._token_ids)

    def is_a_common_word(self, word: str) -> bool:
        """By the judge's vocabulary, which has few names in lower case."""
        tokenizer = self._files.present() and self._tokenizer
        return not tokenizer or tokenizer.token_to_id(f"▁{word.lower()}") is not None

    def _token_ids(self, text: str) -> list[int]:
        if not text or not self._files.present() or not self._tokenizer:
            return []
        return list(self._tokenizer.encode(text, add_special_tokens=False, padding=None, truncation=None).ids)

    @functools.cached_property
    def _tokenizer(self) -> Any:
        try:
            return load_tokenizer(self._files)
        except ModelError:
            return None  # The judge says what is wrong when it is needed.


def in_latin_script(text: str) -> bool:
    return text.isascii() or readable(text, lambda _: [])
