"""Tell from a name, such as `dbPassword` or `next_page_token`, what sort of value it holds."""

from enum import Enum
from functools import lru_cache

from wellkept.language.credentials.patterns import compiled, word_set, words_in
from wellkept.language.credentials.values import Setting, is_password, is_token


class Label(Enum):
    PASSWORD = "holds a password, which may be any word"
    MAYBE_PASSWORD = "may be a caption or a switch, as `forgotPassword` is"
    SECRET = "holds a token, or now and then a password"
    TOKEN = "holds something that a machine issued"
    MAYBE_TOKEN = "holds a token only if the value is long and random, as with `maps_key`"


OTHER_LANGUAGES = word_set(
    "kennwort wachtwoord senha contraseña hasło lösenord пароль 密码 密碼 パスワード 비밀번호"
)
# Every label holds one of these, so a text without them needs no closer look.
STEMS = (
    *OTHER_LANGUAGES,
    "pass",
    "pw",
    "psk",
    "secret",
    "token",
    "key",
    "auth",
    "cred",
    "sig",
    "sess",
    "cookie",
    "_pat",
)

_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "passcode", "passwort")
_PASSWORD_WORDS = word_set(
    "psk requirepass masterauth storepass keypass sshpass rootpw bindpw dbpass dbpwd userpass"
)
_SHORT_FOR_PASSWORD = word_set("pass pwd pw passe")
_ACCOUNTS = word_set(
    """db database mysql pg postgres redis mongo sql smtp mail email ftp ssh ldap proxy admin root user login
    auth wifi rabbitmq default keystore store"""
)
_CAPTIONS = word_set(
    """forgot forgotten reset show hide confirm enter invalid wrong incorrect change has is use require ask no
    missing label error err msg prompt repeat retype bad empty allow need needs field input type weak icon"""
)
_KINDS_OF_SECRET_KEY = word_set(
    "api access secret private account app auth client encryption signing master license subscription shared"
)
_MAY_HOLD_A_TOKEN = word_set("sessionid jsessionid phpsessid cookie tokens secrets")
_NOT_SECRET = word_set(
    """public pub publishable cache primary foreign partition sort row idempotency page next continuation sync
    pagination cursor cancel cancellation object storage map hash lookup dedup lock gpg pgp host site index
    commit change start stop end eos bos pad design issue project routing registry session websocket
    request creation starting update forward backward import export s"""
)
# Words that may follow a label without changing what it holds.
_VARIANTS = word_set(
    """prod production staging stage dev test live local value val str string text plain base b hex old new v
    confirmation confirm bytes data"""
)
_ABOUT_A_SECRET = word_set(
    """id ids hash sha md digest name file path dir url uri endpoint arn type ref version fingerprint checksum
    prefix pattern regex re chars alphabet charset header format uuid guid salt mask role with"""
)
# Words joined by dashes name a secret that is kept elsewhere.
_NAME_OF_A_SECRET = r"(?! .* \d{6} ) [a-z\d]+ (?: [-_./:] [a-z\d]+ )+ $"


@lru_cache(maxsize=1024)
def label_of(name: str) -> Label | None:
    if name.lower() in OTHER_LANGUAGES:
        return Label.MAYBE_PASSWORD
    words = words_in(name)
    while words and words[-1] in _VARIANTS:
        words.pop()
    if not words:
        return None
    if label := _label_ending(words):
        return label
    # As in GITHUB_TOKEN_ACME, but not in TOKEN_URL.
    if name.isupper() and _ABOUT_A_SECRET.isdisjoint(words):
        inner = {_label_ending(words[:end]) for end in range(1, len(words))}
        if Label.PASSWORD in inner:
            return Label.MAYBE_PASSWORD
        if inner & {Label.SECRET, Label.TOKEN}:
            return Label.MAYBE_TOKEN
    return None


def _label_ending(words: list[str]) -> Label | None:
    last = words[-1]
    before = words[-2] if len(words) > 1 else ""
    if (before + last).endswith(_PASSWORD_ENDINGS) or last in _PASSWORD_WORDS or last in OTHER_LANGUAGES:
        return Label.PASSWORD if _CAPTIONS.isdisjoint(words[-3:]) else Label.MAYBE_PASSWORD
    if last in _SHORT_FOR_PASSWORD:
        return Label.PASSWORD if before in _ACCOUNTS or last == "pwd" else Label.MAYBE_PASSWORD
    if last.endswith(("secret", "secretkey")) or (before, last) == ("secret", "key"):
        return Label.SECRET
    if before == "session" and last in ("token", "key", "cookie", "id"):
        return Label.TOKEN if last != "id" else None
    if before in _NOT_SECRET or (before, last) == ("client", "token"):
        return None
    if last.endswith("token") or last in ("auth", "credential", "credentials", "creds", "pat"):
        return Label.TOKEN
    if last.endswith(("key", "keys")):
        kind = last.removesuffix("s").removesuffix("key") or before
        if kind in _KINDS_OF_SECRET_KEY or kind.endswith("api"):
            return Label.SECRET
        return Label.MAYBE_TOKEN if before and last == "key" else None
    return Label.MAYBE_TOKEN if last in _MAY_HOLD_A_TOKEN else None


def holds_secret(name: str, label: Label, value: str, setting: Setting) -> bool:
    if label is Label.PASSWORD:
        return is_password(value, setting)
    if label is Label.MAYBE_PASSWORD:
        return is_password(value, Setting.LOOSE)
    if label is Label.MAYBE_TOKEN:
        return is_token(value, Setting.LOOSE, shortest=20)
    if is_token(value, setting):
        return True
    if label is Label.TOKEN or len(value) < 7 or compiled(_NAME_OF_A_SECRET).match(value):
        return False
    # A plain word counts only in the variables of a deployment, such as JWT_SECRET.
    if setting is Setting.LITERAL and not (name.isupper() and "_" in name):
        setting = Setting.LOOSE
    return is_password(value, setting)
