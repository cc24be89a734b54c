"""Whether anything that is stored names a subject, in any field."""

from collections.abc import Iterator, Sequence
from typing import Any

import regex

from wellkept.language.subjects import key_of, spellings_in
from wellkept.language.terms import UNSPACED, terms
from wellkept.models.errors import InvalidInputError
from wellkept.models.records import LogEntry, Record

# The rest are ids, hashes and times, or words of our own such as "personal".
_OF_A_RECORD = {"cue", "body", "tags", "speaker", "metadata", "details"}
_OUR_OWN_WORDS = {
    "superseded_because",
    "outcome",
    "source",
    "action",
    "reason",
    "role",
    "key",
    "kind",
    "type",
    "state",
    "scope",
}
_HUMP = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L})")
_NO_SPACES = regex.compile(rf"[{UNSPACED}]")


class Mentions:
    """A text names the subject if it has one of its spellings, or every word of one in any order or form."""

    def __init__(self, spellings: Sequence[str]) -> None:
        self._keys = {key for spelling in spellings if (key := key_of(spelling))}
        # An address or a path must be there whole: 10.0.1.20 is not 10.0.20.1.
        self._words = [
            set(words)
            for one in spellings
            if (words := terms(one)) and not regex.search(r"\w[./\\:@]\w", one)
        ]
        self._unspaced = [spelling for spelling in spellings if _NO_SPACES.search(spelling)]
        if not self._keys or not any(terms(spelling) or spelling[:1].isupper() for spelling in spellings):
            raise InvalidInputError(
                "about: name a subject. Words such as 'the' or 'it' are in nearly everything."
            )

    def in_record(self, record: Record) -> bool:
        fields = record.model_dump(include=_OF_A_RECORD)
        metadata = fields.pop("metadata")
        return self.in_text("\n".join([*_texts(fields, own=True), *_texts(metadata, own=False)]))

    def in_entry(self, entry: LogEntry) -> bool:
        named = (
            [entry.topic, entry.cause_by]
            if entry.log == "messages"
            else [entry.topic]
            if entry.log == "calls"
            else []
        )
        data = [entry.data.get("body", "")] if entry.log == "unchecked" else _texts(entry.data, own=True)
        return self.in_text("\n".join([*named, entry.text, *data]))

    def in_text(self, text: str) -> bool:
        if self._unspaced:
            return any(spelling in text for spelling in self._unspaced)
        text = f"{text}\n{_HUMP.sub(' ', text)}" if self._may_hold(text) else ""
        held = set(terms(text))
        if any(words <= held for words in self._words):
            return True
        pieces = (text[start : start + 10_000] for start in range(0, len(text), 9000))
        return any(key_of(spelling) in self._keys for piece in pieces for spelling in spellings_in(piece))

    def _may_hold(self, text: str) -> bool:
        """A quick look, which rules out nearly every text."""
        if not text.isascii():
            return True
        lowered = text.lower()
        if any(all(word[: max(2, len(word) - 2)] in lowered for word in words) for words in self._words):
            return True
        letters = regex.sub(r"[^a-z\d+#]", "", lowered)
        return any(key in letters for key in self._keys)


def _texts(value: Any, *, own: bool) -> Iterator[str]:
    """The keys of our `own` fields are not the user's words, but those of a tool's arguments are."""
    if isinstance(value, str | int) and not isinstance(value, bool):
        yield str(value)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if not (own and key in _OUR_OWN_WORDS):
                yield from [] if own else [str(key)]
                yield from _texts(
                    inner, own=own and key not in ("input", "metadata", "files", "failed", "instruct_content")
                )
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _texts(inner, own=own)
