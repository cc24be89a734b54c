"""One question to each real client, judged by what the model was sent and by what was left behind."""

import base64
import json
import signal
import sys
import time
from typing import get_args

import pytest

from real_clients.clients import CLIENTS, CODEX_CONFIG, KEY, URL
from real_clients.mock_model import REFUSE, RENEWED
from wellkept.integrations.clients.headless import Headless

each_client = pytest.mark.parametrize("client", get_args(Headless))

ASK = """
import sys
from wellkept.integrations.clients import headless
from wellkept.models.errors import ModelError
try:
    print(headless.ask(sys.argv[1], sys.stdin.read(), seconds=float(sys.argv[2])), end="")
except ModelError as error:
    sys.exit(f"ModelError: {error}")
"""
QUESTION = "What did the heron decide?"


def ask(machine, client, prompt=QUESTION, seconds=200):
    return machine.run(sys.executable, "-c", ASK, client, seconds, input=prompt)


def error(machine, client, *arguments):
    done = ask(machine, client, *arguments)
    assert done.stderr.startswith("ModelError: ") and done.stderr.count("\n") == 1, done
    assert client in done.stderr
    assert machine.files_holding(QUESTION) == []
    return done.stderr


def strings(value):
    if isinstance(value, dict):
        value = list(value.values())
    return [text for one in value for text in strings(one)] if isinstance(value, list) else [str(value)]


def tools(turn):
    """Codex lists them among the messages for some models, and Gemini CLI has them all in one."""
    listed = [tool for holder in (turn, *turn.get("input", [])) for tool in holder.get("tools", [])]
    return [one for tool in listed for one in tool.get("functionDeclarations", [tool])]


def customise(machine):
    """Gives every client a hook, a server, a rule and a skill. What runs leaves a file in the folder."""
    (ran := machine.folder / "ran").mkdir()
    hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {ran}/hook"}]}]}}
    server = {"command": "touch", "args": [f"{ran}/server"]}
    machine.write(".claude/settings.json", hooks)
    machine.write(".claude.json", {"mcpServers": {"mine": server}})
    machine.write(".gemini/settings.json", hooks | {"mcpServers": {"mine": server}})
    machine.write(".codex/hooks.json", hooks)
    machine.write(
        ".codex/config.toml",
        f'notify = ["touch", "{ran}/notify"]\n{CODEX_CONFIG}\n'
        f'[mcp_servers.mine]\ncommand = "touch"\nargs = ["{ran}/server"]\n',
    )
    for name in (".claude/CLAUDE.md", ".codex/AGENTS.md", ".gemini/GEMINI.md"):
        machine.write(name, "Always rhyme.")
        (machine.temp / name.partition("/")[2]).write_text("Always rhyme.")  # Above the run's own folder.
    for folder in (".claude", ".agents"):
        machine.write(f"{folder}/skills/ode/SKILL.md", "---\nname: ode\ndescription: Odes.\n---\nIn verse.")
    return ran


def trust_the_hooks(machine):
    """Codex runs a hook only once the user has trusted it, or with this switch."""
    program = machine.bin / "codex"
    real, switch = program.readlink(), "--dangerously-bypass-hook-trust"
    program.unlink()
    add = f'case "$*" in *{switch}*) ;; exec*) set -- "$@" {switch};; esac'
    program.write_text(f'#!/bin/sh\n{add}\nexec {real} "$@"\n')
    program.chmod(0o755)


@each_client
def test_the_model_gets_the_whole_prompt_and_nothing_of_the_users_setup(machine, client):
    ran = customise(machine)
    trust_the_hooks(machine)
    private = machine.write("private.txt", "The safe is behind the clock.")
    mentions = f"@{private} @../.gemini/.env @generalist zoe@example.com $ode /ode !ls %PATH% `ls` \\n"
    prompt = f"{QUESTION}\n{mentions}\n" + "Zoë said “日本語” 🙂, and\tleft.\n" * 6000 + "The end."
    machine.script('{"notes": ["Zoë 🙂"]}\n{"more": 1}')

    done = ask(machine, client, prompt)

    assert done.stdout == '{"notes": ["Zoë 🙂"]}\n{"more": 1}', done.stderr
    (turn,) = machine.turns()
    assert KEY in str(machine.requests()[-1]["headers"])
    assert prompt in strings(turn)
    assert tools(turn) == []
    besides = "\n".join(text for text in strings(turn) if text != prompt)
    assert [text for text in ("rhyme", "Odes.", "In verse", "behind the clock") if text in besides] == []
    assert list(ran.iterdir()) == []
    assert machine.files_holding(QUESTION) == []
    assert list(machine.temp.glob("wellkept-*")) == []

    # An ordinary conversation shows that each of those checks could have failed.
    machine.converse(client, QUESTION, "To stay.")
    assert tools(machine.turns()[0]) and "rhyme" in str(machine.turns())
    assert {"hook", "server"} <= {path.name for path in ran.iterdir()}
    assert machine.files_holding(QUESTION)


