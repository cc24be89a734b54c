"""Find credentials by their place in a URL, a command, a header or a call."""

from collections.abc import Iterator

from wellkept.language.credentials.patterns import JUDGED_LENGTH, Finding, compiled, positions
from wellkept.language.credentials.values import Setting, is_password, is_token

_OPEN_QUOTE = r"""\\? ["'`]"""
_QUOTED = r"""\\? ["'] (?P<literal> [^"'\\\n]{1,200}+ ) \\? ["']"""
# One word of a command line, with or without quotes.
_WORD = rf"""(?: {_OPEN_QUOTE} )? (?P<literal>
    (?<=') [^'\\\n]++ | (?<=") [^"\\\n]++ | [^\s"'`\\;|<>-] [^\s"'`\\;|]*+ )"""
# Other arguments of the same command: a pipe or a separator would begin another program's.
_ARGUMENTS = r"""(?= [ ] ) (?: [^\n|;&] | (?<=\\) \n | (?<=\w) [&;] (?=\w) ){0,300}? [ ]"""
_USER = rf"(?! \d+:\d ) (?: {_OPEN_QUOTE} )? [\w.@$\\{{}}/-]{{0,99}}+"
_NOT_AN_OPTION = r"(?! rint | rune | reserve | (?: erm | ath | assword | ort | ublish ) \b )"
_ENDS = r"(?= [.,;!] | [ ](?: for | of | to ) \b | \n | $ )"
_NOT_A_PORT = r"""(?! ["']? [\d.]+ : \d | \d{1,5} (?!\S) )"""

# Each place has the words that open it, in lower case, and a pattern for what follows them.
# The name of the group says what the value must look like: see `_is_secret`.
_AFTER_A_WORD = (
    (
        "curl http https xh",
        rf"{_ARGUMENTS} (?: -u[ ]? | --(?:proxy-)?user[ =] | --auth[ =] ) {_USER} : {_WORD}",
    ),
    ("curl", rf"{_ARGUMENTS} (?: -u | --user ) [ ] (?: {_OPEN_QUOTE} )? (?P<token> [\w-]{{16,200}}+ ) :"),
    (
        "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh mariadb mariadb-dump 7z 7za unrar",
        rf"{_ARGUMENTS} -p {_NOT_AN_OPTION} {_NOT_A_PORT} {_WORD}",
    ),
    ("vault cargo", r"[ ]login[ ] (?P<token> [\w.-]{16,}+ )"),
    ("ssh-keygen", rf"{_ARGUMENTS} (?-i:-N) [ ] {_WORD}"),
    ("ssh-keygen", rf"{_ARGUMENTS} (?-i:-P) [ ] {_WORD}"),
    ("mc", rf"[ ]alias[ ]set (?: [ ] \S{{1,200}}+ ){{3}} [ ] {_WORD}"),
    (
        "jwt",
        r"""\. (?: sign | verify | encode | decode ) \( (?: \{ [^{}\n]{0,200}+ \} | [\w.]{1,60}+ ) , [ ]?
        \\? ["'] (?P<password> [^"'\\\s]{1,200}+ ) \\? ["']""",
    ),
    (
        "variable",  # Terraform's.
        r"""[ ] " \w{0,60} (?: password | secret | token | api_key ) " [ ] \{ [^{}]{0,300}?
        \b default [ ]+ = [ ] " (?P<password> [^"\s]{1,4000}+ ) ["]""",
    ),
    ("sshpass", rf"[ ]+ -p [ ]? {_WORD}"),
    (
        "docker podman az oc cf helm skopeo buildah nerdctl",
        rf"[ ] (?: registry[ ] | acr[ ] )? login {_ARGUMENTS} -p [ =] {_WORD}",
    ),
    (
        "mongo mongosh mongodump mongorestore cqlsh cypher-shell twine",
        rf"{_ARGUMENTS} -p [ ] {_NOT_A_PORT} {_WORD}",
    ),
    ("redis-cli valkey-cli", rf"{_ARGUMENTS} -a [ ] {_WORD}"),
    ("sqlcmd bcp zip unzip ipmitool mosquitto_pub mosquitto_sub", rf"{_ARGUMENTS} (?-i:-P) [ ] {_WORD}"),
    ("ldapsearch ldapadd ldapmodify ldapwhoami", rf"{_ARGUMENTS} -w [ ] {_WORD}"),
    ("smbclient", rf"{_ARGUMENTS} -U [ ]? {_USER} % {_WORD}"),
    ("sqlplus", r"[ ] \w{1,40} / (?P<literal> [^\s@]{1,99}+ )"),
    ("htpasswd", rf"[ ] -[a-zA-Z]{{0,4}}b[a-zA-Z]{{0,4}} (?: [ ] [^\s|>;&]{{1,99}}+ ){{1,3}} [ ] {_WORD}"),
    ("openssl", rf"{_ARGUMENTS} (?: -k[ ] | ['\"]? pass: ) {_WORD}"),
    ("convertto-securestring", rf"[ ] (?: -(?: String | AsPlainText | Force ) [ ] ){{0,3}} {_QUOTED}"),
    (
        "echo printf",
        rf"""[ ] (?: -n[ ] )? {_WORD} ["']? [ ]? \| [ ]?
        (?: sudo[ ]-S | [^\n|]{{0,200}}? --(?: password-stdin | with-token ) )""",
    ),
    ("echo", rf"""[ ] ["']? \w{{1,40}} : {_WORD} ["']? [ ]? \| [ ]? (?: sudo[ ] )? chpasswd"""),
    ("identified", rf"(?: [ ]WITH[ ]\w{{1,40}} )? [ ]BY[ ] (?! PASSWORD | RANDOM | VALUES ) {_WORD}"),
    (
        "create alter grant",
        rf"[ ] [^\n;]{{1,120}}? [ ]identified (?: [ ]with[ ]\w{{1,40}} )? [ ]by[ ] {_WORD}",
    ),
    (
        "bearer",
        r"""(?: [ ] | [ ]? \\?["'] [ ]? \+ [ ]? \\?["'] | \\?["'], [ ]? \\?["'] )
        (?P<token> [\w.~+/=|:-]{11,} [\w=+/-] )""",
    ),
    (
        "authorization",
        r"""[\]"'\\]{0,3} (?: [ ]? (?: [:=,] | => ) | [ ] ) [ ]{0,3} (?: \\?["'`] )?
        (?: [A-Za-z-]{3,20} [ ] )? (?P<token> [\w.~+/=:-]{11,4000} [\w=+/-] )""",
    ),
    (
        "login authenticate auth basic_auth basicauth httpbasicauth httpdigestauth setbasicauth plainauth"
        " networkcredential usernamepasswordcredentials plaincredentials getconnection mysqli_connect pdo",
        r"""(?: [ ]?=[ ]? )? \( (?: [^(),\n]{1,120}+ , ){1,2}? [ ]? (?: Some\( )? \\? ["']
        (?P<password> [^"'\\\s]{1,200}+ ) \\? ["'] (?= \) | , [ ]? [^\s"'] | ,[ ]"\w+\.\w )""",
    ),
)
_FOLLOWING: dict[str, list[str]] = {}
for _words, _pattern in _AFTER_A_WORD:
    for _word in _words.split():
        _FOLLOWING.setdefault(_word, []).append(_pattern)

