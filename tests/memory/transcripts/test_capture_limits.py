"""What is excluded is never captured, and what is queued is never lost without a word."""

import json
import shutil

import pytest
from helpers import call, files_holding, run
from repositories import codex, git, repo
from transcripts import claude_code, shell, write

from wellkept import InvalidInputError, Memory, spool

SHOP = "git@example.com:team/shop.git"
pytestmark = pytest.mark.usefixtures("home")


@pytest.fixture
def store(backend, no_models):
    with Memory(role="command") as memory:
        yield memory


def hook(name, folder, env=None, **fields):
    event = {"hook_event_name": name, "cwd": str(folder), "session_id": "one", **fields}
    assert not run("hook", input=json.dumps(event), **env or {}).stderr


def ran(folder, command, **more):
    hook("PostToolUse", folder, tool_name="Bash", tool_input={"command": command}, **more)


def said(memory):
    return sorted(one.response for one in memory.list(kind="message") if one.type != "summary")


def imported(memory, tmp_path, folder):
    lines = claude_code(folder.name, folder, [("user", "The buyer is Frobnitz.")])
    return memory.import_file(write(tmp_path / "talk.jsonl", lines)).added


def test_exclusion_covers_all_that_lies_in_the_folder_or_came_out_of_it(memory, tmp_path):
    inner = repo(tmp_path / "clients/inner", "git@example.com:client/inner")
    git(inner, "worktree", "add", tmp_path / "tree")
    memory.in_project(inner).project.record(["It is on record."])
    memory.projects.exclude(str(tmp_path / "clients"))
    memory.projects.exclude(str(repo(tmp_path / "shop", SHOP)))
    git(clone := repo(tmp_path / "clone", SHOP), "submodule", "add", repo(tmp_path / "lib"), "lib")
    for folder in (inner, tmp_path / "tree", tmp_path / "clients/gone", clone / "lib"):
        assert not imported(memory, tmp_path, folder), folder
    assert not imported(memory.in_project("other"), tmp_path, inner)
    git(inner, "worktree", "remove", tmp_path / "tree")
    assert not imported(memory, tmp_path, tmp_path / "tree")
    assert not memory.import_file(write(tmp_path / "c.jsonl", codex("c", "/gone/x", SHOP, "Hello."))).added
    assert imported(memory, tmp_path, repo(tmp_path / "clients-of-mine"))
    with pytest.raises(InvalidInputError, match="part of clients"):
        memory.projects.exclude(str(inner), False)


def test_exclusion_outlasts_a_new_remote_and_a_move(memory, tmp_path):
    for folder in (shop := repo(tmp_path / "shop", SHOP), blog := repo(tmp_path / "blog")):
        memory.projects.exclude(str(folder))
    git(shop, "remote", "set-url", "origin", "git@example.com:team/store")
    assert not imported(memory, tmp_path, shop)
    assert not imported(memory, tmp_path, blog.rename(tmp_path / "journal"))


def test_hooks_write_no_word_of_an_excluded_project(store, folder, tmp_path):
    store.projects.exclude(str(repo(tmp_path / "shop", SHOP)))
    store.in_project("ledger").project.record(["It is on record."])
    store.projects.exclude("ledger")
    clone = repo(tmp_path / "clone", SHOP)
    ran(clone, "grep Quuxle")
    ran(blog := repo(tmp_path / "blog"), "grep Quuxle", env={"WELLKEPT_PROJECT": "Ledger"})
    hook("Stop", repo(clone / "inner"), transcript_path="/none", last_assistant_message="Quuxle.")
    ran(blog, "grep Zorblax")
    assert not files_holding(folder, "Quuxle") and files_holding(folder, "Zorblax")


