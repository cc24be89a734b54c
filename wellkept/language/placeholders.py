"""Taking what belongs to one case out of a text: ids, addresses, dates and amounts."""

import re

from wellkept.language.english import MONTHS

_MONTH = "(?:" + "|".join(month.capitalize() for month in MONTHS) + ")"
_CASE_SPECIFIC = re.compile(
    rf"""(?P<email>(?<![\w.+-])[\w.+-]{{1,64}}@[\w-]{{1,64}}\.[\w.-]{{0,64}}\w)
    |(?P<url>\bhttps?://[^\s"')]{{1,2000}})
    |(?P<date>\b\d{{4}}-\d\d-\d\d(?:[T\ ][\d:.]{{5,15}}Z?)?|\b\d\d?/\d\d?/\d{{2,4}}\b
        |\b{_MONTH}\ \d\d?(?:st|nd|rd|th)?\b(?:,?\ \d{{4}})?|\b\d\d?(?:st|nd|rd|th)?\ (?:of\ )?{_MONTH}\b)
    |(?P<amount>[$€£]\d[\d,]{{0,20}}(?:\.\d+)?)
    |(?P<id>\b[0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}\b|\b\d{{1,3}}(?:\.\d{{1,3}}){{3}}\b
        |(?<![\w.-])\#?(?:\d{{5,}}|\d{{3}}-\d[\d-]{{3,}}|[A-Za-z][A-Za-z_-]{{0,60}}\d{{3,}}\w*
        |(?=[A-Z]{{0,20}}\d)(?=\d{{0,20}}[A-Z])[A-Z\d]{{5,}}|(?=[a-f]{{0,20}}\d)[0-9a-f]{{7,}})\b)""",
    re.VERBOSE,
)
# Names of standards and error codes look like ids, but say what the case is about.
_TECHNICAL = re.compile(
    r"(?i)(?:sha|aes|rsa|iso|rfc|utf|http|int|uint|float|base|err|ora|ts|cs|e|x|h|arm)-?\d{2,5}"
)


def generalise(text: str) -> str:
    """The text with a placeholder such as <id> or <date> for each of them."""
    return _CASE_SPECIFIC.sub(lambda m: m[0] if _TECHNICAL.fullmatch(m[0]) else f"<{m.lastgroup}>", text)


def gist(text: str) -> str:
    """The text without its ids, dates, amounts or quoted values, which would only blur its vector."""
    return re.sub(
        r"""<(?:email|url|date|amount|id)>|(?<!\w)['"][^'"\n]{2,40}['"](?!\w)""", "", generalise(text)
    )


def identifiers(text: str) -> list[str]:
    """The ids and addresses, which tell one case from another."""
    found = _CASE_SPECIFIC.finditer(text)
    return [m[0] for m in found if m.lastgroup in ("id", "email", "url") and not _TECHNICAL.fullmatch(m[0])]
