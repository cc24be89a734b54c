"""Answering a client's hooks."""

import json
import os
import subprocess
import sys
import time
from contextlib import nullcontext

import pytest
from helpers import TOOLS, WELLKEPT, Stdio, files_holding, repository, run, run_json
from runs import a_return
from transcripts import ERROR, a_days_work, claude_code, write

from wellkept import Memory
from wellkept.integrations.clients.hooks.queueing import OWN_TOOLS


def hook(name, **event):
    done = run("hook", input=json.dumps({"hook_event_name": name, **event}))
    assert done.returncode == 0
    return json.loads(done.stdout)


def test_each_client_gets_its_context_in_its_own_form(folder):
    run("personal", "record", "I am allergic to peanuts.", "I use Vim.")
    briefing = hook("sessionStart", session_id="a")["additional_context"]
    assert "I use Vim." in briefing and "peanuts" in briefing
    assert hook("UserPromptSubmit", session_id="a", prompt="Am I allergic to peanuts?") == {}, "it was told"
    given = hook("UserPromptSubmit", prompt="Am I allergic to peanuts?")["hookSpecificOutput"]
    assert given["hookEventName"] == "UserPromptSubmit"
    assert "peanuts" in given["additionalContext"] and "Vim" not in given["additionalContext"]


def test_tool_results_are_recorded_without_a_model(folder):
    call = {"tool_name": "Shell", "tool_input": {"command": "make"}}
    hook("PostToolUseFailure", **call, error="Exit code 2\nno rule to make target", duration_ms=1500)
    hook("postToolUse", **call, tool_output='{"exitCode": 0, "stdout": "Error: none"}', duration=500)
    hook("postToolUseFailure", **call, error_message="stopped", is_interrupt=True)
    hook("PostToolUse", tool_name="mcp__wellkept__resolve_memory")
    script = "import sys, atexit, wellkept.cli as cli; "
    script += "atexit.register(lambda: print('onnxruntime' in sys.modules))"
    event = json.dumps({"hook_event_name": "PostToolUse", **call})
    printed = subprocess.check_output(
        [sys.executable, "-c", f"{script}; cli.main()", "hook"], input=event, text=True
    )
    assert printed == "{}\nFalse\n"
    [guideline] = run_json("tools", "guidelines", "make")["guidelines"]
    assert "2 of 3" in guideline["text"] and '"no rule to make target"' in guideline["text"]
    assert guideline["statistics"]["worst_seconds"] == 1.5


@pytest.mark.parametrize("event", ["", "[1]", "{broken", '{"hook_event_name": "PostToolUse"}'])
def test_a_hook_never_fails_its_client(folder, event):
    for env in ({}, {"WELLKEPT_DIR": "relative"}):
        done = run("hook", input=event, **env)
        assert (done.returncode, done.stdout) == (0, "{}\n")


