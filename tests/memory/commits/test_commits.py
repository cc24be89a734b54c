"""Commits as memories, in real repositories."""

import io
import json
import os

import pytest
from helpers import call, run
from repositories import commit, git, repo
from transcripts import claude_code, shell, write

from wellkept.models.errors import InvalidInputError

WHY = (
    "Raise the retry limit to 7\n\nThe payment gateway drops up to six attempts during its nightly failover."
)


@pytest.fixture
def shop(tmp_path):
    folder = repo(tmp_path / "shop", "https://example.com/acme/shop.git", first=False)
    commit(folder, "Add the basket page", {"web/basket.js": "basket"})
    commit(folder, WHY, {"src/retry.py": "LIMIT = 7\n" + "# Tries again.\n" * 20})
    commit(folder, "Fix a typo in the footer", {"web/footer.js": "footer"})
    return folder


def titles(memory, **filters):
    return [one.title for one in memory.browsing.browse(kind="commit", **filters).memories]


def test_a_question_finds_the_commit_that_says_why(memory, shop):
    here = memory.in_project(shop)
    assert here.import_commits().added == {"commit": 3}

    found = here.recall("Why is the retry limit 7?")

    assert (
        found.memories[0].content == WHY and f"commit {found.memories[0].commit[:10]}" in found.prompt_context
    )
    opened = call(here, "get_memory", memory_id=found.memories[0].id[:6])
    assert (opened["files"], opened["speaker"]) == (["src/retry.py"], "t")
    assert (
        call(here, "recall_memory", query="Who wrote Emma?")["message"] == "Nothing on record bears on this."
    )
    assert memory.in_project("blog").recall("Why is the retry limit 7?").memories == []


def test_only_what_is_new_is_added_and_no_diff_bot_or_bare_merge(memory, shop):
    here = memory.in_project(shop)
    here.import_commits()
    git(shop, "switch", "-c", "side")
    commit(shop, "Bump left-pad", {"lock": "1"}, author="renovate[bot] <1+renovate[bot]@example.com>")
    signed = "Cache prices\n\nDB_PASSWORD=hunter2x9 is read once.\n\nSigned-off-by: Ada <ada@example.com>"
    commit(shop, signed, {"src/prices.py": "quuxcontents"})
    git(shop, "switch", "-")
    git(shop, "merge", "--no-ff", "--no-edit", "side")

    assert here.import_commits(dry_run=True).added == {"commit": 1}
    result = here.import_commits()

    assert (result.added, result.already_there) == ({"commit": 1}, 3)
    here.export(file := io.StringIO())
    assert "Cache prices" in file.getvalue()
    assert [
        word for word in ("quuxcontents", "hunter2x9", "ada@", "left-pad", "Merge") if word in file.getvalue()
    ] == []


def test_a_rebase_moves_a_commit_and_a_rewording_replaces_it(memory, shop):
    here = memory.in_project(shop)
    git(shop, "switch", "-c", "side", "HEAD~1")
    commit(shop, "Round prices", {"a": "1"})
    commit(shop, "Tax by contry", {"b": "1"})
    here.import_commits()
    git(shop, "rebase", "main")
    git(shop, "commit", "--amend", "-m", "Tax by country")

    result = here.import_commits()

    assert (result.added, result.archived) == ({"commit": 2}, 1)
    assert titles(here, state="archived") == ["Tax by contry"]
    (moved,) = here.browsing.browse("Round prices", kind="commit", limit=1).memories
    assert moved.commit == git(shop, "rev-parse", "HEAD~1")


def test_a_reverted_commit_says_so_and_follows_its_revert(memory, shop):
    git(shop, "revert", "--no-edit", "HEAD~1")
    (here := memory.in_project(shop)).import_commits()
    revert, reverted = here.recall("Does the payment gateway drop attempts in a failover?").memories[:2]
    assert (reverted.content, reverted.check, reverted.maybe_outdated_by) == (
        WHY,
        "it was reverted",
        revert.id,
    )


