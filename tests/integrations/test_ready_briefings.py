"""The briefing that a start hook finds ready. It is never one that the store would not give."""

import json
import subprocess
import sys
import time

import pytest
from helpers import Stdio, files_holding, repository
from transcripts import a_days_work, claude_code, write

from wellkept import Memory

SCRIPT = (
    "import sys, atexit, wellkept.cli as c; atexit.register(lambda: print('numpy' in sys.modules)); c.main()"
)


@pytest.fixture
def shop(folder, tmp_path):
    shop = repository(tmp_path / "shop")
    (shop / "src/build.sh").touch()
    with Memory() as memory:
        memory.in_project(shop).project.record("Build with src/build.sh, never by hand.", pinned=True)
    return shop


def hook(shop, name="SessionStart", **event):
    """What the agent is told, and whether that was ready."""
    event = json.dumps({"hook_event_name": name, "cwd": str(shop), "session_id": "one"} | event)
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT, "hook"], input=event, text=True)
    reply, opened_the_store = printed.splitlines()
    return json.loads(reply).get("hookSpecificOutput", {}).get(
        "additionalContext", ""
    ), opened_the_store == "False"


def test_it_is_the_same_text_and_goes_on_the_record(shop):
    text, was_ready = hook(shop)
    assert "build.sh" in text and not was_ready
    assert hook(shop, session_id="two") == (text, True)
    assert not hook(shop, source="compact")[1]
    with Memory() as memory:
        told = {one.session_id: [line.form for line in one.told] for one in memory.activity().conversations}
    assert told["two"] == ["whole"]


def test_a_write_a_change_of_the_code_and_a_conversation_each_show_at_once(shop, tmp_path):
    hook(shop)
    with Memory() as memory:
        memory.in_project(shop).project.record("Staging is on port 8443.")
    assert "8443" in hook(shop)[0]
    (shop / "src/build.sh").unlink()
    assert "check: src/build.sh is gone" in hook(shop)[0]
    (shop / ".wellkept/notes").mkdir(parents=True)
    (shop / ".wellkept/notes/a.md").write_text("Logs are kept for a week.")
    assert "a week" in hook(shop)[0]
    transcript = write(tmp_path / "a.jsonl", claude_code("a", shop, a_days_work(shop)))
    hook(shop, "SessionEnd", session_id="a", transcript_path=str(transcript))
    assert "gift card" in hook(shop)[0]


def test_what_is_forgotten_leaves_it(shop, folder):
    hook(shop)
    assert any(name.endswith(".ready") for name in files_holding(folder, "never by hand"))
    with Memory() as memory:
        memory.forget(memory.list()[0].id)
    assert files_holding(folder, "never by hand") == []


def test_a_server_leaves_it_ready_for_the_next_start(shop, folder, tmp_path):
    hook(shop)
    ending = {"session_id": "a", "transcript_path": str(tmp_path / "a.jsonl")}
    write(tmp_path / "a.jsonl", claude_code("a", shop, a_days_work(shop)[:2]))
    with Stdio(cwd=shop):
        hook(shop, "Stop", **ending)
        for _ in range(600):
            if any(name.endswith(".ready") for name in files_holding(folder / "spool", "gift card")):
                break
            time.sleep(0.2)
    hook(shop, "SessionEnd", **ending)
    text, was_ready = hook(shop, session_id="two")
    assert "gift card" in text and was_ready
