"""Mask credentials, which are found by their format, their place or the label in front of them."""

from typing import Any

from wellkept.language.credentials.assignments import find_by_label
from wellkept.language.credentials.formats import find_by_format
from wellkept.language.credentials.labels import holds_secret, label_of
from wellkept.language.credentials.patterns import JUDGED_LENGTH, MASK_START, compiled
from wellkept.language.credentials.places import find_by_place
from wellkept.language.credentials.values import Setting

__all__ = ["MASK_START", "Masker"]

_SHORTEST_WITH_A_SECRET = 9
# A mask can bring a value within reach of its label. The limit keeps the time linear whatever the text.
_MOST_PASSES = 4
_WHAT_IS_ASKED_FOR = r"""(?ix)
    (?P<name> (?: [\w-]+ [ ] )? [\w-]+ )
    (?: [ ] (?: for | of | to | on | in | at | do | does | did | should | is | again ) \b [^?]* )? \W* $
"""


class Masker:
    """Masks the texts of one call, and remembers what it found so that the reply can say so."""

    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled
        self._found: dict[str, None] = {}

    def text(self, text: str) -> str:
        if not self._enabled or len(text) < _SHORTEST_WITH_A_SECRET:
            return text
        for _ in range(_MOST_PASSES):
            masked = self._mask_once(text)
            if masked == text:
                break
            text = masked
        return text

    def json(self, value: Any, label: str = "") -> Any:
        if isinstance(value, dict):
            return {self.text(key): self.json(item, _name_of(key, value)) for key, item in value.items()}
        if isinstance(value, list):
            # In a list of arguments, a flag labels the next one.
            names = [item if isinstance(item, str) and item.startswith("--") else label for item in value]
            return [self.json(item, name) for item, name in zip(value, [label, *names], strict=False)]
        if not isinstance(value, str):
            return value
        masked = self.text(value)
        if masked != value:
            return masked
        if self._enabled and label.lower().endswith("authorization"):
            return self.text(f"Authorization: {value}").removeprefix("Authorization: ")
        return self._note("secret") if self._is_secret(label, value, Setting.LITERAL) else value

    @property
    def warnings(self) -> list[str]:
        if not self._found:
            return []
        return [
            f"Masked before storing: {', '.join(self._found)}. "
            "WELLKEPT_MASK_CREDENTIALS=false turns this off."
        ]

    def answer(self, question: str, response: str) -> str:
        """A bare answer to "what is the password?" has its label in the question."""
        masked = self.text(response)
        bare = masked.strip().removeprefix("It is ").removeprefix("It's ").rstrip(".").strip("`'\"")
        if not bare or " " in bare:
            return masked
        question = question[-200:]
        # "Vault" answers where the password is, but any word may answer what it is.
        direct = compiled(r"(?i) what (?: ['’]s | [ ]is | [ ]was ) [ ]").match(question)
        setting = Setting.LITERAL if direct else Setting.LOOSE
        for word in compiled(r"(?<![\w-]) [\w-]").finditer(question):
            asked = compiled(_WHAT_IS_ASKED_FOR).match(question, word.start())
            if asked and self._is_secret(asked["name"], bare, setting):
                return masked.replace(bare, self._note("secret"))
        return masked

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


def _name_of(key: str, fields: dict[str, Any]) -> str:
    """In {"name": "DB_PASSWORD", "value": …}, the label is another field's value."""
    if key in ("value", "Value"):
        for field in ("name", "Name", "key", "Key"):
            if isinstance(name := fields.get(field), str):
                return name
    return key
