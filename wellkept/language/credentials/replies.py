"""Find credentials whose label is in the message before them."""

from collections.abc import Iterator

from wellkept.language.credentials.labels import STEMS, Label, holds_secret, label_of
from wellkept.language.credentials.patterns import JUDGED_LENGTH, compiled
from wellkept.language.credentials.values import Setting, looks_random

_ENDING, _LONGEST_REPLY = 400, 40  # Characters of the earlier message, and words of the reply.
# The name ends its phrase: "the password for staging", but not "the password policy".
_NAME = r"""(?ix) (?<![\w-]) (?= (?P<name> (?: [\w-]{1,60}+ [ ] )? [\w-]{1,60}+ ) [`*"']{0,3}+
    (?: [ ] (?: for | of | to | on | in | at | from | do | does | did | should | is | again | so | and | or
              | here | please | you | that | if | before | first ) \b
      | [ ]? [,(—] | \W* $ ) )"""
_ASKS_WHAT = r"(?i) (?: ^ \W* | [,:—] [ ] ) what (?: ['’]s | [ ]is | [ ]was ) [ ]"
_ASKS_FOR = r"""(?ix) (?! \W* (?: how | why | where | when ) \b )
    .* (?: [?:] \W* $ | \b (?: need | provide | paste | give | send | share | enter | tell ) \b )"""
_HANDED_OVER = r"(?i) (?: \b (?: is | it['’]?s | use | try ) | [:,] ) \s+ [`'\"]? \Z"
_WORD = r"""[^\s`"']++"""


def find_in_reply(earlier: str, reply: str) -> set[str]:
    """The secrets themselves."""
    ending = earlier[-_ENDING:]
    if not any(stem in ending.lower() for stem in STEMS):
        return set()
    reply = compiled(r"``` \w* \n").sub("", reply)
    if len(reply.split(maxsplit=_LONGEST_REPLY)) > _LONGEST_REPLY:
        return set()
    return {
        secret
        for sentence in compiled(r"(?<=[.?!]) \s+ | \n+").split(ending)
        for asked in compiled(_NAME).finditer(sentence)
        if (label := label_of(asked["name"]))
        for secret in _secrets(sentence, asked["name"], label, reply)
    }


def _secrets(sentence: str, name: str, label: Label, reply: str) -> Iterator[str]:
    direct = compiled(_ASKS_WHAT).search(sentence)
    bare = reply.strip().removeprefix("It is ").removeprefix("It's ").rstrip(".").strip("`'\"\n")
    if len(bare.split()) == 1:
        # "Vault" answers where the password is, but any word may answer what it is.
        if holds_secret(name, label, bare[:JUDGED_LENGTH], Setting.LITERAL if direct else Setting.LOOSE):
            yield bare
    elif direct or compiled(_ASKS_FOR).match(sentence):
        for word in compiled(_WORD).finditer(reply):
            value = word[0].rstrip(".,;")
            stands_out = len(value) >= 10 and looks_random(value)
            if (stands_out or compiled(_HANDED_OVER).search(reply[: word.start()][-20:])) and holds_secret(
                name, label, value[:JUDGED_LENGTH], Setting.LOOSE
            ):
                yield value
