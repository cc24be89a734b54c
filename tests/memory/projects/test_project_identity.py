"""One repository is one project, and two are two. The repositories here are real."""

import os
import shutil

import pytest
from repositories import codex, git, repo
from transcripts import claude_code, shell, write

from wellkept.language.remotes import parse_remote
from wellkept.models.records import LogEntry

SHOP = "git@example.com:team/shop.git"
pytestmark = pytest.mark.usefixtures("home")


def noted(memory, folder, text="Releases are cut on Thursdays."):
    return memory.in_project(folder).project.record([text])


def name(memory, folder):
    return memory.in_project(folder).project.name


def as_release_0_2_had(memory, project, *keys):
    entries = [LogEntry(workspace=memory.workspace, log="projects", topic=project, id=key) for key in keys]
    memory._base.store.append([*entries, entries[0].model_copy(update={"id": f"name:{project}"})])


@pytest.mark.parametrize(
    "urls",
    [
        [
            "git@ssh.dev.azure.com:v3/acme/Web%20Shop/shop",
            "https://acme@dev.azure.com/acme/Web%20Shop/_git/shop",
            "https://acme.visualstudio.com/DefaultCollection/Web Shop/_git/shop",
            "acme@vs-ssh.visualstudio.com:v3/acme/Web%20Shop/shop",
        ],
        ["https://dev.azure.com/acme/_git/shop", "git@ssh.dev.azure.com:v3/acme/shop/shop"],
        ["ssh://git@ssh.github.com:443/acme/shop.git", "https://me:secret@github.com/Acme/shop/"],
        ["https://git.example.com/scm/web/shop.git", "ssh://git@git.example.com:7999/web/shop.git"],
    ],
)
def test_a_hosts_spellings_of_one_repository_are_one_address(urls):
    [address] = {parse_remote(url).address for url in urls}
    assert address.endswith("/shop") and "secret" not in address


@pytest.mark.parametrize(
    "setup",
    [
        [("remote", "add", "origin", "work:team/shop.git")],
        [("remote", "add", "origin", "team:shop")],
        [("remote", "add", "origin", SHOP), ("remote", "set-url", "--add", "origin", "git@x.example:y/copy")],
        [("remote", "add", "origin", "git@example.com:me/shop"), ("remote", "add", "upstream", SHOP)],
        [("config", "include.path", "~/remotes")],
    ],
    ids=["ssh alias", "insteadOf", "second url", "fork", "included file"],
)
@pytest.mark.parametrize("order", [1, -1])
def test_clones_are_one_project_however_git_reaches_them(memory, home, tmp_path, setup, order):
    (home / ".ssh").mkdir()
    (home / ".ssh/config").write_text("Host work\n  HostName example.com\n")
    (home / "remotes").write_text(f'[remote "origin"]\nurl = {SHOP}\n')
    git(home, "config", "--global", "url.https://example.com/team/.insteadOf", "team:")
    plain, other = repo(tmp_path / "plain", "https://example.com/team/shop"), repo(tmp_path / "other")
    for command in setup:
        git(other, *command)
    for folder in [plain, other][::order]:
        assert not noted(memory, folder).warnings
    assert memory.projects.names() == ["shop"]


def test_two_products_of_one_template_stay_apart_and_the_merge_is_named(memory, tmp_path):
    noted(memory, starter := repo(tmp_path / "starter", "git@example.com:lib/starter"))
    for product in ("shop", "blog"):
        git(tmp_path, "clone", "--origin", "upstream", starter, product)
        git(tmp_path / product, "remote", "set-url", "upstream", "git@example.com:lib/starter")
        git(tmp_path / product, "remote", "add", "origin", f"git@example.com:me/{product}")
        assert f"merge {tmp_path / product} starter`" in noted(memory, tmp_path / product).warnings[0]
        assert not memory.in_project(tmp_path / product).recall("releases").warnings
    assert memory.projects.names() == ["blog", "shop", "starter"]
    assert memory.projects.get("shop").maybe_same_as == ["starter"]
    memory.projects.merge("shop", "starter")
    assert memory.projects.get("starter").maybe_same_as == []


def test_a_renamed_remote_keeps_its_project_and_another_repository_in_its_folder_does_not(memory, tmp_path):
    noted(memory, folder := repo(tmp_path / "shop", SHOP))
    git(folder, "remote", "set-url", "origin", "git@example.com:team/store.git")
    assert name(memory, folder) == "shop"
    for url in ("git@example.com:rival/shop.git", None):
        shutil.rmtree(folder)
        assert name(memory, repo(folder, url)) == "shop-2"


