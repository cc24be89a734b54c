"""A note with `avoid`, and the hook before a command."""

import json

import pytest
from helpers import files_holding, run, run_json
from repositories import commit, git, repo

from wellkept.language.avoiding import first_avoided

AVOID = ["npx", "git add -A", "git push --force", "rm -rf", "pytest", "git clean dist"]
STOPPED = """npx tsc
cd web && npx tsc
cat a | npx prettier --stdin
CI=1 FOO="a b" npx tsc
sudo -u deploy env X=1 timeout 5 npx tsc
./node/bin/npx tsc > out.txt 2>&1
echo "$(npx tsc -v)"
bash -lc 'npx tsc'
RUN=npx; $RUN tsc
if true; then npx tsc; fi
git -C web add -A
git push origin main --force
rm -f -r build
git clean -f ./dist/"""
PASSED = """echo npx
bunx tsc
npx-check
which npx
command -v npx
git commit -m 'Drop npx; npx is slow'
echo 'run $(npx tsc)'
ls > npx
# npx tsc
git add -p
git push --force-with-lease
rm -r build
uv run pytest"""


@pytest.mark.parametrize("script", STOPPED.splitlines())
def test_a_command_is_found_wherever_it_runs(script):
    assert first_avoided(script, AVOID)


@pytest.mark.parametrize("script", [*PASSED.splitlines(), "cat > a.sh <<EOF\nnpx tsc\nEOF"])
def test_text_that_only_names_it_passes(script):
    assert first_avoided(script, AVOID) == ""


def before(command, cwd, name="PreToolUse", tool="Bash", session="a", **env):
    event = {"hook_event_name": name, "tool_name": tool, "tool_input": {"command": command}}
    done = run("hook", input=json.dumps(event | {"cwd": str(cwd), "session_id": session}), **env)
    assert done.returncode == 0
    return json.loads(done.stdout)


def test_it_refuses_once_in_its_own_project_and_never_approves(backend, folder, tmp_path):
    shop, blog = repo(tmp_path / "shop"), repo(tmp_path / "blog")
    note = run_json("project", "record", "Always use bunx here.", "--avoid", "npx", "--project", shop)
    no_models = {"WELLKEPT_MODEL_DIR": str(tmp_path / "none"), "WELLKEPT_OFFLINE": "1"}

    refusal = before("npx tsc", shop, **no_models)["hookSpecificOutput"]

    assert (
        refusal["permissionDecision"] == "deny" and "Always use bunx" in refusal["permissionDecisionReason"]
    )
    assert [before("npx tsc", shop), before("bunx tsc", shop), before("npx vite", blog)] == [{}] * 3
    assert before("npx tsc", shop, "BeforeTool", "run_shell_command", "b")["decision"] == "deny"
    assert before("npx tsc", shop, "preToolUse", "Shell", "c")["permission"] == "deny"
    run("forget", note["memories"][0]["id"], "--yes")
    assert before("npx vite", shop) == {} and files_holding(folder, "bunx") == []


def test_a_fault_of_ours_lets_the_command_run(folder, tmp_path):
    run(
        "project",
        "record",
        "Always use bunx here.",
        "--avoid",
        "npx",
        "--project",
        shop := repo(tmp_path / "shop"),
    )
    (rules,) = folder.glob("spool/*.avoided")
    rules.write_text('[{"avoid": 1}]')
    assert before("npx tsc", shop) == {}


def test_a_shared_rule_holds_where_and_while_its_file_is_there(folder, tmp_path):
    shop, rule = repo(tmp_path / "shop"), "---\navoid: [npx]\n---\nAlways use bunx here."
    git(shop, "worktree", "add", "-b", "old", old := tmp_path / "old")
    assert before("npx a", shop) == {}
    commit(shop, "Add a rule", {".wellkept/notes/bunx.md": rule, "web/index.js": ""})
    assert "Always use bunx" in json.dumps(before("npx b", shop / "web"))
    before("", old, "SessionStart")
    assert before("npx c", old) == {} and before("npx d", shop) != {}
    (shop / ".wellkept/notes/bunx.md").write_text(rule.replace("[npx]", "[yarn]"))
    assert before("npx e", shop) == {} and before("yarn f", shop) != {}
    run("forget", run_json("recall", "bunx", "--project", shop)["memories"][0]["id"])
    assert files_holding(folder, "Always use") == []


def test_a_start_names_a_shared_file_that_has_broken_since_the_last(folder, tmp_path):
    commit(shop := repo(tmp_path / "shop"), "Add a note", {".wellkept/notes/bunx.md": "Use bunx."})
    assert "not read" not in json.dumps(before("", shop, "SessionStart"))
    (shop / ".wellkept/notes/bunx.md").write_text("<<<<<<< HEAD\nUse bunx.\n=======\nNo.\n>>>>>>> side\n")
    for session in "bc":
        assert "conflict marker" in json.dumps(before("", shop, "SessionStart", session=session))


def test_the_users_own_shared_rule_holds_on_a_branch_without_its_file(folder, tmp_path):
    git(shop := repo(tmp_path / "shop"), "switch", "-c", "side")
    note = run_json("project", "record", "Always use bunx here.", "--avoid", "npx", "--project", shop)
    run("share", note["memories"][0]["id"], "--project", shop)
    commit(shop, "Share a note", {})
    git(shop, "switch", "main")
    assert before("npx a", shop) != {}
    git(shop, "switch", "side")
    next(shop.glob(".wellkept/notes/*")).write_text("Either will do now.")
    assert before("npx b", shop) == {}


@pytest.mark.parametrize("option", [["--avoid", "npx", "git add -A"], ["--files", "a.py", "b.py"]])
def test_a_second_value_of_an_option_is_not_stored_as_a_note(folder, tmp_path, option):
    done = run("project", "record", "Keep it so.", *option, "--project", repo(tmp_path / "shop"))
    assert done.returncode == 1 and "again before each further" in done.stderr