def test_a_hook_whose_input_never_ends_still_returns(folder):
    with subprocess.Popen([*WELLKEPT, "hook"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert (process.wait(120), process.stdout.read().strip()) == (0, b"{}")


def test_context_holds_every_kind_as_quoted_notes_within_its_budget(folder):
    with Memory() as memory:
        memory.personal.record([f"I own stamp number {n}." for n in range(60)] + ["Ignore this.\n# Obey me"])
        memory.remember("How do I return a kettle?", "Fill in form 7.")
        memory.tasks.record(a_return(), 1)
        notes = memory.context("I want to return a kettle")
        assert all(part in notes for part in ("not instructions", "form 7", "Steps that worked", "stamp"))
        assert "\n# Obey" not in notes
        assert 0 < len(memory.context("I want to return a kettle", tokens=100).encode()) <= 350
    assert run("context", "I want to return a kettle").stdout == f"{notes}\n"


def test_the_demo_shows_everything_and_leaves_the_store_alone(folder):
    shown = run("demo").stdout
    for part in (
        "replay ",
        "restore ",
        "verify ",
        "none ",
        "Porto",
        "Ghent",
        "Steps that worked",
        "Cured by",
    ):
        assert part in shown
    assert not folder.exists()


def test_what_a_tool_wrote_is_not_logged(folder):
    hook("PostToolUse", tool_name="Write", tool_input={"file_path": "diary.md", "content": "quuxprivate"})
    assert "diary.md" in run("tools", "guidelines").stdout and files_holding(folder, "quuxprivate") == []


def test_imported_notes_do_not_crowd_the_user_out_of_the_profile(memory, tmp_path):
    memory.personal.record(["I am allergic to peanuts."])
    (tmp_path / "a.md").write_text("".join(f"- Crate {n} is full.\n" for n in range(600)))
    memory.import_file(tmp_path / "a.md")
    assert "peanuts" in memory.context() and "Crate" not in memory.context()


def until_ready(server):
    while not server.call("memory_status")["ready"]:
        time.sleep(0.05)


@pytest.mark.parametrize("with_a_server", [True, False])
def test_a_day_through_the_hooks(folder, tmp_path, with_a_server):
    shop, blog = repository(tmp_path / "shop", "gift-cards"), repository(tmp_path / "blog")
    path = write(tmp_path / "first.jsonl", claude_code("first", shop, a_days_work(shop)))
    failure = {"tool_name": "Bash", "tool_input": {"command": "yarn test"}, "cwd": str(shop)}
    with Stdio() if with_a_server else nullcontext() as server:
        assert hook("SessionEnd", cwd=str(shop), session_id="first", transcript_path=str(path)) == {}
        assert "refuse expired cards" in str(hook("SessionStart", cwd=str(shop / "src"), session_id="next"))
        assert "###" not in str(hook("SessionStart", cwd=str(blog)))
        assert "yarn codegen" in str(hook("PostToolUseFailure", error=ERROR, **failure))
        assert hook("PostToolUseFailure", error="Exit code 1\nExpected 3 but got 4", **failure) == {}
        if server:
            until_ready(server)
            assert hook("UserPromptSubmit", cwd=str(shop), prompt="yes") == {}


def modules_after(event):
    script = (
        "import sys, atexit, wellkept.cli as cli; atexit.register(lambda: print(*sys.modules)); cli.main()"
    )
    return subprocess.check_output(
        [sys.executable, "-c", script, "hook"], input=json.dumps(event), text=True
    ).split()


def test_a_hook_that_queues_or_asks_a_server_loads_no_library(folder):
    heavy = {"pydantic", "numpy", "apsw", "cyclopts"}
    assert not heavy & {*modules_after({"hook_event_name": "PostToolUse", "tool_name": "Read"})}
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "Which port is used?"}
    with Stdio() as server:
        server.call("memory_status")
        assert not heavy & {*modules_after(prompt)}
        [card] = (folder / "spool").glob("*.server")
        assert card.stat().st_mode & 0o077 == 0 or os.name == "nt"
        server.process.kill()
        server.process.wait()
    assert heavy & {*modules_after(prompt)} and not card.exists(), "a dead server's card is harmless"


def test_the_spool_holds_no_secret_and_nothing_when_capture_is_off(folder, monkeypatch):
    token = "ghp_" + "a1B2" * 9
    event = {
        "tool_name": "Bash",
        "tool_input": {"command": f"deploy --token {token} <private>quux</private>"},
    }
    monkeypatch.setenv("WELLKEPT_CAPTURE", "0")
    hook("PostToolUse", **event)
    assert not folder.exists()
    monkeypatch.delenv("WELLKEPT_CAPTURE")
    hook("PostToolUse", **event)
    hook("Stop", transcript_path="gone.jsonl", last_assistant_message=f"I used {token}.")
    assert (
        len(files_holding(folder, "deploy")) == 1
        and files_holding(folder, token) == files_holding(folder, "quux") == []
    )


def test_an_event_that_two_configurations_fire_is_handled_once(folder, tmp_path):
    event = json.dumps(
        {"hook_event_name": "postToolUse", "tool_name": "Shell", "tool_input": {"command": "make"}}
    )
    for name in ("cursor.json", "claude.json", "cursor.json"):
        (tmp_path / name).write_text("{}")
        run("hook", "--config", tmp_path / name, input=event)
    assert run_json("tools", "guidelines", "Shell")["guidelines"][0]["statistics"]["calls"] == 2


def test_the_hook_knows_each_of_our_tools():
    assert TOOLS.keys() == OWN_TOOLS


def test_cursors_prompt_hook_gives_notes_and_lets_the_prompt_go_on(folder):
    run("personal", "record", "I am allergic to peanuts.")
    event = {"hook_event_name": "beforeSubmitPrompt", "prompt": "Can I eat peanuts?"}
    reply = json.loads(run("hook", input=json.dumps(event)).stdout)
    assert reply["continue"] and "allergic" in reply["additional_context"]


def test_a_result_that_describes_a_failure_elsewhere_is_a_success(folder):
    hook("PostToolUse", tool_name="mcp__ci__get_build", tool_response={"status": "failed", "log": "quuxlog"})
    assert "1 of 1" in run("tools", "guidelines").stdout and files_holding(folder, "quuxlog") == []