def test_a_shallow_clone_takes_nothing_away_and_blames_no_files(memory, shop, tmp_path):
    git(tmp_path, "clone", "--depth=1", shop.as_uri(), "shallow")
    git(shallow := tmp_path / "shallow", "remote", "set-url", "origin", "https://example.com/acme/shop.git")

    result = memory.in_project(shallow).import_commits()

    assert result.added == {"commit": 1} and "shallow" in result.warnings[0]
    assert memory.in_project(shallow).recall("src/retry.py", kinds=["commit"]).memories == []
    assert memory.in_project(shop).import_commits().added == {"commit": 2}
    assert memory.in_project(shallow).import_commits().archived == 0


def test_a_path_gives_what_touched_it_across_renames(memory, shop, tmp_path):
    here = memory.in_project(shop)
    edit = {
        "type": "tool_use",
        "id": "e",
        "name": "Edit",
        "input": {"file_path": f"{shop}/src/retry.py", "new_string": "x"},
    }
    turns = [("user", "Make the waits between attempts longer."), ("assistant", [edit])]
    turns += [("user", [{"type": "tool_result", "tool_use_id": "e", "content": "ok"}])]
    turns += [
        *shell(1, 'git commit -am "Wait longer between attempts"', "1 file changed"),
        ("assistant", "Done."),
    ]
    commit(shop, "Wait longer between attempts", {"src/retry.py": "LIMIT = 7\n" + "# Tries again.\n" * 21})
    here.import_file(write(tmp_path / "a.jsonl", claude_code("a", shop, turns)))
    here.project.record(["Never lower the limit in src/retry.py."])
    git(shop, "mv", "src/retry.py", "src/backoff.py")
    commit(shop, "Give the module a better name", {})
    here.import_commits()

    for path in ("src/backoff.py", "backoff.py", f"{shop}/src/backoff.py", "src/retry.py:12"):
        found = here.recall(path, top_k=5).memories
        assert [one.kind for one in found] == ["project", "message", "commit", "commit", "commit"], path
        assert found[-1].content == WHY
    asked = here.recall("What happened to `src/backoff.py`?").memories
    assert "Never lower the limit in src/retry.py." in [one.content for one in asked]
    assert "message" in [one.kind for one in asked]
    (made,) = call(here, "get_memory", memory_id=found[1].id)["commits"]
    assert made["title"] == "Wait longer between attempts"
    assert call(here, "get_memory", memory_id=made["id"])["conversation_id"] == found[1].id[:6]


def test_forgetting_and_exclusion_reach_commits(memory, shop):
    here = memory.in_project(shop)
    here.import_commits()
    here.forget_memories(about="footer")
    assert here.forget_memories(about="footer", dry_run=False).memory_ids
    assert here.import_commits().added == {} and len(titles(here)) == 2
    memory.projects.exclude(str(shop))
    commit(shop, "Something confidential", {"c": "1"})
    assert "excluded" in here.import_commits().warnings[0] and len(titles(here)) == 2


def test_with_hooks_new_commits_follow_by_themselves(backend, shop):
    assert "Added: 3 (3 commit)" in run("import", "--from", "git", "--project", shop).stdout
    commit(shop, "Keep the basket for 30 days\n\nCustomers come back after pay day.", {"web/basket.js": "30"})

    run("hook", input=json.dumps({"hook_event_name": "Stop", "cwd": str(shop), "session_id": "s"}))

    assert "pay day" in run("recall", "Why do we keep the basket for 30 days?", "--project", shop).stdout


@pytest.mark.skipif(os.name == "nt", reason="needs a shell script")
def test_no_program_that_the_repository_names_is_run(memory, shop, tmp_path):
    (program := tmp_path / "program").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    (shop / ".gitattributes").write_text("* diff=own\n")
    for name in ("core.fsmonitor", "core.pager", "diff.external", "diff.own.textconv", "gpg.program"):
        git(shop, "config", name, program)
    git(shop, "config", "log.showSignature", "true")
    assert memory.in_project(shop).import_commits().added and not (tmp_path / "ran").exists()
    git(shop, "status")
    assert (tmp_path / "ran").exists()


def test_a_folder_that_is_no_repository_is_refused(memory, tmp_path):
    with pytest.raises(InvalidInputError, match="no git repository"):
        memory.in_project(tmp_path).import_commits()
