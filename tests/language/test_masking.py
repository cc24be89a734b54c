"""Masking finds the common ways to write a secret, and leaves ordinary code and prose as they are."""

import re
import time

import pytest
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st

from wellkept.language.credentials import MASK_START, Masker

SECRET = "Zq7xW2mK" + "9vB4nR8tL5cY"
_DEVELOPMENT_FORMS = (ROOT / "benchmarks/data/masking-forms.txt").read_text("utf-8").split("\n\n")[0]
FORMS = [form.replace("⏎", "\n") for form in _DEVELOPMENT_FORMS.split("\n")[1:]]

ORDINARY = r"""
find /var/lib/mysql -name "*.ibd" -print
rsync /var/lib/mysql -progress
docker run --name mysql -p3306:3306 mysql
mysql -u root -p shop
mysql -uroot -p$MYSQL_PWD
sudo passwd deploy2
/etc/passwd:root:x:0:0
PWD=/tmp2/build
git checkout sk-1234-fix-login-redirect-loop
git checkout sk-1234-fix_login_redirect_loop
token = upcoming_tokens[0]
password = password1
password = form.cleaned_data["password1"]
password: req.body.password
password: z.string().min(8),
apiKey = openaiKey2
private_key: Ed25519PrivateKey
privateKey: Uint8Array
password VARCHAR(255) NOT NULL,
WHERE api_key = $3::text
fields = ("password1", "password2")
{"forgotPassword": "Forgot your password?"}
{"password": "Passwort"}
RESET_PASSWORD = "auth/resetPassword"
<label for="password">Password1</label>
secret: ${{ secrets.NPM_TOKEN }}
cache_key = "3f786850e387550fdab836ed7e6dc881de23001b"
"NextToken": "3f786850e387550fdab836ed7e6dc881de23001b"
arn:aws:secretsmanager:us-east-1:123456789012:secret:shop-auth-3QNDmM
API_KEY=your_api_key_here
save_password: "enable"
/providers/Microsoft.Authorization/roleDefinitions/acdd72a7-3385-48ef-bd42-f606fba81ae7
#define TLS1_TXT_PSK_WITH_AES_128_CCM "PSK-AES128-CCM"
dd of=/etc/corosync/authkey bs=4096
Rufe die Adresse auf, um dein Passwort zurückzusetzen.
LONG_PASSWORD = 0x00000001;
--- PASS: TestLogin2 (0.00s)
Pass `verbosity=1` to see more.
The password is SHA-256 hashed.
The password was changed on 2024-03-01.
The problem was identified by "jamesh".
Enter passphrase for key '/home/u/.ssh/id_ed25519':
AWS Secret Access Key [None]:
Cookie: theme=dark; lang=en-GB; consent=analytics_and_marketing
session_id = "3f786850-e387-550f-dab8-36ed7e6dc881"
connect(host, password=pw,port=5432)
connect(password=config.pw,db=0)
DB_PASSWORD=$SECRET;n=1
{user:e,password:t,a:1}
My password is expired.
ssh-keygen -t ed25519 -N "" -f key
jwt.decode(token, "secret", algorithms=["HS256"])
variable "db_password" { default = "" }
The admin password is somewhere in the vault.
sha256 is the password hashing scheme.
""".strip().split("\n")

PIECES = [
    *["password", "Pwd", "token", "api_key", "SECRET", "--password ", "Bearer ", "Authorization: ", " is "],
    *[
        "mysql ",
        "curl -u a:",
        " -p",
        "://",
        "sk-",
        "eyJ",
        "echo ",
        "Cookie: a=",
        "<private ",
        "login(",
        "@tcp(",
        "-----BEGIN PRIVATE KEY-----",
    ],
    *[SECRET, "hunter2", "v1", "_a", MASK_START, "\\n", ": ", "İ", *"=:@\"'`;,&.()[]<>$ \n"],
]


def mask(text):
    return Masker(True).text(text)


@pytest.mark.parametrize("form", FORMS)
def test_the_secret_is_masked_and_nothing_else(form):
    before, after = form.split("@@", 1)
    masked = mask(before + SECRET + after)
    assert masked in [f"{before}[masked {name}]{after}" for name in ("secret", "password", "token")]
    assert mask(masked) == masked


@pytest.mark.parametrize(
    "password",
    ["hunter2", "Swordfish", "MySecretPassword", "P@ssw0rd!", "x(9Kd]2;qW", "my_old_pw1", "Müller85"],
)
@pytest.mark.parametrize(
    "form", ['{"password": "@@"}', "DB_PASSWORD=@@", "pass_phrase = '@@'", "pg://a:@@@db/x"]
)
def test_passwords_of_every_style_are_masked(form, password):
    assert mask(form.replace("@@", password, 1)).replace("password]", "secret]") == form.replace(
        "@@", "[masked secret]", 1
    )


@pytest.mark.parametrize("form", ["token=@@", 'token = "@@"', "docker login -p @@ r.example", "pg://a:@@@db"])
def test_a_long_secret_is_masked_in_full(form):
    assert mask(form.replace("@@", SECRET * 300, 1)) == mask(form.replace("@@", SECRET, 1))


