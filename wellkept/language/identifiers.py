"""What must match to the letter: addresses, paths, flags, versions, error codes and names in code."""

import hashlib
import re

_TOKEN = re.compile(r"[\w@#$~./:\\+-]{2,200}")
_IDENTIFIER = re.compile(
    r"""--?[A-Za-z][\w-]*                      # a flag
    | .*[^\W_][./:\\_@]+[^\W_].*              # 10.0.1.20, src/tax.py, DATABASE_URL
    | [~.]?/\w.* | \.[A-Za-z][\w-]+ | \#[\w-]+  # /etc, .env, #on-call
    | (?=.*\d)(?=.*[A-Za-z])(?!\d+[a-z]{1,3}$)[\w-]{3,}  # ORA-00942 and E501, but not 3rd or 10am
    | [\d-]{4,}                                # 8443
    """,
    re.VERBOSE,
)
_NOT_ONE = re.compile(r"(?:[A-Za-z]\.)+[A-Za-z]|(?:19|20)\d\d(?:-\d\d){0,2}|-+|[A-Za-z]+\.{2,}[A-Za-z]+")
# These are function words too, which the index leaves out.
_NAME = re.compile(r"\b(?:May|Will)\b(?! (?:I|you|he|she|it|we|they|the|this|that|there)\b)")
_MOST = 50


def exact_names(text: str) -> list[str]:
    """Each once, in the text's order. Only a flag keeps its letter case: -d is not -D."""
    tokens = (token.rstrip(".:/\\-") for token in _TOKEN.findall(text) if not token.isalpha())
    found = [token for token in tokens if _IDENTIFIER.fullmatch(token) and not _NOT_ONE.fullmatch(token)]
    names = [token if token.startswith("-") else token.casefold().removeprefix("./") for token in found]
    return list(dict.fromkeys(names + _NAME.findall(text)))[:_MOST]


def exact_terms(text: str) -> list[str]:
    """For the keyword index, whose terms hold only letters and digits."""
    return [f"x{hashlib.blake2b(name.encode(), digest_size=6).hexdigest()}" for name in exact_names(text)]


def share_named(wanted: list[str], text: str) -> float:
    """How many of these the text holds, from 0 to 1. A path counts wherever it is the end of a longer one."""
    held = exact_names(text)
    found = [name for name in wanted if any(_is_or_holds(one, name) for one in held)]
    return len(found) / len(wanted)


def _is_or_holds(longer: str, name: str) -> bool:
    """As src/tax.py:12 holds tax.py, and 10.0.1.20:8443 both an address and a port."""
    return name in longer and bool(re.search(rf"(?:^|[/\\:]){re.escape(name)}(?:$|:)", longer))
