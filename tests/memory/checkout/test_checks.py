"""Notes and rule files against the code, in real repositories."""

import json
import shutil

import pytest
from helpers import call, run
from repositories import commit, git, repo

SCRIPT = "".join(f"console.log({number})\n" for number in range(30))
FILES = {
    "scripts/check-baselines.ts": SCRIPT,
    "package.json": json.dumps({"scripts": {"test:e2e": "playwright test", "lint": "biome"}}, indent=1),
    "Makefile": "seed: deps\n\tpython seed.py\n",
    "src/tax.py": "def round_cents(amount):\n    return amount\n",
}


@pytest.fixture
def shop(tmp_path):
    commit(folder := repo(tmp_path / "shop"), "Begin", FILES)
    return folder


def check_of(here, note):
    return here.project.get(note.id).check


def noted(here, text):
    return here.project.record([text]).memories[0]


def test_a_renamed_script_is_named_in_recall_in_get_memory_and_in_the_contents(memory, shop):
    note = noted(here := memory.in_project(shop), "Before a release, run `bun scripts/check-baselines.ts`.")
    commit(shop, "Edit it", {"scripts/check-baselines.ts": f"{SCRIPT}// more\n"})
    assert check_of(here, note) is None

    git(shop, "mv", "scripts/check-baselines.ts", "scripts/verify.ts")
    assert check_of(here, note) == "scripts/check-baselines.ts was renamed to scripts/verify.ts"
    renamed = commit(shop, "Rename it", {})[:7]
    git(shop, "mv", "scripts", "tools")
    commit(shop, "Move them", {})

    expected = f"scripts/check-baselines.ts was renamed to tools/verify.ts in commit {renamed}"
    assert expected in here.recall("What do I run before a release?").prompt_context
    assert expected in call(here, "get_memory", memory_id=note.id)["check"]
    assert expected in here.recall().prompt_context
    here.update(note.id, response="Before a release, run `bun tools/verify.ts`.")
    assert check_of(here, note) is None


@pytest.mark.parametrize(
    ("text", "change", "said"),
    [
        (
            "Use npm run test:e2e for the browser.",
            {"package.json": FILES["package.json"].replace("test:e2e", "e2e")},
            "the task `test:e2e` of package.json was renamed to e2e",
        ),
        (
            "Run `make seed` first.",
            {"Makefile": "all:\n\techo seed\n"},
            "the task `seed` of Makefile is gone, since commit",
        ),
        (
            "Always go through `round_cents()`.",
            {"src/tax.py": "", "NOTES.md": "round_cents"},
            "`round_cents` is gone, since commit",
        ),
        ("Always go through `round_cents()`.", {"src/tax.py": "", "src/money.py": FILES["src/tax.py"]}, ""),
        ("Rates are in tax.py.", {"src/tax.py": None, "lib/tax.py": FILES["src/tax.py"]}, ""),
        (
            "Logs are in /var/log/src/tax.py and deploy/app.conf, or at https://example.com/src/tax.py",
            {"src/tax.py": None},
            "",
        ),
        ("We make seed packets.", {"Makefile": ""}, ""),
    ],
)
def test_only_what_existed_and_is_gone_raises_a_check(memory, shop, text, change, said):
    note = noted(here := memory.in_project(shop), text)
    commit(shop, "Change", change)
    assert (check_of(here, note) or "")[: len(said) or None] == said


def test_what_git_ignores_is_not_watched(memory, shop):
    commit(shop, "Ignore", {".gitignore": "dist/\n", "dist/app.js": "built"})
    note = noted(here := memory.in_project(shop), "The bundle is dist/app.js.")
    shutil.rmtree(shop / "dist")
    assert check_of(here, note) is None


def test_each_checkout_is_asked_for_itself(memory, shop, tmp_path):
    git(shop, "worktree", "add", "-b", "vouchers", side := tmp_path / "side")
    commit(side, "Add vouchers", {"src/vouchers.py": "RATE = 1\n"})
    note = noted(memory.in_project(side), "Voucher rates are in src/vouchers.py.")

    assert check_of(memory.in_project(side), note) is None
    assert check_of(memory.in_project(shop), note) == "src/vouchers.py exists only on the branch vouchers"
    shutil.rmtree(side)
    shutil.rmtree(shop)
    assert "is gone" in check_of(memory.in_project("shop"), note)


def test_a_note_that_was_stored_earlier_is_watched_for_what_once_existed(memory, shop):
    memory.in_project("shop").project.record(
        ["Rounding is in src/tax.py, by `round_cents`, and never in lib/other.py."]
    )
    removed = commit(shop, "Remove it", {"src/tax.py": None})[:7]
    (found,) = memory.in_project(shop).recall("Where is rounding done?").memories
    assert [part.partition(" of ")[0] for part in found.check.split("; ")] == [
        f"src/tax.py is gone, since commit {removed}",
        f"`round_cents` is gone, since commit {removed}",
    ]


def test_the_command_gives_file_and_line_with_no_store_no_model_and_no_program_of_the_repository(
    folder, shop, tmp_path
):
    rules = "# Rules\n\nSee @docs/more.md and the example my/own/file.py.\n\n```sh\nmake seed\n```\n"
    commit(
        shop,
        "Add rules",
        {
            "CLAUDE.md": rules,
            "docs/more.md": "- Tax is in `src/tax.py`.\n",
            "tests/fixtures/AGENTS.md": "src/tax.py",
        },
    )
    assert run("check", "--project", shop).returncode == 0
    commit(shop, "Tidy", {"Makefile": "", "src/tax.py": None, ".gitattributes": "* diff=own filter=own\n"})
    (program := tmp_path / "program").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    for name in ("core.fsmonitor", "diff.external", "diff.own.textconv", "filter.own.clean", "core.pager"):
        git(shop, "config", name, program)

    done = run("check", "--project", shop, WELLKEPT_MODEL_DIR=str(tmp_path / "no-models"))

    assert done.returncode == 1
    assert [line.partition(", since")[0] for line in done.stdout.splitlines()] == [
        "CLAUDE.md:6: the task `seed` of Makefile is gone",
        "docs/more.md:1: src/tax.py is gone",
    ]
    assert [path for path in (folder, tmp_path / "no-models", tmp_path / "ran") if path.exists()] == []


def test_the_command_lists_stored_notes_too(backend, shop):
    run("project", "record", "Tax is in src/tax.py.", "--title", "Where tax is", "--project", shop)
    commit(shop, "Remove it", {"src/tax.py": None})
    done = run("check", "--project", shop)
    assert done.returncode == 1 and '"Where tax is": src/tax.py is gone' in done.stdout
