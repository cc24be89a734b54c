"""Tell a secret from what code and documentation put in its place."""

from enum import Enum
from itertools import pairwise

from wellkept.language.credentials.patterns import MASK_START, compiled, word_set, words_in


class Setting(Enum):
    """How much the text around a value says about it."""

    LITERAL = "data for certain, so even a plain word is a password"
    CODE = "assigned without quotes, so it may be a variable or an expression"
    LOOSE = "merely next to a label, so it has to look like a secret itself"


# The letters that commonly follow each letter in English words and in the names programmers choose.
_FOLLOWERS = (
    "a:bcdgiklmnprstuvwxy b:aceijlorsuy c:acehiklmorstu d:adeilnorstu e:abcdefgiklmnopqrstvwxy "
    "f:aefilorstu g:aehilnorsu h:aeiort i:abcdefglmnoprstvxz j:u k:eis l:acdeilopstuy m:abdeimopsu "
    "n:acdefgiklnopstuv o:abcdfgiklmnoprstuvw p:adefiloprstuy q:u r:acdefgiklmnoprstuvy "
    "s:acdefghiklmoprstuy t:abcdefhilmnoprstuwy u:abcdefgilmnoprst v:aeio w:aehinors x:ceipt y:einpst z:e "
)
_COMMON_PAIRS = frozenset(entry[0] + letter for entry in _FOLLOWERS.split() for letter in entry[2:])

_CREDENTIAL_WORDS = word_set(
    "password passwords passwd passphrase pass pwd pw secret secrets token key apikey credential credentials"
)
_PLACEHOLDER_WORDS = word_set("your placeholder redacted example dummy fake insert replace here masked todo")
_NOT_PASSWORDS = word_set(
    """string str text bytes bytearray varchar char boolean bool number integer int uint float object unknown
    true false none null nil undefined empty blank unset never always auto default optional required hidden
    enabled disabled prompt input value val arg args param data name field type error failed passed invalid
    enable disable generate auto-generate
    missing incorrect wrong expired changed changeme changeit unchanged encrypted hashed omitted removed
    test foo bar foobar mypassword mypass mysecret yourpassword newpassword oldpassword userpassword
    username user file stdin env keyring include omit await yield lambda function return self this
    passwort kennwort wachtwoord senha contrasena contrasenya heslo geslo parola parool salasana passord
    adgangskode lozinka"""
)
_TECHNICAL_TERM = r"""(?ix)
    (?: utf | base | sha | md | aes | rsa | latin | iso | cp | pbkdf | argon | pkcs | rfc | x | oauth | ipv
      | tls | ssl | wpa | win | python | v | u?int | scram-sha | ntlm | krb | ed | secp )
    v? -? \d{1,5} (?: [-_.] [a-z\d]{1,9} ){0,3} (?: id | [a-z]\d? )? (?-i: [A-Z][a-z]{2,} ){0,3} $
  | \d+ (?: [-.] \d+ )* \+? -? (?: bits? | bytes? | char\w* | digits? | days? | fa | password ) \b
  | 0x [\da-f]{1,8} $
"""
_SENTENCE_WORDS = word_set(
    """a an the is are was be not no to of for in on or and with if this that must should can cannot will
    please enter required invalid from by as at de del la le du des el die der das nicht ist"""
)
_PLACEHOLDER = r"""
    \$ (?: [{(] | [A-Za-z_]+ \d? (?: $ | [-:.\[/$,)}] ) | [A-Z_][A-Z\d_]* $ | \d (?: $ | :: ) )
  | .{0,40}? (?: \$\{ | \{\{ | \#\{ | <[A-Za-z_ -]{3,}> | \{[a-z_.]*\} | %\(\w+\)s
               | \.\.\. | … | \*\*\* | xxxx | XXXX )
  | (?: < .* > | \{ .* \} | \[ .* \] | \( .* \) | % .* % | @ \w+ @ | __ \w+ __ ) $
  | [<\[{(@:] [A-Za-z_-]+ $ | %[-\d.]*[a-z] (?![A-Za-z\d])
"""
_LOCATION = r"""
    (?: ~ | \.\.? ) [/\\] | / (?: [a-z_.-]{2,} \d* | Users ) (?: / | $ ) | [A-Z]: [\\/] | [a-z][a-z+]* ://
  | (?: env | file | vault | op | urn | arn ) : | os\.environ
  | ENC[(\[] | \$ (?: \d[a-z]? | argon2\w* | y ) \$ | pbkdf2_
  | [\w./-]+ \. (?: txt | json | ya?ml | pem | key | py | [jt]sx? | go | rs | md | html | env | conf ) \b
"""
_NOT_A_PASSWORD_IN_PROSE = r"""
    [A-Za-z]+ (?: -[a-z]+ )+ -\d $                  # a numbered name
  | [\w.-]+ @ [\w-]+ \. [a-z.]+ $                   # an address
  | \( \d+ -                                        # a remark, such as "(64-byte seed)"
  | -- | [?]? [a-z_]{2,} = [^=]                     # the next flag or setting
  | (?: password | [a-z]+Key ) \d \*? $             # the name of a field
"""
_MIXED_CHARACTERS = r"""
    (?=.*[a-z]) (?=.*[A-Z]) (?=.*[\d@\#%^~]) (?=.*[^\w.-])
    (?! \$[{(] | \$\d[a-z]?\$ | .* (?: [a-z]{5} | [A-Z_]{7} | \.\.\. ) ) [^\s/]{10,} $
"""
_NAME_WITH_A_NUMBER = r"""
    (?=[a-z]) \D* (?i: pass | pw | secret | token | key ) \D* (?: \d | 64 ) $ | \w+ [a-z] (?: Key | Token ) $
"""
_EXPRESSION = r"""
    [!&*@$(\[{+-]{0,3} (?P<name> [A-Za-z_][\w$]* (?: (?: [?!]?\. | :: | -> ) [A-Za-z_$][\w$]* )* )
    (?P<tail> $ | [(\[<,;)\]}] | \|\| | && | \?\? | !\( )
"""