def test_a_worktree_that_is_removed_before_the_queue_is_read_is_still_its_repositorys(store, tmp_path):
    shop, blog = repo(tmp_path / "shop"), repo(tmp_path / "blog")
    store.projects.exclude(str(shop))
    for main in (shop, blog):
        git(main, "worktree", "add", tree := tmp_path / f"{main.name}-tree")
        lines = claude_code(main.name, tree, [("user", f"In {main.name}.")])
        hook("Stop", tree, transcript_path=str(write(tmp_path / f"talks/{main.name}.jsonl", lines)))
        ran(tree, "make")
        git(main, "worktree", "remove", tree)
    store.read_spool()
    store.import_file(tmp_path / "talks")
    assert said(store) == ["In blog."] and store.projects.names() == ["blog", "shop"]


def test_what_was_said_while_excluded_stays_out_by_its_time(memory, tmp_path):
    shop = repo(tmp_path / "shop")
    lines = claude_code("one", shop, [("user", "Before.")], ids="a")
    memory.projects.exclude(str(shop))
    lines += claude_code(
        "one", shop, [("user", "Quuxle."), *shell(1, "grep Quuxle", "Exit 1", True)], ids="b"
    )
    memory.projects.exclude(str(shop), False)
    lines += claude_code("one", shop, [("user", "After.")], ids="c")
    lines.append({"type": "ai-title", "sessionId": "one", "aiTitle": "About Quuxle"})
    result = memory.import_file(write(tmp_path / "one.jsonl", lines))
    assert said(memory) == ["After.", "Before."] and "excluded" in result.warnings[0]
    assert result.log_entries == 0 and not memory.search("Quuxle").memories


def test_what_a_hook_saw_while_excluded_stays_out_though_it_has_no_time(store, tmp_path):
    def turn(text):
        lines.append({"role": "user", "message": {"content": text}})
        hook("stop", shop, transcript_path=str(write(tmp_path / "one.jsonl", lines)))

    shop, lines = repo(tmp_path / "shop"), []
    store.projects.exclude(str(shop))
    turn("Quuxle.")
    store.projects.exclude(str(shop), False)
    turn("After.")
    store.read_spool()
    assert said(store) == ["After."]


def test_one_bad_event_is_set_aside_and_reported_and_the_others_are_kept(store, tmp_path):
    queue, shop = store._base.engine.spool, repo(tmp_path / "shop")
    where = {"workspace": "default", "folder": str(shop)}
    for name in ("deploy", " ", "deploy"):
        spool.put(queue, where | {"call": {"tool_name": name, "success": True}})
    (queue / "0.json").write_text("{")
    store.read_spool()
    assert [one.statistics.calls for one in store.tools.guidelines()] == [2]
    [warning] = [one for one in call(store, "memory_status")["warnings"] if "hooks" in one]
    assert "taken in: 2" in warning and "tool_name" in warning and not spool.waiting(queue)
    shutil.rmtree(queue / "set-aside")
    assert not any("hooks" in one for one in store.status().warnings)


def test_doctor_reports_a_transcript_that_was_missing_and_takes_it_in_once_it_is_back(store, tmp_path):
    def found():
        findings = json.loads(run("doctor", "--json").stdout)["findings"]
        return [(one["state"], one["detail"]) for one in findings if one["part"] == "queue"]

    path = write(tmp_path / "one.jsonl", claude_code("one", tmp_path, [("user", "Hello.")]))
    for _ in range(2):
        hook("Stop", tmp_path, transcript_path=str(path), last_assistant_message="Hello.")
    hook("SessionEnd", tmp_path, transcript_path=str(tmp_path / "never-written.jsonl"))
    away = path.rename(tmp_path / "away")
    [(state, detail)] = found()
    assert state == "broken" and f"taken in: 1 ({path} is gone)" in detail
    away.rename(path)
    assert [state for state, _ in found()] == ["mended"] and said(store) == ["Hello."]


def test_the_middle_of_a_long_message_is_kept(store, tmp_path):
    half = "".join(f"Step {number} of the plan is as before.\n" for number in range(1000))
    plan = f"{half}Rotate the ledger on Fridays.\n{half}".strip()
    store.import_file(write(tmp_path / "one.jsonl", claude_code("one", tmp_path, [("user", plan)])))
    assert [one.response for one in store.list(kind="message", type="conversation")] == [plan]
