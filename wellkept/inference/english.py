"""Whether a text is English, at far less cost than loading the judge."""

import functools
import json
import mmap
import re
from pathlib import Path

from wellkept.inference.judge import Judge
from wellkept.inference.lazy import LazyModel
from wellkept.inference.network import load_tokenizer
from wellkept.inference.readable import readable
from wellkept.language.english import FUNCTION_WORDS
from wellkept.models.heap import return_freed_memory

_PLAINLY_ENGLISH = 0.25  # The share of function words that spares a look at the vocabulary.


class Vocabulary:
    """The judge's tokenizer takes 90 MB. So this has one only while the judge is not loaded."""

    def __init__(self, judge: LazyModel[Judge], idle_seconds: float) -> None:
        self._judge = judge
        self._own = LazyModel(
            judge.files, load_tokenizer, offline=True, progress=False, idle_seconds=idle_seconds
        )

    def reads(self, text: str) -> bool:
        """Until the judge's files are there, only another script counts as foreign."""
        return readable(text, self._token_ids)

    def has(self, word: str) -> bool:
        """In lower case, in which it has few names. True if the files are missing."""
        try:
            return _is_a_token(self._own.files.folder / "tokenizer.json", f"▁{word.lower()}")
        except (OSError, ValueError):
            return True

    def close(self) -> None:
        self._own.close()
        return_freed_memory()

    def _token_ids(self, text: str) -> list[int]:
        """Empty if the files are missing or damaged. The judge says what is wrong when it is needed."""
        if judge := self._judge.if_loaded:
            tokenizer = judge.tokenizer
        else:
            tokenizer = text and self._own.files.present() and self._own.get()
        if not (text and tokenizer):
            return []
        return list(tokenizer.encode(text, add_special_tokens=False, padding=None, truncation=None).ids)


def is_plainly_english(text: str) -> bool:
    words = re.findall(r"\w+", text[:500].lower())
    common = sum(word in FUNCTION_WORDS for word in words)
    return all(map(str.isascii, words)) and common >= _PLAINLY_ENGLISH * len(words)


def in_latin_script(text: str) -> bool:
    return text.isascii() or readable(text, lambda _: [])


@functools.lru_cache(4096)
def _is_a_token(tokenizer: Path, token: str) -> bool:
    """Searching the pinned file takes a millisecond or two, where loading it takes half a second."""
    with tokenizer.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(json.dumps(token, ensure_ascii=False).encode()) >= 0