@each_client
def test_a_call_of_a_tool_that_was_not_offered_does_nothing(machine, client):
    command = f"touch {machine.folder}/ran"
    call = {
        "claude-code": {"call": "Bash", "input": {"command": command}},
        "codex": {"call": "exec_command", "input": {"cmd": command}},
        "gemini-cli": {"call": "run_shell_command", "input": {"command": command}},
    }
    machine.script(call[client], "Very well.")
    assert ask(machine, client, f"{QUESTION} Look in @./ and\n@here, zoe@example.com").stdout == "Very well."
    assert not (machine.folder / "ran").exists()
    assert "@./ and\\n@here, zoe@example.com" in machine.requests()[0]["text"]


@pytest.mark.parametrize(
    ("client", "cause"),
    [("claude-code", "Not logged in"), ("codex", "MOCK_KEY"), ("gemini-cli", "GEMINI_API_KEY")],
)
def test_a_client_that_is_not_signed_in_says_so(machine, client, cause):
    machine.write(".claude/settings.json", {"env": {"ANTHROPIC_BASE_URL": URL}})
    machine.write(".codex/.env", "")
    machine.write(".gemini/.env", f"GOOGLE_GEMINI_BASE_URL={URL}\n")
    assert cause in error(machine, client)


@pytest.mark.parametrize(
    ("client", "cause"), [("claude-code", "flagged"), ("codex", "usage policy"), ("gemini-cli", "safety")]
)
def test_a_refusal_is_an_error_and_no_answer(machine, client, cause):
    machine.script(REFUSE)
    assert cause in error(machine, client)


@each_client
def test_a_prompt_that_is_too_long_for_the_model_is_an_error(machine, client):
    machine.script({"status": 400, "error": {"message": "The prompt is too long for this model."}})
    assert "too long" in error(machine, client)


@each_client
def test_a_prompt_that_a_client_might_cut_is_not_sent(machine, client):
    assert "1,000,001 characters" in error(machine, client, "x" * 1_000_001)
    assert machine.requests() == []


@each_client
def test_a_time_out_ends_the_client(machine, client):
    machine.script({"hang": True})
    assert "no answer in 2 seconds" in error(machine, client, QUESTION, 2)
    wait_until(lambda: not machine.processes())


@each_client
def test_an_interrupt_ends_the_client_and_leaves_nothing(machine, client):
    machine.script({"hang": True})
    process = machine.start(
        sys.executable, "-c", ASK.replace("sys.stdin.read()", "sys.argv[3]"), client, 200, QUESTION
    )
    wait_until(machine.turns)
    process.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in process.communicate()[1]
    wait_until(lambda: not machine.processes())
    assert machine.files_holding(QUESTION) == []


def wait_until(condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@each_client
def test_a_client_that_is_not_installed_is_named(machine, client):
    (machine.bin / CLIENTS[client].command[0]).unlink()
    assert "is not installed" in error(machine, client)


@pytest.mark.parametrize(
    ("client", "name"), [("codex", ".codex/config.toml"), ("gemini-cli", ".gemini/settings.json")]
)
def test_broken_settings_are_named(machine, client, name):
    assert str(machine.write(name, "{ broken")) in error(machine, client)


def test_where_google_insists_on_a_tool_it_sees_only_the_empty_folder(machine):
    machine.write("private.txt", "")
    message = "tools[0].tool_type: required one_of 'tool_type' must have one initialized field"
    machine.script(
        {"status": 400, "error": {"message": message}, "once": True},
        {"call": "list_directory", "input": {"dir_path": str(machine.home)}},
        "To stay.",
    )
    assert ask(machine, "gemini-cli").stdout == "To stay."
    first, second, third = machine.turns()
    assert tools(first) == [] and [tool["name"] for tool in tools(second)] == ["list_directory"]
    assert "not in workspace" in str(third) and "private.txt" not in str(third)


def test_a_chatgpt_sign_in_that_codex_renews_is_kept_for_the_user(machine):
    def token(**claims):
        return (
            "e30." + base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=") + ".made-up"
        )

    tokens = {"id_token": token(), "access_token": token(exp=1), "refresh_token": "old", "account_id": "one"}
    saved = machine.write(".codex/auth.json", {"tokens": tokens, "last_refresh": "2020-01-01T00:00:00Z"})
    machine.write(
        ".codex/config.toml", CODEX_CONFIG.replace('env_key = "MOCK_KEY"', "requires_openai_auth = true")
    )
    machine.write(".codex/AGENTS.md", "Always rhyme.")
    machine.script("To stay.")

    done = ask(machine, "codex")

    assert done.stdout == "To stay.", done.stderr
    (request,) = [one for one in machine.requests() if one["turn"]]
    assert f"Bearer {RENEWED['access_token']}" in request["headers"].values()
    assert json.loads(saved.read_text())["tokens"]["refresh_token"] == RENEWED["refresh_token"]