def test_a_moved_repository_keeps_its_project_and_a_copy_is_asked_about(memory, tmp_path):
    noted(memory, old := repo(tmp_path / "shop"))
    copy = shutil.copytree(old, tmp_path / "copy")
    assert name(memory, copy) == "copy" and "merge" in memory.in_project(copy).recall().warnings[0]
    assert noted(memory, old.rename(tmp_path / "store")).memories[0].project == "shop"
    assert name(memory, repo(old)) == "shop-2"


def test_a_repository_that_was_empty_at_its_first_note_can_be_moved_later(memory, tmp_path):
    git(tmp_path, "init", "shop")
    noted(memory, tmp_path / "shop")
    git(tmp_path / "shop", "commit", "--allow-empty", "-m", "Begin")
    noted(memory, tmp_path / "shop")
    assert name(memory, (tmp_path / "shop").rename(tmp_path / "store")) == "shop"


def test_the_merge_that_a_warning_names_works_for_a_moved_plain_folder(memory, tmp_path):
    (old := tmp_path / "a/thesis").mkdir(parents=True)
    noted(memory, old)
    new = (tmp_path / "a").rename(tmp_path / "b") / "thesis"
    assert f"`wellkept projects merge {new} thesis`" in memory.in_project(new).recall().warnings[0]
    memory.projects.merge(str(new), "thesis")
    assert "Thursdays" in memory.in_project(new).recall("When are releases cut?").prompt_context


@pytest.mark.parametrize("exists", [True, False])
def test_a_plain_folder_does_not_join_the_folders_in_it(memory, tmp_path, exists):
    folders = [tmp_path / "papers" / part for part in ("", "merger", "play")]
    for folder in folders:
        if exists:
            folder.mkdir()
        noted(memory, folder)
    assert memory.projects.names() == ["merger", "papers", "play"]


def test_a_worktree_is_still_known_once_it_is_removed(memory, tmp_path):
    git(main := repo(tmp_path / "shop"), "worktree", "add", tree := tmp_path / "feature")
    noted(memory, main)
    git(main, "worktree", "remove", tree)
    assert name(memory, tree / "src") == "shop"
    assert name(memory, repo(tree)) == "feature"


def test_projects_of_release_0_2_are_found_and_its_splits_are_named(memory, tmp_path):
    as_release_0_2_had(memory, "by-ssh", "remote:ssh.dev.azure.com/v3/acme/web/shop", "folder:/gone/shop")
    assert name(memory, repo(tmp_path / "new", "https://dev.azure.com/acme/web/_git/shop")) == "by-ssh"
    first, second = repo(tmp_path / "first", SHOP), repo(tmp_path / "second", SHOP)
    git(second, "remote", "set-url", "--add", "origin", "git@x.example:y/copy")
    as_release_0_2_had(memory, "shop", "remote:example.com/team/shop", f"folder:{first}")
    as_release_0_2_had(memory, "copy", "remote:x.example/y/copy", f"folder:{second}")
    assert [name(memory, folder) for folder in (first, second)] == ["shop", "copy"]
    assert "merge copy shop`" in noted(memory, second).warnings[0]
    assert memory.projects.get("shop").maybe_same_as == ["copy"]


def test_nothing_that_a_repository_names_is_run(memory, tmp_path):
    folder, ran = repo(tmp_path / "shop", "ssh://example.com/team/shop"), tmp_path / "ran"
    for setting in ("core.sshCommand", "core.fsmonitor", "core.pager", "pager.config"):
        git(folder, "config", setting, f"touch {ran}; false")
    git(folder, "config", "remote.origin.promisor", "true")
    for stored in (folder / ".git/objects").glob("??"):  # Git would fetch the missing commit.
        shutil.rmtree(stored)
    assert noted(memory, folder).memories[0].project == "shop" and not ran.exists()


def test_without_git_a_repository_is_known_by_its_folder(memory, tmp_path, monkeypatch):
    noted(memory, folder := repo(tmp_path / "checkout", SHOP))
    git(folder, "config", "user.name", "So that the answer that was kept is out of date")
    monkeypatch.setenv("PATH", "")
    assert name(memory, folder) == "shop"


PUSHED = "To example.com:team/shop.git\n * [new branch]      vat -> vat"


