"""The hooks that `install` writes, run as each client runs them, and `doctor`'s check of a client."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import run, run_json

from wellkept.integrations.clients import jsonc, launcher, locations
from wellkept.integrations.clients.hook_entries import with_hooks, without_hooks

CLAUDES = "SessionStart UserPromptSubmit PreToolUse PostToolUse Stop PreCompact"
# From each client's reference: its file, its events, whether hooks come in groups, and ten seconds.
CLIENTS = {
    "claude-code": (".claude/settings.json", f"{CLAUDES} PostToolUseFailure SessionEnd", True, 10),
    "codex": (".codex/hooks.json", f"{CLAUDES} SessionEnd", True, 10),
    "vscode": (".copilot/hooks/wellkept.json", CLAUDES, False, 10),
    "cursor": (
        ".cursor/hooks.json",
        "sessionStart beforeSubmitPrompt preToolUse postToolUse postToolUseFailure stop preCompact "
        "sessionEnd",
        False,
        10,
    ),
    "gemini-cli": (
        ".gemini/settings.json",
        "SessionStart BeforeAgent BeforeTool AfterTool AfterAgent PreCompress SessionEnd",
        True,
        10_000,
    ),
}
POWERSHELL = shutil.which("pwsh") or shutil.which("powershell")
SHELL = [POWERSHELL, "-NoProfile", "-Command"] if sys.platform == "win32" else ["sh", "-c"]
QUIET = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
QUIET["DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"] = "1"


def fire(shell, command, event):
    env = os.environ | QUIET | {"WELLKEPT_DIR": ""}
    event = json.dumps({"hook_event_name": event})
    return subprocess.check_output([*shell, command], input=event, text=True, env=env, timeout=120)


@pytest.mark.parametrize("client", CLIENTS)
def test_each_client_gets_its_own_events_and_they_reach_the_servers_store(home, client):
    place, events, grouped, timeout = CLIENTS[client]
    run("personal", "record", "I live in Ghent.")
    said = run("install", client, "--hooks").stdout
    for part in (
        "you typed",
        "<private>",
        "masked",
        "WELLKEPT_CAPTURE=0",
        "MESSAGE_DAYS",
        "projects exclude",
    ):
        assert part in said
    listed = json.loads(text := (home / place).read_text("utf-8"))["hooks"]
    hooks = {event: entry["hooks"][0] if grouped else entry for event, [entry] in listed.items()}
    assert hooks.keys() == set(events.split())
    for event, hook in hooks.items():
        assert hook["timeout"] == (3 if (client, event) == ("codex", "SessionEnd") else timeout)
        assert hook["command"].endswith(f" --client {client}")
    start = events.split()[0]
    assert "Ghent" in fire(SHELL, hooks[start]["command"], start)
    assert with_hooks(text, client, locations.server_file(client, None)) == text
    run("install", client, "--undo")
    assert "wellkept" not in (home / place).read_text("utf-8")


def test_older_hooks_are_replaced_and_the_users_own_stay_with_their_comments(home):
    old = """{"type": "command", "command": "'/old/wellkept' hook --config x"}"""
    theirs = '{"hooks": {"Stop": [\n  // Mine\n  {"hooks": [{"command": "lint"} /* why */%s]}\n]%s}}'
    text = theirs % (f", {old}", f', "SessionStart": [{{"hooks": [{old}]}}]')
    text = with_hooks(text, "claude-code", home / "config.json")
    assert "/old/" not in text and [len(jsonc.parse(text)["hooks"][e]) for e in ("Stop", "SessionStart")] == [
        2,
        1,
    ]
    text = without_hooks(text, "claude-code")
    assert jsonc.parse(text) == jsonc.parse(theirs % ("", "")) and "// Mine" in text and "/* why */" in text


def test_a_client_without_hooks_says_which_have_them(home):
    done = run("install", "zed", "--hooks")
    assert done.returncode == 1 and "gemini-cli" in done.stderr and not any(home.iterdir())


def test_on_windows_a_plain_path_is_written_so_that_every_shell_runs_it(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    words = [r"C:\Users\Zoë\bin\wellkept.exe", "hook", "--config", r"C:\Users\Zoë\.claude.json"]
    assert (
        launcher.command_line(words)
        == "C:/Users/Zoë/bin/wellkept.exe hook --config C:/Users/Zoë/.claude.json"
    )


@pytest.mark.skipif(not POWERSHELL and not os.environ.get("CI_HAS_EVERYTHING"), reason="needs PowerShell")
def test_on_windows_a_path_that_needs_quotes_runs_in_powershell(home, monkeypatch):
    (odd := home / "O’Neil & $ons (x86)").mkdir()
    run("personal", "record", "I live in Ghent.")
    [config] = run_json("install", "claude-code", CLAUDE_CONFIG_DIR=str(odd))["changed"]
    program = shutil.copy(launcher.launcher()[0], odd)
    with monkeypatch.context() as patch:
        patch.setattr("wellkept.integrations.clients.hook_entries.launcher", lambda: [program])
        patch.setattr(sys, "platform", "win32")
        text = with_hooks("{}", "claude-code", config)
    [hook] = json.loads(text)["hooks"]["SessionStart"][0]["hooks"]
    assert hook["shell"] == "powershell" and "wellkept" not in without_hooks(text, "claude-code")
    assert "Ghent" in fire([POWERSHELL, "-NoProfile", "-Command"], hook["command"], "SessionStart")


def examined(*options):
    findings = json.loads(run("doctor", "--dry-run", "--json", *options).stdout)["findings"]
    return [
        (one["part"], one["state"], one["detail"]) for one in findings if one["part"] in locations.CLIENTS
    ]


def write(client, entry, key="mcpServers", project=None):
    (path := locations.server_file(client, project)).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({key: {"wellkept": entry}}) if isinstance(entry, dict) else entry, "utf-8")


def test_doctor_starts_the_configured_server_and_hooks_and_stores_nothing(home, no_models):
    run("install", "codex", "--hooks")
    server, hooks = examined()
    assert server[:2] == ("codex", "ok") and server[2].endswith("12 tools")
    assert hooks[:2] == ("codex", "untried"), "the client itself has not run them yet"
    assert run("list").stdout.count("\n") <= 1


def test_doctor_says_what_is_wrong_with_each_client(home, no_models):
    [program] = launcher.launcher()
    write("cursor", {"command": str(home / "moved/wellkept"), "args": ["serve"]})
    hook = {"command": launcher.command_line([str(home / "moved/wellkept"), "hook"])}
    locations.hooks_file("cursor", None).write_text(json.dumps({"hooks": {"stop": [hook]}}))
    write("vscode", '{"servers": {"wellkept": ')
    write("claude-desktop", {"command": "wellkept", "args": ["serve"]})
    write("windsurf", {"command": program, "args": ["serve"], "env": {"WELLKEPT_DIR": "relative"}})
    write("gemini-cli", '{"broken, but": "not ours"')
    write("zed", {"url": "http://localhost:1/mcp"}, "context_servers")
    expected = [
        ("cursor", "broken", "is not there"),
        ("cursor", "broken", "`wellkept install cursor --hooks`"),
        ("vscode", "broken", "cannot be read"),
        ("claude-desktop", "broken", "not on the PATH"),
        ("windsurf", "broken", "WELLKEPT_DIR: 'relative' is relative"),
        ("zed", "ok", "not tried"),
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(Path(program).parent))
        found = examined()
    for (client, state, detail), (*wanted, words) in zip(found, expected, strict=True):
        assert [client, state] == wanted and words in detail, detail


def test_doctor_runs_a_repositorys_commands_only_when_told_to(home, no_models, monkeypatch):
    (project := home / "cloned").mkdir()
    monkeypatch.chdir(project)
    write("claude-code", {"command": sys.executable, "args": ["-c", "open('ran', 'w')"]}, project=project)
    assert examined() == [] and not (project / "ran").exists()
    assert "does not start" in examined("--project")[0][2] and (project / "ran").exists()