def looks_random(value: str) -> bool:
    """Whether neighbouring characters follow each other as they seldom do in words, names and numbers."""
    sample = value[:64]
    if compiled(r"(?=.*[a-fA-F]) (?=.*\d) [\da-fA-F-]{16,} $").match(sample):
        return True
    if not has_digit(sample) and not _CREDENTIAL_WORDS.isdisjoint(w for w in words_in(sample) if len(w) > 2):
        return False
    odd = _odd_pairs(sample)
    return sum(odd) >= max(4, 0.36 * len(odd))


def _is_generated(value: str) -> bool:
    """Password managers mix in brackets and other signs, by which their work could pass for code."""
    return bool(compiled(_MIXED_CHARACTERS).match(value)) and sum(_odd_pairs(value)) >= 3


def _odd_pairs(value: str) -> list[bool]:
    return [_is_odd_pair(a, b) for a, b in pairwise(value) if (a + b).isalnum() and (a + b).isascii()]


def _is_odd_pair(first: str, second: str) -> bool:
    if first.isdigit() or second.isdigit():
        return first.isdigit() != second.isdigit()
    return (first.islower() and second.isupper()) or (first + second).lower() not in _COMMON_PAIRS


def is_placeholder(value: str) -> bool:
    if MASK_START.strip() in value or compiled(_PLACEHOLDER).match(value):
        return True
    return not _PLACEHOLDER_WORDS.isdisjoint(words_in(value)) and not looks_random(value)