def talk(tmp_path, session, folder, *turns, more=()):
    lines = claude_code(session, folder, [("user", f"Begin on {session}."), *turns])
    return write(tmp_path / f"talks/{session}.jsonl", [*lines, *more])


def test_transcripts_from_folders_that_are_gone_go_to_the_repository_that_they_name(memory, tmp_path):
    noted(memory, repo(tmp_path / "checkout", SHOP))
    talk(tmp_path, "silent", "/Users/oda/store")
    talk(tmp_path, "below", "/Users/oda/store/src")
    talk(tmp_path, "pushes", "/Users/oda/store", *shell(1, "git push -u origin vat", PUSHED))
    link = {"type": "pr-link", "sessionId": "links", "prUrl": "https://example.com/team/shop/pull/7"}
    talk(tmp_path, "links", "C:\\code\\web", more=[link])
    write(tmp_path / "talks/codex.jsonl", codex("codex", "/gone/3f1a/shop", SHOP, "Raise the rate."))
    assert memory.import_file(tmp_path / "talks").projects == ["shop"]
    assert memory.import_file(talk(tmp_path, "later", "/Users/oda/store")).projects == ["shop"]


@pytest.mark.parametrize(
    "command", ["cd ../shop && git push", "git -C shop push", "cat notes.txt", f"git fetch {SHOP}"]
)
def test_a_remote_that_a_conversation_only_met_is_not_its_own(memory, tmp_path, command):
    noted(memory, repo(tmp_path / "checkout", SHOP))
    transcript = talk(tmp_path, "one", "/gone/blog", *shell(1, command, PUSHED))
    assert memory.import_file(transcript).projects == ["blog"]


def test_a_folder_that_held_several_repositories_joins_none_of_them(memory, tmp_path):
    talk(tmp_path, "silent", "/gone/workspace")
    for product in ("shop", "blog"):
        lines = codex(product, "/gone/workspace", f"git@example.com:team/{product}", "Go on.")
        write(tmp_path / f"talks/{product}.jsonl", lines)
    assert memory.import_file(tmp_path / "talks").projects == ["blog", "shop", "workspace"]


def test_an_import_says_when_a_folder_that_is_gone_may_be_a_known_project(memory, tmp_path):
    noted(memory, repo(tmp_path / "shop", SHOP))
    imported = memory.import_file(talk(tmp_path, "one", "/gone/shop"))
    assert imported.projects == ["shop-2"] and "merge /gone/shop shop`" in imported.warnings[0]


@pytest.mark.parametrize("with_a_transcript", [True, False])
def test_what_claude_code_remembered_of_a_project_stays_in_it(memory, home, tmp_path, with_a_transcript):
    folder = repo(tmp_path / "my_shop.web", SHOP)
    kept = home / ".claude/projects" / "".join(c if c.isalnum() else "-" for c in str(folder))
    (kept / "memory").mkdir(parents=True)
    if with_a_transcript:
        write(kept / "one.jsonl", claude_code("one", folder, [("user", "Hello.")]))
    (kept / "memory/MEMORY.md").write_text("- Releases go out from the bastion.\n")
    for kind, text in (("feedback", "Never mock the database."), ("user", "The user is new to React.")):
        (kept / f"memory/{kind}.md").write_text(f"---\nname: A\ndescription: B\ntype: {kind}\n---\n{text}\n")
    memory.in_project(repo(tmp_path / "blog"), by_default=True).import_file(kept / "memory")
    assert {one.response: one.project for one in memory.list()} == {
        "Releases go out from the bastion.": "shop",
        "Never mock the database.": "shop",
        "The user is new to React.": None,
    }


def test_a_folder_with_a_wide_space_in_its_name_is_a_project(memory, tmp_path):
    folder = repo(tmp_path / "売上\u3000表")
    assert memory.import_file(talk(tmp_path, "one", folder)).projects == [folder.name]


def test_a_large_file_that_is_written_anew_at_the_same_size_has_changed(memory, tmp_path):
    shop = memory.in_project(repo(tmp_path / "shop"))
    (file := tmp_path / "shop/prices.db").write_bytes(bytes(5_000_000))
    os.utime(file, (0, 1_750_000_000))
    shop.project.record(["The prices are in euros."], files=["prices.db"])
    assert not shop.project.to_check()
    file.write_bytes(b"$" * 5_000_000)
    assert shop.project.to_check()[0].check.startswith("prices.db changed")
