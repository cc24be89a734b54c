"""Which words of a text name a subject."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import regex

from wellkept.language.chunks import sentences
from wellkept.language.english import ARTICLES
from wellkept.language.terms import UNSPACED, terms
from wellkept.models.errors import InvalidInputError
from wellkept.models.links import Relation
from wellkept.models.records import LogEntry, Record

_OF_A_RECORD = {"title", "cue", "body", "tags", "speaker", "details"}
# These hold ids, hashes and times, or words of our own such as "success".
_OUR_OWN = frozenset(
    """superseded_because outcome source action reason role key kind type state scope session_id message_id
    call_id matched never_for digest since happened hash watched shared loaded_by""".split()  # noqa: SIM905
)
_THE_USERS = ("input", "metadata", "files", "failed", "instruct_content")
# The parts of myZorbitalDose and of k8s are words.
_WORD = regex.compile(
    r"(?:\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{Lm}\p{M}]+|\p{L}|\p{N}+)(?:\+\+|#(?!\w))?"
)
_JOINS = regex.compile(r"[\s_./\\:@'’-]{0,3}")
_ADDRESS = regex.compile(r"\w[./\\:@]\w")
_NO_SPACES = regex.compile(rf"[{UNSPACED}]")
_NOT_A_LETTER = regex.compile(r"[^\p{L}\p{N}]+")
_TIME = regex.compile(r"\d{4}-\d\d-\d\dT[\d:.+Z-]+")


class Mentions:
    """A text names the subject if it has one of its spellings, or all the words of one in a sentence.

    Case, accents, dashes and a plural make no difference. A common stem is not enough: Bill is not billing.
    """

    def __init__(self, spellings: Sequence[str]) -> None:
        self._spellings = [_Spelling(one) for one in spellings if _WORD.search(one)]
        if not any(terms(one.text) or one.text[:1].isupper() for one in self._spellings):
            raise InvalidInputError(
                "about: name a subject. Words such as 'the' or 'it' are in nearly everything."
            )

    def in_text(self, text: str) -> list[str]:
        """The words that name it, as the text spells them."""
        letters = _NOT_A_LETTER.sub("", _fold(text))
        return list(dict.fromkeys(word for one in self._spellings for word in one.find(text, letters)))

    def nearly_in(self, text: str) -> bool:
        """Whether the text has its words in another form, or far apart."""
        folded = _fold(text)
        return any(
            all(stem[: max(2, len(stem) - 2)] in folded for stem in one.stems)
            and one.stems <= set(terms(text))
            for one in self._spellings
            if one.stems
        )


class _Spelling:
    def __init__(self, text: str) -> None:
        self.text = text
        words = _WORD.findall(text)
        while len(words) > 1 and words[0].lower() in (*ARTICLES, "my", "our") and " " in text:
            words = words[1:]
        # An address or a path must be there whole: 10.0.1.20 is not 10.0.20.1.
        self.stems = set() if _ADDRESS.search(text) else set(terms(text))
        self._whole = _forms(words)
        telling = [word for word in words if terms(word)] if self.stems and " " in text else []
        self._apart = [_forms([word]) for word in telling] if len(telling) > 1 else []
        self._starts = [
            _NOT_A_LETTER.sub("", _fold(word))[:-3] or _fold(word)[0] for word in telling or words
        ]
        self._needs_its_capital = not terms(text)  # Will, and not will.

    def find(self, text: str, letters: str) -> Iterator[str]:
        if _NO_SPACES.search(self.text):
            yield from [self.text] if _fold(self.text) in _fold(text) else []
        elif all(start in letters for start in self._starts):  # This rules out nearly every text.
            whole = list(self._runs(text))
            yield from (one for one in whole if not (self._needs_its_capital and one.islower()))
            for sentence in sentences(text) if self._apart and not whole else ():
                words = _WORD.findall(sentence)
                found = [[word for word in words if _fold(word) in forms] for forms in self._apart]
                yield from (same[0] for same in found if all(found))

    def _runs(self, text: str) -> Iterator[str]:
        """Such as auth-service and "auth services" for AuthService."""
        words = list(_WORD.finditer(text))
        for first, start in enumerate(words):
            key = ""
            for last in range(first, len(words)):
                if key and not _JOINS.fullmatch(text, words[last - 1].end(), words[last].start()):
                    break
                key = _joined(key, words[last][0])
                if key in self._whole:
                    yield text[start.start() : words[last].end()]
                if key in self._whole or not any(form.startswith(key) for form in self._whole):
                    break


def _forms(words: Sequence[str]) -> set[str]:
    key = ""
    for word in words:
        key = _joined(key, word)
    forms = {key}
    if len(key) > 2 and key[-1].isalpha():
        forms.add(f"{key}es" if key.endswith(("s", "x", "z", "ch", "sh")) else f"{key}s")
        if words[-1].islower():  # Andreas is not the plural of Andrea.
            forms.add(regex.sub(r"(?<![aeou])y$", "ies", key))
            forms.update(
                regex.sub(rf"(?<=...){end}$", one, key) for end, one in [("(?<!s)s", ""), ("ies", "y")]
            )
    return forms


def _joined(key: str, word: str) -> str:
    return f"{key}.{word}" if key[-1:].isdigit() and word[0].isdigit() else key + _fold(word)


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return regex.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()


def words_of(item: Record | LogEntry) -> str:
    """All that a user or an agent put into it, one field to a line."""
    if isinstance(item, Record):
        texts = [*_texts(item.model_dump(include=_OF_A_RECORD), own=True), *_texts(item.metadata, own=False)]
        texts += [link.note for link in item.links if link.relation is Relation.DRAWN_FROM]
        texts += [link.target for link in item.links if link.relation in (Relation.TOUCHED, Relation.RENAMED)]
    elif item.log == "unchecked":
        texts = [item.data.get("body", "")]
    elif item.log in ("forgotten", "activity") or (item.log == "seen" and not item.data):
        texts = []
    else:
        named = {"messages": [item.topic, item.cause_by], "calls": [item.topic], "projects": [item.topic]}
        texts = [*named.get(item.log, ()), item.text, *_texts(item.data, own=True)]
    return "\n".join(dict.fromkeys(text for text in texts if text and not _TIME.fullmatch(text)))


def _texts(value: Any, *, own: bool) -> Iterator[str]:
    """The keys and counts of our `own` fields are not the user's words, but a tool's arguments are."""
    if isinstance(value, str) or (isinstance(value, int) and not own and not isinstance(value, bool)):
        yield str(value)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if not (own and key in _OUR_OWN):
                yield from [] if own else [str(key)]
                yield from _texts(inner, own=own and key not in _THE_USERS)
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _texts(inner, own=own)