@pytest.mark.parametrize(
    "form",
    [
        "AWS Session Token [None]: @@",
        "Password for 'https://ann@git.example': @@",
        "Token (leave blank to skip) [none]: @@",
        "? Enter your API key › @@",
        "Here is the token for staging:\n\n```text\n@@\n```",
        "**API key:**\r\n`@@`\r\n",
        "Client secret\n@@\nCopy",
        "Set-Cookie: sid=@@; Path=/; HttpOnly",
        "curl -H 'cookie: lang=en; remember_me=@@' localhost",
        "curl -b 'session=@@' localhost",
        "@@ is my password",
        "ssh-keygen -t rsa -N '@@' -f key",
        "ssh-keygen -p -P @@ -f key",
        "mc alias set s3 https://s3.example ann @@",
        'jwt.encode({"sub": 1}, "@@", algorithm="HS256")',
        'variable "admin_token" {\n  type    = string\n  default = "@@"\n}',
    ],
)
def test_secrets_are_masked_as_they_are_pasted(form):
    assert re.sub(r"\[masked \w+\]", "@@", mask(form.replace("@@", SECRET, 1))) == form


@pytest.mark.parametrize("form", ["my password is @@", "The wifi password is @@. Join it."])
def test_a_plain_word_that_is_told_as_a_password_is_masked(form):
    assert mask(form.replace("@@", "swordfish")) == form.replace("@@", "[masked secret]")


@pytest.mark.parametrize("password", ["ab;c=de12", "ab,c:de12", "abcd1&x=2", "ab'c12", "ab\\c12", "ab12</c"])
@pytest.mark.parametrize(
    "form",
    [
        "DB_PASSWORD=@@",
        "a: 1\n  password: @@\n",
        "run --password=@@ -v",
        "PASSWORD=@@;SERVER=db",
        "the password is @@.",
    ],
)
def test_a_sign_does_not_end_a_password(form, password):
    assert mask(form.replace("@@", password)) == form.replace("@@", "[masked secret]")


@pytest.mark.parametrize("text", [*ORDINARY, "if not token:\n    raise_error2\n", "the password\nPython3.12"])
def test_ordinary_code_and_prose_are_left_alone(text):
    masker = Masker(True)
    assert (masker.text(text), masker.warnings) == (text, [])


@pytest.mark.parametrize(
    ("question", "response", "stored"),
    [
        ("What is the wifi password?", "sunflower", "[masked secret]"),
        ("What's the DB password again?", "It is `hunter2`.", "It is `[masked secret]`."),
        ("Which API key do we use for maps?", SECRET, "[masked secret]"),
        ("Please paste the API key. I won't print it.", f"```\n{SECRET}\n```", "```\n[masked secret]\n```"),
        ("I need `STRIPE_KEY` to go on.", f"Sure, {SECRET} should do.", "Sure, [masked secret] should do."),
        ("It failed.\n\nCould you give me the sudo password?", "try hunter2 pls", "try [masked secret] pls"),
        ("Password:", "Summer2024!", "[masked secret]"),
        ("What is the wifi password?", "unknown", "unknown"),
        ("What is the database password?", "Look in Office365 for it.", "Look in Office365 for it."),
        ("Shall I hash the password?", "yes, use argon2id", "yes, use argon2id"),
        ("I rotated the token.", "Revert 3f786850e387550fdab8", "Revert 3f786850e387550fdab8"),
        ("What is the password policy?", "min12chars", "min12chars"),
        ("Where is the password?", "1Password", "1Password"),
        ("How do I reset my password?", "reset_v2.sh", "reset_v2.sh"),
    ],
)
def test_a_question_labels_its_answer(question, response, stored):
    assert Masker(True).answer(question, response) == stored
    assert Masker(True).answer(question, stored) == stored
    assert Masker(False).answer(question, response) == response


@pytest.mark.parametrize(
    "build",
    [
        lambda value: {"db": {"password": value, "port": 5432}},
        lambda value: {"args": ["--token", value, "--verbose"]},
        lambda value: [{"name": "API_KEY", "value": value}],
    ],
)
def test_keys_and_flags_label_the_values_of_json(build):
    assert Masker(True).json(build(SECRET)) == build("[masked secret]")
    assert Masker(True).json(build("[masked secret]")) == build("[masked secret]")
    assert Masker(False).json(build(SECRET)) == build(SECRET)


@given(st.lists(st.sampled_from(PIECES), max_size=16).map("".join))
def test_masking_again_changes_nothing(text):
    assert mask(mask(text)) == mask(text)


@pytest.mark.parametrize("start", ["", "password=", 'token: "v1', "-----BEGIN PRIVATE KEY-----"])
def test_long_repetitive_text_takes_little_time(start):
    for piece in PIECES:
        started = time.process_time()
        mask(start + piece * (50_000 // len(piece)) + "!")
        assert time.process_time() - started < 2, piece
