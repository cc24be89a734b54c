"""The one place where text is made fit to store: without its private spans, and with credentials masked."""

from collections.abc import Callable, Iterator
from typing import Any

from wellkept.language.contents import reopened, without_private
from wellkept.language.credentials.assignments import find_by_label
from wellkept.language.credentials.formats import find_by_format
from wellkept.language.credentials.labels import holds_secret, label_of
from wellkept.language.credentials.patterns import JUDGED_LENGTH, MASK_START, compiled
from wellkept.language.credentials.places import find_by_place
from wellkept.language.credentials.replies import find_in_reply
from wellkept.language.credentials.values import Setting, has_digit

__all__ = ["MASK_START", "PRIVATE_LEFT_OUT", "Masker"]

PRIVATE_LEFT_OUT = "Text in private tags was not stored."
_SHORTEST_FOLLOWED = 8
_SHORTEST_WITH_A_SECRET = 9
# A mask can bring a value within reach of its label. The limit keeps the time linear whatever the text.
_MOST_PASSES = 4


class Masker:
    """Masks the texts of one call, and remembers what it found so that the reply can say so.

    Private spans are left out even where `enabled` is false.
    """

    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled
        self._found: dict[str, None] = {}
        self.saw_private = False
        self.given_in_replies: set[str] = set()
        self.last_turn = ""

    def text(self, text: str) -> str:
        text = self.public(text)
        for secret in self.given_in_replies:  # It may be repeated with no label, but so may a plain word.
            if text.strip() == secret or (has_digit(secret) and len(secret) >= _SHORTEST_FOLLOWED):
                text = _replaced(text, secret)
        if not self._enabled or len(text) < _SHORTEST_WITH_A_SECRET:
            return text
        for _ in range(_MOST_PASSES):
            masked = self._mask_once(text)
            if masked == text:
                break
            text = masked
        return text

    def question(self, text: str) -> str:
        """A gap is marked, or questions that differ only in private words would pass for the same one."""
        return self.text(self.public(text, lambda _: f"{MASK_START}private text]"))

    def answer(self, question: str, response: str) -> str:
        """A bare answer to "what is the password?" has its label in the question."""
        masked = self.text(response)
        for secret in sorted(find_in_reply(question, masked) if self._enabled else (), key=len, reverse=True):
            self._note("secret")
            masked = _replaced(masked, secret)
            self.given_in_replies.add(secret)
        return masked

    def turn(self, text: str) -> str:
        """The next message of a conversation, which may answer `last_turn`."""
        masked = self.answer(self.last_turn, text)
        self.last_turn = masked if masked.strip() else self.last_turn
        return masked

    def public(self, text: str, stand_in: Callable[[str], str] = lambda _: "") -> str:
        """Only without its private spans."""
        public = without_private(text, stand_in)
        self.saw_private |= public != text
        return public

    def public_json(self, value: Any) -> Any:
        public = (inner := Masker(enabled=False)).json(value)
        self.saw_private |= inner.saw_private
        return public

    def json(self, value: Any, label: str = "") -> Any:
        if isinstance(value, dict):
            return {self.text(key): self.json(item, _name_of(key, value)) for key, item in value.items()}
        if isinstance(value, list):
            # In a list of arguments, a flag labels the next one.
            names = [item if isinstance(item, str) and item.startswith("--") else label for item in value]
            items = zip(_with_spans_reopened(value), [label, *names], strict=False)
            return [self.json(item, name) for item, name in items]
        if not isinstance(value, str):
            return value
        masked = self.text(value := self.public(value))
        if masked != value:
            return masked
        if self._enabled and (header := compiled(r"(?i) (?: authorization | cookie ) $").search(label)):
            return self.text(f"{header[0]}: {value}").removeprefix(f"{header[0]}: ")
        return self._note("secret") if self._is_secret(label, value, Setting.LITERAL) else value

    @property
    def warnings(self) -> list[str]:
        names = ", ".join(self._found)
        masked = f"Masked before storing: {names}. WELLKEPT_MASK_CREDENTIALS=false turns this off."
        return [masked] * bool(self._found) + [PRIVATE_LEFT_OUT] * self.saw_private

    def _is_secret(self, name: str, value: str, setting: Setting) -> bool:
        if not self._enabled or not name:
            return False
        label = label_of(name[-120:])
        return label is not None and holds_secret(name, label, value[:JUDGED_LENGTH], setting)

    def _mask_once(self, text: str) -> str:
        # This is the one letter that grows in lower case, which would shift every position behind it.
        lowered = text.replace("İ", "I").lower()
        findings = [*find_by_format(text), *find_by_place(text, lowered), *find_by_label(text, lowered)]
        parts, done = [], 0
        # The sort is stable, so a format, which has the most telling name, wins over a place or a label.
        for start, end, name in sorted(findings, key=lambda finding: finding[0]):
            if start >= done:
                parts += [text[done:start], self._note(name)]
            done = max(done, end)
        return "".join([*parts, text[done:]])

    def _note(self, name: str) -> str:
        self._found[name] = None
        return f"{MASK_START}{name}]"


def _replaced(text: str, secret: str) -> str:
    """Outside the masks, whose own words may be someone's password."""
    if secret not in text:
        return text
    parts = compiled(r"( \[masked[ ] [^\]]{1,30} \] )").split(text)
    parts[::2] = [part.replace(secret, f"{MASK_START}secret]") for part in parts[::2]]
    return "".join(parts)


def _with_spans_reopened(items: list[Any]) -> Iterator[Any]:
    """A private span may run over several lines of a list, or several blocks of a message."""
    texts = [item.get("text") if isinstance(item, dict) else item for item in items]
    opened = reopened([text if isinstance(text, str) else "" for text in texts])
    for item, text, new in zip(items, texts, opened, strict=True):
        yield item if not isinstance(text, str) else item | {"text": new} if isinstance(item, dict) else new


def _name_of(key: str, fields: dict[str, Any]) -> str:
    """In {"name": "DB_PASSWORD", "value": …}, the label is another field's value."""
    if key in ("value", "Value"):
        for field in ("name", "Name", "key", "Key"):
            if isinstance(name := fields.get(field), str):
                return name
    return key
