"""Whether a text is English, at far less cost than loading the judge."""

import re
from typing import Any

from wellkept.inference.judge import Judge
from wellkept.inference.lazy import LazyModel
from wellkept.inference.network import load_tokenizer
from wellkept.inference.readable import readable
from wellkept.language.english import FUNCTION_WORDS
from wellkept.models.heap import return_freed_memory

_PLAINLY_ENGLISH = 0.25  # The share of function words that spares a look at the vocabulary.


class English:
    """It needs the judge's tokenizer, which takes 90 MB. So it has one only while the judge is not loaded."""

    def __init__(self, judge: LazyModel[Judge], idle_seconds: float) -> None:
        self._judge = judge
        self._own = LazyModel(
            judge.files, load_tokenizer, offline=True, progress=False, idle_seconds=idle_seconds
        )

    def reads(self, text: str) -> bool:
        """Until the judge's files are there, only another script counts as foreign."""
        words = re.findall(r"\w+", text[:500].lower())
        common = sum(word in FUNCTION_WORDS for word in words)
        if all(map(str.isascii, words)) and common >= _PLAINLY_ENGLISH * len(words):
            return True
        return readable(text, self._token_ids)

    def is_a_common_word(self, word: str) -> bool:
        """By the judge's vocabulary, which has few names in lower case."""
        tokenizer = self._tokenizer()
        return not tokenizer or tokenizer.token_to_id(f"▁{word.lower()}") is not None

    def close(self) -> None:
        self._own.close()
        return_freed_memory()

    def _token_ids(self, text: str) -> list[int]:
        if not (text and (tokenizer := self._tokenizer())):
            return []
        return list(tokenizer.encode(text, add_special_tokens=False, padding=None, truncation=None).ids)

    def _tokenizer(self) -> Any:
        """None if the files are missing or damaged. The judge says what is wrong when it is needed."""
        if judge := self._judge.if_loaded:
            return judge.tokenizer
        return self._own.get() if self._own.if_loaded or self._own.files.present() else None


def in_latin_script(text: str) -> bool:
    return text.isascii() or readable(text, lambda _: [])
