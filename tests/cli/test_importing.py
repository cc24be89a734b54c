"""A bare `wellkept import`, in a home folder with several clients and projects."""

import re

import pytest
from helpers import run, run_json
from repositories import codex, commit, repo
from transcripts import a_days_work, claude_code, write

MEMORY = """---
name: release_day
description: Releases are cut on Thursdays
type: project
---
Releases are cut on Thursdays.

**Why:** support is fully staffed on Fridays.

**How to apply:** merge nothing risky on Wednesday evening.
"""
CODEX_MEMORY = """# Task Group: Tuning the basket cache
scope: Caching in the basket service.
applies_to: cwd={shop}; reuse_rule=this checkout only

## Task 1: Tune it, success

### keywords
- quuxkeyword

## Reusable knowledge
- The basket cache lives for 90 seconds.

# Task Group: Blog theme
applies_to: cwd={blog}; reuse_rule=always

## Reusable knowledge
- The blog's theme is quuxtheme.
"""


@pytest.fixture
def shop(home, monkeypatch):
    shop, blog = repo(home / "shop", "https://example.com/acme/shop"), repo(home / "blog")
    commit(shop, "Add the rules", {"AGENTS.md": "- Money is kept in whole cents.\n"})
    for folder in (shop, blog):
        kept = home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(folder))
        write(kept / "a.jsonl", claude_code(folder.name, folder, a_days_work(folder)))
        (kept / "memory").mkdir()
        (kept / "memory/MEMORY.md").write_text("- [Release day](release_day.md) — when\n")
        (kept / "memory/release_day.md").write_text(
            MEMORY.replace("Thursdays", "Mondays") if folder == blog else MEMORY
        )
    write(
        home / ".codex/sessions/a.jsonl",
        codex("c", "/gone/shop", "git@example.com:acme/shop.git", "Tidy the basket page."),
    )
    (home / ".codex/memories/rollout_summaries").mkdir(parents=True)
    (home / ".codex/memories/MEMORY.md").write_text(CODEX_MEMORY.format(shop=shop, blog=blog), "utf-8")
    monkeypatch.chdir(shop)
    return shop


def test_it_shows_what_there_is_and_changes_nothing_unasked(shop):
    shown = run("import").stdout
    assert shown.splitlines() == [
        "Found for shop:",
        "  The git log: 2 commits",
        "  Rule files: 1 note",
        "  Transcripts of claude-code: 1 conversation",
        "  The memory of claude-code: 1 note",
        "  Transcripts of codex: 1 conversation",
        "  The memory of codex: 1 note",
        "Nothing was imported. Add --yes to go ahead.",
    ]
    assert run_json("projects", "list")["projects"] == []


def test_it_takes_only_this_repositorys_and_each_memory_whole(shop):
    assert "wellkept learn" in run("import", "--yes").stdout

    assert [project["name"] for project in run_json("projects", "list")["projects"]] == ["shop"]
    notes = {
        note.get("title"): note["response"] for note in run_json("list", "--kind", "project")["memories"]
    }
    assert notes == {
        None: "Money is kept in whole cents.",
        "Releases are cut on Thursdays": MEMORY.rpartition("---\n")[2].strip(),
        "Tuning the basket cache": "Caching in the basket service.\n\n## Reusable knowledge\n"
        "- The basket cache lives for 90 seconds.",
    }
    assert run("import").stdout == "There is nothing new to read here.\n"


def test_outside_a_repository_it_says_what_to_give(home):
    assert "No repository was found here" in run("import").stderr
