"""Find credentials that announce themselves by their format."""

import re
from collections.abc import Iterator

from wellkept.language.credentials.patterns import JUDGED_LENGTH, Finding, compiled
from wellkept.language.credentials.values import has_digit, looks_random

# The name to report, the prefixes that the vendor uses, and what follows them.
_TOKENS = (
    ("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"[A-Za-z\d]{30,}"),
    ("GitHub token", "github_pat_", r"\w{40,}"),
    ("GitLab token", "glpat- gldt- glrt- glptt- glcbt- gloas-", r"[\w-]{20,} (?: \.\w{2}\.\w{9} )?"),
    ("Wellkept token", "wk_", r"[\da-f]{64}"),
    ("AWS key", "AKIA ASIA", r"[A-Z\d]{16} \b"),
    ("Google key", "AIza", r"[\w-]{35,}"),
    ("Google key", "GOCSPX- ya29. 1//0", r"[\w-] [\w.-]{22,} [\w-]"),
    ("Slack token", "xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-", r"[\w-]{10,}"),
    ("Slack token", "hooks.slack.com/", r"(?: services | workflows | triggers ) / [\w/]{20,}"),
    ("webhook", "discord.com/api/webhooks/ discordapp.com/api/webhooks/", r"\d+ / [\w-]{40,}"),
    ("JSON web token", "eyJ", r"[\w-]{8,}+ \. [\w-]{8,}+ \. [\w-]{8,}"),
    ("private key", "AGE-SECRET-KEY-1", r"[A-Z\d]{50,}"),
    # A private key in PEM form, encoded once more, as in a kubeconfig.
    ("private key", "LS0tLS1CRUdJTiB", r"(?: SU0EgUFJJVkFU | QUklWQVRF | FQyBQUklWQVRF ) [\w+/=]{40,}"),
    ("API key", "sk-", r"[\w-]{20,}"),
    ("API key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"\w{16,}"),
    (
        "API key",
        "hf_ npm_ gsk_ r8_ xai- pplx- ntn_ secret_ lin_api_ sk_ dapi",
        r"[A-Za-z\d]{30,} (?:-\d)? \b",
    ),
    ("API key", "shpat_ shpss_ shpca_ shppa_ sbp_ pul- rubygems_ dop_v1_ doo_v1_", r"[\da-f]{32,}"),
    ("API key", "glsa_ lsv2_ pcsk_ nfp_ pscale_tkn_ pscale_pw_ figd_ sb_secret_ dckr_pat_", r"[\w-]{24,}"),
    ("API key", "hvs. hvb. tskey- tvly- nvapi- xkeysib- PMAK- NRAK- sq0atp- sq0csp-", r"[\w-]{22,}"),
    ("API key", "pypi- ATATT3 glc_ sntrys_ sntryu_", r"[\w+/=-]{50,}"),
    ("API key", "dp.pt. dp.st.", r"(?: [a-z_-]{1,35} \. )? [A-Za-z\d]{40,}"),
    ("API key", "SG.", r"[\w-]{20,}+ \. [\w-]{20,}"),
    ("API key", "key-", r"[\da-f]{32} (?![\w.-])"),
)
_BY_PREFIX = [(prefix, name, body) for name, prefixes, body in _TOKENS for prefix in prefixes.split()]

# Formats that have their mark in the middle: the name, the mark and the whole pattern.
_MARKED_INSIDE = (
    ("Telegram token", ":AA", r"(?<!\d) \d{8,10} :AA [\w-]{32,34} (?![\w-])"),
    ("API key", ".atlasv1.", r"\b [A-Za-z\d]{14} \.atlasv1\. [\w=-]{60,}"),
    ("API key", "8Q~", r"(?<![\w~.-]) [\w~.]{3} 8Q~ [\w~.-]{31,34}"),
)

# Lines may be broken for real, by an escape, or by the quotes and signs that join strings in code.
_LINE_BREAK = r"""(?: \s | \\+[rn] | ["'] \s*+ [+,]? \s*+ b?["'] )*+"""
_PRIVATE_KEY = rf"""
    -----BEGIN [A-Z\d ]{{0,30}} PRIVATE[ ]KEY [A-Z ]{{0,10}} -----
    (?: {_LINE_BREAK} (?: Proc-Type | DEK-Info | Version | Comment ) :[ ] [^\n\\]{{0,100}}+ ){{0,4}}+
    (?: {_LINE_BREAK}
        (?: [A-Za-z\d+/=]{{16,}}+ | [A-Za-z\d+/=]++ (?= {_LINE_BREAK} (?: = | -----END ) ) )
    )++
    (?: {_LINE_BREAK} -----END [A-Z\d ]{{0,50}} ----- )?
"""


def find_by_format(text: str) -> Iterator[Finding]:
    if "PRIVATE KEY" in text:
        for key in compiled(_PRIVATE_KEY).finditer(text):
            yield *key.span(), "private key"
    for prefix, name, body in _BY_PREFIX:
        if prefix in text:
            for token in compiled(_token_pattern(prefix, body)).finditer(text):
                if _is_issued(token["body"]):
                    yield *token.span(), name
    for name, mark, pattern in _MARKED_INSIDE:
        if mark in text:
            for token in compiled(pattern).finditer(text):
                yield *token.span(), name


def _token_pattern(prefix: str, body: str) -> str:
    # The prefix comes before the look-behinds, because `re` searches far faster for a literal start.
    start = re.escape(prefix)
    return rf"{start} (?: (?<![\w-]{start}) | (?<=\\[nrt]{start}) | (?<=:-{start}) ) (?P<body>{body})"


def _is_issued(body: str) -> bool:
    """Names of branches and variables share some prefixes, and documentation fills a format with x."""
    sample = body[:JUDGED_LENGTH]
    if "xxxxxx" in sample.lower():
        return False
    if compiled(r"[A-Z]{16} $ | \d{9} | \d+-\d+-\w+ $ | (?: ant | proj ) - .* \d").match(sample):
        return True
    has_long_run = compiled(r"[A-Za-z\d]{16}").search(sample)
    if has_long_run and has_digit(sample):
        return True
    return looks_random(sample) and bool(has_long_run or not sample.islower())
