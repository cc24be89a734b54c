"""Forgetting leaves no trace, and credentials are never stored."""

import pytest
from helpers import files_holding

from wellkept import Memory
from wellkept.language.credentials import Masker

TOKEN = "ghp_" + "x9Y8" * 9


def test_forgetting_erases_the_text_and_its_history_from_every_file(folder):
    with Memory() as memory, Memory() as bystander:
        for number in range(40):
            memory.remember(f"Filler {number}?", "Nothing of note.")
        memory.remember("What was found?", "Quuxalpha was found.")
        entry = memory.remember("What was found?", "Padding. " * 2000 + "Quuxbeta.", tags=["quuxtag"])
        memory.update(entry.id, response="Quuxgamma was found.", metadata={"note": "quuxmeta"})
        assert bystander.search("quuxgamma").memories
        assert files_holding(folder, "uux")
        assert len(memory.erase(entry.id).erased) == 3
        assert files_holding(folder, "uux") == []
        assert bystander.get(entry.id) is None


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (f"It is {TOKEN}.", "It is [masked GitHub token]."),
        ("id AKIA" + "Q7" * 8, "id [masked AWS key]"),
        ("OPENAI_API_KEY=sk-proj-" + "a1" * 20, "OPENAI_API_KEY=[masked API key]"),
        ("postgres://app:hunter@db.example/app", "postgres://app:[masked password]@db.example/app"),
        ("My password is tr0ub4dor.", "My password is [masked secret]."),
        ('{"password": "swordfish"}', '{"password": "[masked secret]"}'),
        ("DB_PASS=correcthorse", "DB_PASS=[masked secret]"),
        ("password='correct horse battery'", "password='[masked secret]'"),
        ("mysql --password hunter2xyz db", "mysql --password [masked secret] db"),
        ("curl -u admin:hunter2 localhost", "curl -u admin:[masked password] localhost"),
        ("**Password:** john.Smith99", "**Password:** [masked secret]"),
        ("Authorization: Bearer abc123def456ghi789", "Authorization: Bearer [masked token]"),
        (
            "-----BEGIN RSA PRIVATE KEY-----\nMIIB\n-----END RSA PRIVATE KEY-----\nok",
            "[masked private key]\nok",
        ),
    ],
)
def test_credentials_are_masked(text, masked):
    assert Masker(True).text(text) == masked
    assert Masker(True).text(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "The password is stored in the vault.",
        "The password is in 1Password.",
        'password = os.environ["DB_PASSWORD"]',
        "postgres://app:${PASSWORD}@db/app",
        "Such files begin with -----BEGIN RSA PRIVATE KEY----- and must be kept safe.",
        '{ password: "string" }',
        "The password is base64-encoded",
        "secret: my-app-tls-cert-2024",
        "http://localhost:8080?email=a@b.example",
        "export API_KEY=<your-key-here>",
        "The commit is 3f786850e387550fdab836ed7e6dc881de23001b.",
        "Install scikit-learn with task-runner-for-everything-2024.",
    ],
)
def test_talk_about_credentials_is_left_alone(text):
    assert Masker(True).text(text) == text


def test_no_kind_of_memory_stores_a_credential_and_each_says_so(folder):
    with Memory() as memory:
        entry = memory.remember(
            f"Is {TOKEN} valid?", TOKEN, content=f"{TOKEN}!", metadata={"k": [TOKEN]}, tags=[TOKEN]
        )
        replies = [
            entry,
            memory.update(entry.id, response=f"No: {TOKEN}"),
            memory.personal.record([f"My token is {TOKEN}"]),
            memory.tasks.record(lessons=[{"when_to_use": "pushing", "content": f"Use {TOKEN}"}]),
            memory.tools.record([{"tool_name": "push", "input": {"auth": TOKEN}, "output": TOKEN}]),
        ]
        assert all("GitHub token" in reply.warnings[0] for reply in replies)
        assert files_holding(folder, TOKEN) == []
        assert memory.resolve(f"Is {TOKEN[:-1]}Z valid?").action != "replay"


def test_a_bare_answer_to_a_question_about_a_password_is_masked(memory):
    assert memory.remember("What is the staging password?", "hunter2xyz!").response == "[masked secret]"
    assert memory.remember("Where is the staging password?", "Vault").response == "Vault"


def test_forgetting_a_long_document_leaves_no_word_of_it(no_models, folder):
    with Memory() as memory:
        kept = memory.remember("What stays?", "The zebra stays.")
        memory.forget(
            memory.remember("The report", "".join(f"Quux{n} is item {n}. " for n in range(9000))).id
        )
        assert files_holding(folder, "uux") == []
        assert memory.search("zebra").memories[0].id == kept.id


def test_masking_can_be_turned_off(folder, monkeypatch):
    monkeypatch.setenv("WELLKEPT_MASK_CREDENTIALS", "false")
    with Memory() as memory:
        assert memory.remember("What is the CI token?", TOKEN).response == TOKEN