def is_token(value: str, setting: Setting, shortest: int = 10) -> bool:
    """Whether a value could have been issued by a machine."""
    if len(value) < shortest or not compiled(r"[\w.~+/=:|%!@#$^&*-]+ $").match(value):
        return False
    if stands_for_something(value, setting):
        return False
    # A prefix in words, as in `acme_production_<random>`, must not outweigh the rest.
    longest = max(compiled("[_.:|-]").split(value), key=len)
    if looks_random(value) or (len(longest) >= 12 and looks_random(longest)):
        return len(value) >= 16 or setting is Setting.LITERAL or has_digit(value)
    digits = sum(map(str.isdigit, longest))
    return len(longest) >= 12 and (1 if setting is Setting.LITERAL else 5) <= digits < len(longest)


def is_password(value: str, setting: Setting) -> bool:
    """Whether a value could have been chosen by a person, or issued by a machine."""
    if _is_generated(value) and not compiled(_TECHNICAL_TERM).match(value):
        return True
    if len(value) < 4 or stands_for_something(value, setting):
        return False
    if " " in value:
        return setting is Setting.LITERAL and _is_passphrase(value)
    if value.isdigit():
        return len(set(value)) > 1 and (setting is Setting.LITERAL or len(value) >= 6)
    if not compiled("[A-Za-z]").search(value):
        return False
    # A long word of another language looks random too.
    if len(value) >= 10 and not (value.isalpha() and value[1:].islower()) and looks_random(value):
        return True
    if setting is Setting.LITERAL:
        return has_digit(value) or _is_chosen_word(value)
    if compiled(_NOT_A_PASSWORD_IN_PROSE).match(value):
        return False
    # A sentence may end in an exclamation mark, but a capitalised name in an assignment does not.
    sign = compiled(r"\w [!@#$%^&*]+ \w").search(value) or (
        setting is Setting.CODE and compiled(r"[A-Z][A-Za-z]+ ! $").match(value)
    )
    return len(value) >= 6 and (has_digit(value) or bool(sign))


def has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def _is_chosen_word(value: str) -> bool:
    """Without a digit, a value is often a caption, a translation or the name of a field."""
    if not value.isascii() or value.endswith((":", "?", ".")) or value.startswith("-") or "\\" in value:
        return False
    words = words_in(value)
    if compiled("[!@#$%^&*]").search(value) or words[0] in ("my", "super", "very", "strong", "secure"):
        return True
    names_a_field = "password" in words or words[-1] in _CREDENTIAL_WORDS - {"pw"}
    return not names_a_field and not _NOT_PASSWORDS.issuperset(words)


def _is_passphrase(value: str) -> bool:
    words = value.lower().split()
    if not compiled(r"[a-z\d]+ (?: [ ] [a-z\d]+ ){2,} !? $ | [\w ]* [a-z]\d [\w !]* $").match(value):
        return False
    return _SENTENCE_WORDS.isdisjoint(words) and _CREDENTIAL_WORDS.isdisjoint(words)


def stands_for_something(value: str, setting: Setting) -> bool:
    if value.lower().removesuffix("1").removesuffix("2") in _NOT_PASSWORDS or is_placeholder(value):
        return True
    if compiled(_LOCATION).match(value) or compiled(_TECHNICAL_TERM).match(value):
        return True
    if compiled(r"[A-Z][A-Z\d]* (?: _[A-Z\d]+ )+ $").match(value) and not looks_random(value):
        return True
    return setting is not Setting.LITERAL and _is_code(value, setting)


def _is_code(value: str, setting: Setting) -> bool:
    expression = compiled(_EXPRESSION).match(value)
    if not expression:
        return False
    name = expression["name"]
    if expression["tail"]:
        return True
    if setting is Setting.CODE and compiled(_NAME_WITH_A_NUMBER).match(name):
        return True
    if looks_random(name) and ("." not in name or len(name) >= 24):
        return False
    if compiled(r"[A-Z][a-z] [A-Za-z]* _? \d{2,} $ | _\d{3,} $").search(name) and "64" not in name:
        return False  # A word with a number behind it is how people make passwords.
    return bool(compiled("[_.:>]").search(name))