_AFTER_A_SIGN = (
    # The last `@` ends the password. Digits before `?` or `#` are a port.
    ("://", r"""[^\s:/"'?#]{0,100}+ : (?! \d+[?#,] ) (?P<literal> [^\s/"'\\]+ ) @ [\w\[$%{</]"""),
    # A slash in it would begin the path of a web address.
    (
        "://",
        r"""(?<!http://) (?<!https://) [\w.-]{1,100}+ : (?! \d+/ ) (?P<password> [\w+/=]{8,200}+ ) @ \w""",
    ),
    ("://", r"(?<!ssh://) (?P<token> [\w-]{20,200}+ ) (?: :x-oauth-basic | : )? @ (?! [\w.-]{0,80} sentry )"),
)
# Places that are known by what comes after the secret: the mark to look for, and the whole pattern.
_BEFORE_A_MARK = (
    ("@tcp(", r"(?<![\w-]) [\w-]{1,40}+ : (?P<literal> [^\s:\"']{1,99} ) @tcp\("),
    (":5432:", r"(?m) ^ [\w.*-]{1,200}+ :5432: [\w*-]++ : [\w*-]++ : (?P<literal> \S++ ) $"),
    (
        " as the pass",
        r"""[ ] ["'`]? (?P<password> [^\s"'`]{6,99}+ ) ["'`]? [ ]as[ ]the[ ]pass(?:word|phrase)""",
    ),
    *(
        (
            f" is {whose} ",
            rf"""(?<![^\s"'`]) {value} ["'`]? [ ]is[ ]{whose}[ ] (?: \w+[ ] )? {label} {_ENDS}""",
        )
        for whose in ("the", "my", "our")
        for value, label in (
            (r"""(?P<password> [^\s"'`]{6,99}+ )""", "pass(?:word|phrase)"),
            (r"""(?P<token> [^\s"'`]{16,200}+ )""", "(?: token | secret | (?i:api)[ ]key )"),
        )
    ),
)
# Any cookie may be the one that signs its bearer in, whatever its name.
_COOKIES = r"""(?i) (?: cookie [\]"'\\]{0,3} [ ]? [:=,]? | [ ]-b ) [ ]{0,3} \\?["']?
    ( (?: [\w.-]{1,99}+ (?: = [^\s;"'\\]*+ )? ;[ ]? ){0,99} [\w.-]{1,99}+ = [^\s;"'\\]++ )"""


def find_by_place(text: str, lowered: str) -> Iterator[Finding]:
    attempts = [
        (pattern, start + len(word))
        for word, patterns in _FOLLOWING.items()
        if word in lowered
        for start in positions(lowered, word)
        if _is_whole_word(lowered, start, start + len(word))
        for pattern in patterns
    ]
    if "@" in text:
        attempts += [
            (pattern, start + len(sign)) for sign, pattern in _AFTER_A_SIGN for start in positions(text, sign)
        ]
    matches = [compiled(pattern).match(text, start) for pattern, start in attempts]
    for mark, pattern in _BEFORE_A_MARK:
        if mark in text:
            matches += compiled(pattern).finditer(text)
    if "cookie" in lowered or ("curl" in lowered and " -b" in text):
        for cookies in compiled(_COOKIES).finditer(text):
            matches += compiled(r"= (?P<token> [^\s;]{16,}+ )").finditer(text, *cookies.span(1))
    for match in matches:
        if match and (group := match.lastgroup) and _is_secret(match[group][:JUDGED_LENGTH], group):
            yield *match.span(group), "token" if group == "token" else "password"


def _is_whole_word(text: str, start: int, end: int) -> bool:
    if text[end : end + 1].isalnum() or text.startswith("://", end):
        return False
    before = text[max(0, start - 4) : start]
    if before.endswith("/"):  # As in /var/lib/mysql, which is a folder and no program.
        return before.endswith(("bin/", "./", "//"))
    return not before[-1:].isalnum() or before.endswith("\\n")


def _is_secret(value: str, group: str) -> bool:
    if group == "token":
        return is_token(value, Setting.LOOSE)
    return is_password(value, Setting.LITERAL if group == "literal" else Setting.LOOSE)
