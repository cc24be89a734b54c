"""Two conversations in each real client, judged by what its model was sent."""

import json
import shutil
import subprocess
from typing import get_args

import pytest
import repositories
import transcripts
from helpers import ROOT

from real_clients.clients import CLIENTS
from real_clients.steps import ours, shell, write
from wellkept.integrations.clients.headless import Headless

REQUEST = "Move the berth totals into their own module and keep the rounding as it is."
NOTE = "Tide tables are kept in whole centimetres, because the harbour office publishes them so."
BUILD = """#!/bin/sh
[ -e generated ] || { echo "Error: Cannot find module './generated/client'" >&2; exit 2; }
echo built
"""
HEADING = "From long-term memory"


def prepare(machine):
    for name, script in (
        ("build", BUILD),
        ("codegen", "#!/bin/sh\n: > generated\n"),
        ("npx", "#!/bin/sh\n: >> ran\n"),
    ):
        (machine.bin / name).write_text(script)
        (machine.bin / name).chmod(0o755)


def sent(machine):
    return [json.dumps(turn) for turn in machine.turns()]


def stored(machine):
    return [json.loads(line) for line in machine.wellkept("export").stdout.splitlines()]


def has_our_tools(client, request):
    """Codex defers them, and names only their server."""
    return ("mcp__wellkept" if client == "codex" else "resolve_memory") in request


@pytest.mark.parametrize("client", CLIENTS)
def test_two_conversations(machine, client):
    prepare(machine)
    assert machine.wellkept("install", client, "--hooks").returncode == 0
    note = {"content": [NOTE], "title": "Tide tables use centimetres", "avoid": ["npx"]}
    steps = [shell(client, command) for command in ("build", "codegen", "build")]
    steps += [
        write(client, machine.project / "totals.py", "quuxcontents"),
        ours(client, "record_project_memory", **note),
    ]

    machine.converse(
        client, REQUEST, *steps, "I moved the totals. The rounding tests are still to be written."
    )

    first = sent(machine)[0]
    assert has_our_tools(client, first) and first.count(HEADING) == 1

    (machine.project / "generated").unlink()
    steps = [shell(client, command) for command in ("build", "cd . && npx tsc")]
    machine.converse(client, "Go on.", *steps, "It needs its code generated.")

    opening, after_the_error, after_the_refusal = sent(machine)
    assert (
        "berth totals" in opening and "Tide tables use centimetres" in opening and opening.count(HEADING) == 1
    )
    assert "codegen" not in opening and "`codegen`" in after_the_error
    assert "whole centimetres" not in after_the_error and "whole centimetres" in after_the_refusal
    assert not (machine.project / "ran").exists()
    lines = stored(machine)
    said = [line["memory"] for line in lines if line.get("memory", {}).get("kind") == "message"]
    assert (
        len([one for one in said if one["type"] != "summary"]) == 4
        and len({one["project"] for one in said}) == 1
    )
    assert [line["memory"]["project"] for line in lines if line.get("memory", {}).get("body") == NOTE] == [
        "project"
    ]
    assert [word for word in (HEADING, "quuxcontents") if word in str(lines)] == []
    (guideline,) = json.loads(machine.wellkept("tools", "guidelines", "build", "--json").stdout)["guidelines"]
    assert "1 of 3 calls" in guideline["text"]
    report = machine.wellkept("doctor", "--dry-run")
    assert "a conversation was last captured on" in report.stdout and report.returncode == 0, report.stdout

    imported = json.loads(machine.wellkept("import", "--from", client, "--json").stdout)
    assert (imported["added"], imported["already_there"] > 0, imported["skipped_lines"]) == ({}, True, 0)
    if client in get_args(Headless):
        written = {
            "title": "Berth totals",
            "text": "Berth totals round as before.",
            "quote": "keep the rounding",
        }
        reply = json.dumps({"notes": [written]})
        held = {
            "claude-code": transcripts.claude_code("a", machine.project, [("user", REQUEST)]),
            "codex": repositories.codex("a", machine.project, "", REQUEST),
        }
        if client in held:  # They mark a headless conversation, and notes are written only from a person's.
            machine.wellkept("import", transcripts.write(machine.folder / "a.jsonl", held[client]))
        before = len([line for line in stored(machine) if line.get("memory", {}).get("kind") == "message"])
        machine.script(reply, '{"notes": []}')
        learnt = machine.wellkept("learn", "--yes")
        assert "Wrote 1 notes" in learnt.stdout, learnt
        assert (
            len([line for line in stored(machine) if line.get("memory", {}).get("kind") == "message"])
            == before
        )


@pytest.mark.parametrize(
    ("client", "route"),
    [("claude-code", "folder"), ("codex", "url"), ("copilot-cli", "url"), ("gemini-cli", "folder")],
)
def test_the_plugin_installs_by_the_clients_own_command(machine, client, route):
    machine.reach_packages()
    source = machine.folder / "wellkept"
    listed = subprocess.check_output(
        ["git", "ls-files", "-co", "--exclude-standard", "-z"], cwd=ROOT, text=True
    )
    for name in listed.split("\0"):
        if (ROOT / name).is_file() and not name.startswith(("tests/", "training/")):
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
    machine.write(".gemini/trustedFolders.json", {str(source): "TRUST_FOLDER"})
    if route == "url":  # Git itself turns the address into the folder, as there is no network.
        url = "https://git.example/wellkept.git"
        machine.write(".gitconfig", f'[url "{source.as_uri()}"]\ninsteadOf = {url}\n')
        author = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
        for command in (["init", "-b", "main"], ["add", "-A"], [*author, "commit", "-m", "All"]):
            assert machine.run("git", "-C", source, *command).returncode == 0
        source = url
    program = CLIENTS[client].command[0]
    commands = [
        ("plugin", "marketplace", "add", source),
        ("plugin", "add" if client == "codex" else "install", "wellkept@wellkept"),
    ]
    for command in [("extensions", "install", source, "--consent")] if client == "gemini-cli" else commands:
        assert (done := machine.run(program, *command)).returncode == 0, done

    record = ours(client, "record_project_memory", plugin=True, content=[NOTE], pinned=True)
    machine.converse(client, REQUEST, record, "Noted.")  # The packages are installed meanwhile.

    assert has_our_tools(client, sent(machine)[0])
    machine.converse(client, "Go on.", "Very well.")
    (opening,) = sent(machine)
    assert "berth totals" in opening and opening.count(NOTE) == 1

    assert machine.wellkept("install", client, "--hooks").returncode == 0
    machine.converse(client, "Go on.", "Very well.")
    (both,) = sent(machine)
    assert both.count(NOTE) == 1 and both.count("resolve_memory") == opening.count("resolve_memory")


def test_taking_our_hooks_out_of_codex_leaves_the_users_own_where_they_were(machine):
    machine.wellkept("install", "codex", "--hooks")
    hooks = json.loads((machine.home / ".codex/hooks.json").read_text())
    hooks["hooks"]["SessionStart"].append(own := {"hooks": [{"type": "command", "command": "touch ran"}]})
    path = machine.write(".codex/hooks.json", hooks)

    assert "Changed" in machine.wellkept("uninstall").stdout

    assert json.loads(path.read_text())["hooks"]["SessionStart"][1] == own
    machine.converse("codex", REQUEST, "Done.")
    assert (machine.project / "ran").exists() and HEADING not in sent(machine)[0]
