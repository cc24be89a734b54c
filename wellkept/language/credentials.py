"""Find credentials by their published formats, or by the label in front of them, and mask them."""

import re
from typing import Any

MASK_START = "[masked "

_FORMATS = {
    "private key": r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:\s*(?:Proc-Type|DEK-Info|Version): .*)*"
    r"(?:(?:\s|\\[rn])*+(?:[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++(?=(?:\s|\\[rn])*+(?:=|-----END))))++"
    r"(?:(?:\s|\\[rn])*+-----END [A-Z ]{0,50}-----)?",
    "GitHub token": r"\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})",
    "Wellkept token": r"\bwk_[0-9a-f]{64}",
    "GitLab token": r"\bglpat-[\w-]{20,}",
    "AWS key": r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "Google key": r"\bAIza[\w-]{35}",
    "Slack token": r"\bxox[abeprs]-[\w-]{10,}|hooks\.slack\.com/services/[\w/]{20,}",
    "API key": r"(?<![\w-])(?:sk-(?=[\w-]{0,60}\d)[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}"
    r"|(?:hf|npm|gsk|whsec)_[A-Za-z0-9]{30,}|pypi-[\w-]{50,}|SG\.[\w-]{20,}+\.[\w-]{20,})",
    "JSON web token": r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}",
}
_LABEL = (
    r"(?:pass(?:word|wd|phrase)|(?<=_)(?:pass|pwd)|secret(?:_key_base)?|token"
    r"|(?:api|access|secret|private|account)[ _-]?key)"
)
_IS_LABEL = re.compile(rf"(?i){_LABEL}$")
_ASKS_FOR_ONE = re.compile(rf"(?i)\b{_LABEL}(?: (?:for|of|to) [^?]{{1,80}})?\W*$")
_PATTERNS = [(name, re.compile(f"(?P<secret>{pattern})")) for name, pattern in _FORMATS.items()] + [
    ("password", re.compile(r"://[^\s:/@]{0,100}:(?P<secret>(?![$<{*\[]|\d+[?#])[^\s/]{1,200})@")),
    (
        "password",
        re.compile(r"\bcurl\b.{0,200}? (?:-u|--user) \W?[\w.@-]{1,99}:(?P<secret>\w[^\s\"']*)"),
    ),
    ("password", re.compile(r"\b(?:mysql\w*|mariadb)\b.{0,200}? -p[\"']?(?P<secret>\w[^\s\"']*)")),
    ("token", re.compile(r"\b(?:[Bb]earer|(?<=: )Basic) (?P<secret>(?=\S{0,40}[\d=])[\w.~+/=-]{16,})")),
]
_LABELLED = re.compile(
    rf"""(?i){_LABEL}(?P<link>(?:\\?["']|\*\*)?[ ]{{0,3}}[:=](?:\*\*)?[ ]{{0,3}}
        |[ ]is:?[ ]|>|(?<=--password)[ ])
    (?:\\?(?P<quote>["'`])(?P<quoted>[^"'`\\\n]{{4,400}})|(?P<secret>[^\s"'`\\<]{{5,400}}[^\s"'`\\.,;)}}<]))""",
    re.VERBOSE,
)
# Code and documentation put a variable, a call, a path, a type or a placeholder where the value would be.
_REFERENCE = re.compile(
    r"[$<{%*\[~(]|/[a-z]+/|[\w.]+\((?:$|.*\))|[\w.]+[(\[]$|[A-Za-z_]+(?:\.[A-Za-z_]+)+(?:$|[(\[])|\w+://"
    r"|[A-Z\d]+(?:_[A-Z\d]+)+$|[a-z\d]+(?:-[a-z]+)+(?:-\d{1,4})?$|(?i:your|string$|required$|optional$"
    r"|password$|text$)"
)


class Masker:
    """Masks the texts of one call, and remembers what it found so that the reply can say so."""

    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled
        self._found: dict[str, None] = {}

    def text(self, text: str) -> str:
        if self._enabled:
            for name, pattern in _PATTERNS:
                text = pattern.sub(lambda match: self._mask(match, name), text)  # noqa: B023
            text = _LABELLED.sub(self._mask_labelled, text)
        return text

    def json(self, value: Any, label: str = "") -> Any:
        if isinstance(value, dict):
            return {self.text(key): self.json(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [self.json(item, label) for item in value]
        if not isinstance(value, str):
            return value
        if self._enabled and _IS_LABEL.search(label) and _looks_secret(value, label, marked=True):
            return self._note("secret")
        return self.text(value)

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
        label = self._enabled and _ASKS_FOR_ONE.search(question[-200:])
        masked = self.text(response)
        bare = masked.strip()
        return self._note("secret") if label and " " not in bare and _looks_secret(bare, label[0]) else masked

    def _mask_labelled(self, match: re.Match[str]) -> str:
        group = "quoted" if match["quote"] else "secret"
        label = match.string[match.start() : match.start("link")]
        in_a_file = match["link"] == "=" and label.isupper()
        if _looks_secret(match[group], label, marked=bool(match["quote"]) or in_a_file):
            return self._mask(match, "secret", group)
        return match[0]

    def _mask(self, match: re.Match[str], name: str, group: str = "secret") -> str:
        start, end = match.span(group)
        return match.string[match.start() : start] + self._note(name) + match.string[end : match.end()]

    def _note(self, name: str) -> str:
        self._found[name] = None
        return f"{MASK_START}{name}]"


def _looks_secret(value: str, label: str, *, marked: bool = False) -> bool:
    """`marked` values, such as quoted ones, are taken for passwords even if they are plain words."""
    if len(value) < 4 or _REFERENCE.match(value):
        return False
    if re.search(r"(?i)pass|pwd", label):
        return marked or bool(re.search(r"[\d!@#$%^&*]", value))
    return (
        len(value) >= 12
        and " " not in value
        and bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value))
    )
