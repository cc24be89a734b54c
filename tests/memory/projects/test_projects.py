"""Project memory: which project a folder is, and what its notes do."""

import io
import os
import subprocess

import pytest
from helpers import Stdio, call, fetch, http_server, repository, run, run_json

from wellkept import InvalidInputError, Memory


def git(folder, *arguments):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run(["git", *identity, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def recalled(memory, query, **options):
    return [one.content for one in memory.recall(query, **options).memories]


@pytest.fixture
def shop(memory, tmp_path):
    return memory.in_project(repository(tmp_path / "shop"))


@pytest.fixture
def blog(memory, tmp_path):
    return memory.in_project(repository(tmp_path / "blog"))


def test_a_subfolder_a_worktree_and_a_clone_are_one_project(memory, shop, tmp_path):
    shop.project.record(["We use pnpm."])
    git(tmp_path / "shop", "commit", "--allow-empty", "-m", "Begin")
    git(tmp_path / "shop", "worktree", "add", tmp_path / "feature")
    git(tmp_path, "clone", "shop", "copy")
    for folder in ("shop/src", "shop/src/gone", "feature", "copy"):
        assert memory.in_project(tmp_path / folder).project.name == "shop", folder


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:team/shop.git",
        "https://me@Example.com/team/shop/",
        "ssh://git@example.com:22/team/shop",
    ],
)
def test_clones_are_told_by_their_remote_however_it_is_written(memory, tmp_path, url):
    for name, remote in (("one", "https://example.com/team/shop.git"), ("two", url)):
        git(repository(tmp_path / name), "remote", "add", "origin", remote)
        memory.in_project(tmp_path / name).project.record([name], about=name)
    assert [(one.name, one.counts) for one in memory.projects.all()] == [("shop", {"project": 2})]


def test_two_folders_of_one_name_are_two_projects(memory, tmp_path):
    first, second = (memory.in_project(repository(tmp_path / owner / "api")) for owner in "ab")
    first.project.record(["The dev server is on port 3000."])
    assert not second.project.record(["The dev server is on port 4000."]).superseded
    assert recalled(first, "Which port is the dev server on?") == ["The dev server is on port 3000."]
    found = memory.recall("Which port is the dev server on?").memories
    assert {one.project for one in found} == {"api", "api-2"}


def test_a_home_folder_is_no_project_and_the_reply_says_so(memory, tmp_path, monkeypatch):
    repository(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    reply = memory.in_project(tmp_path).project.record(["We sign every commit."])
    assert reply.memories[0].project is None and "No project" in reply.warnings[0]


def test_an_unknown_name_gives_what_has_no_project_and_the_nearest_names(memory, shop):
    shop.project.record(["Commits are squashed on merge."])
    memory.project.record(["Commits are signed off."])
    reply = call(memory, "recall_memory", query="How are commits made?", project="shpo")
    assert [one["content"] for one in reply["memories"]] == ["Commits are signed off."]
    assert "nearest are: shop" in reply["warnings"][0]
    assert [one.name for one in memory.projects.all()] == ["shop"]


def test_a_stdio_server_takes_the_repository_that_it_was_started_in(folder, tmp_path):
    with Stdio(cwd=repository(tmp_path / "shop") / "src") as server:
        note = server.call("record_project_memory", content=["We use pnpm."])["memories"][0]
        answer = server.call("remember_memory", query="What is a monad?", response="A monoid.")
    assert note["project"] == "shop" and "project" not in answer


def test_over_http_a_path_is_only_a_name(folder, tmp_path):
    root = repository(tmp_path / "shop")
    with http_server() as url:
        body = {"content": ["The rate is fixed."], "project": str(root / "src"), "files": ["missing.py"]}
        status, reply = fetch(f"{url}/api/record_project_memory", body)
    assert (status, reply["memories"][0]["project"]) == (200, "src")
    assert "cannot be read from here" in reply["warnings"][0]


def test_a_subject_has_one_value_and_keeps_its_pin_and_history(shop):
    old = shop.project.record(["Ask Oda."], about="release owner", pinned=True, at="2025-01-10").memories[0]
    reply = shop.project.record(["Tomasz cuts them."], about="The Release_Owner", at="2025-06-01")
    assert [note.id for note in reply.superseded] == [old.id] and reply.memories[0].pinned
    assert recalled(shop, "Who is the release owner?") == ["The Release_Owner: Tomasz cuts them."]
    then = shop.project.retrieve("Who is the release owner?", as_of="2025-03-01").memories
    assert [note.content for note in then] == ["Ask Oda."]
    shop.project.record(["Ask Oda."], about="release owner", at="2025-06-01")
    assert recalled(shop, "Who is the release owner?") == ["release owner: Ask Oda."]


def test_a_value_that_arrives_late_does_not_take_over(shop):
    shop.project.record(["8443"], about="staging port", at="2025-06-01")
    shop.project.record(["8080"], about="staging port", at="2025-01-01")
    assert recalled(shop, "staging port") == ["staging port: 8443"]


def test_near_subjects_are_shown_so_that_they_are_reused(shop):
    shop.project.record(["Oda."], about="release owner")
    shop.project.record(["Postgres 16."], about="database")
    assert shop.project.record(["Tomasz."], about="owner of releases").near_subjects == ["release owner"]


def test_one_projects_note_never_replaces_anothers(shop, blog):
    theirs = blog.project.record(["We use npm."]).memories[0]
    with pytest.raises(InvalidInputError, match="belongs to the project 'blog'"):
        shop.project.record(["We use pnpm."], replaces=[theirs.id])
    assert shop.count() == 0


def test_a_note_on_a_file_asks_to_be_checked_until_it_is_confirmed(shop, tmp_path):
    file = tmp_path / "shop/src/tax.py"
    file.write_bytes(b"RATE = 19\n")
    note = shop.project.record(["The tax rate is hard-coded."], files=[str(file)]).memories[0]

    def check():
        return shop.recall("Where is the tax rate set?").memories[0].check

    file.write_bytes(b"RATE = 19\r\n")
    assert check() is None
    for confirm in (
        lambda: shop.project.record([note.content]),
        lambda: shop.update(note.id, state="active"),
    ):
        file.write_text(file.read_text() + "# more\n")
        os.utime(file, (0, 1_750_000_000))
        assert check() == "src/tax.py changed on 2025-06-15"
        confirm()
        assert check() is None
    file.unlink()
    assert check().startswith("src/tax.py is gone")


@pytest.mark.parametrize("path", ["../other/x.py", "/etc/hostname", "outside/x.py", "src/missing.py"])
def test_a_path_that_is_not_in_the_project_is_refused(shop, tmp_path, path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/x.py").touch()
    (tmp_path / "shop/outside").symlink_to(tmp_path / "other")
    with pytest.raises(InvalidInputError, match=f"files: '{path}'"):
        shop.project.record(["A note."], files=[path])
    assert shop.count() == 0


def test_a_batch_with_one_bad_note_names_it_and_stores_nothing(shop):
    with pytest.raises(InvalidInputError, match=r"content\[1\]"):
        shop.project.record(["Fine.", " "])
    assert shop.count() == 0


def test_a_briefing_has_pins_conventions_and_ways_of_working_but_no_private_life(memory, shop, blog):
    memory.personal.record(
        ["I prefer tabs to spaces.", "I take insulin for diabetes.", "My daughter is six."]
    )
    memory.personal.record(["Call me Teo."], pinned=True)
    shop.project.record(["Never edit the generated client."], pinned=True)
    shop.project.record(["Run make lint before every commit."])
    blog.project.record(["Posts are written in Markdown."])
    assert recalled(shop, None) == [
        "Call me Teo.",
        "Never edit the generated client.",
        "I prefer tabs to spaces.",
        "Run make lint before every commit.",
    ]
    assert "insulin" in shop.context("What should I know about my diabetes medication?")
    assert "client" not in memory.personal.profile() + memory.recall().prompt_context


def test_a_briefing_says_how_many_pins_did_not_fit(shop):
    shop.project.record(
        [f"Module {name} must stay free of side effects." for name in "ABCDEFGHIJKL"], pinned=True
    )
    briefing = shop.recall(tokens=120)
    assert len(briefing.prompt_context.encode()) <= 420
    assert f"{12 - len(briefing.memories)} more notes are left out" in briefing.prompt_context


def test_a_projects_answer_is_replayed_only_there(memory, shop, blog, tmp_path):
    for view, response in ((shop, "make"), (blog, "hugo")):
        view.remember("How do I build the site?", response, scope="project")
    assert [view.resolve("How do I build the site?").response for view in (shop, blog, memory)] == [
        "make",
        "hugo",
        None,
    ]
    assert (
        memory.in_project(repository(tmp_path / "new")).resolve("How do I build the site?").action == "none"
    )


def test_a_later_note_makes_an_answer_one_to_verify_unless_it_agrees(shop):
    question = "Which port does staging use?"
    shop.remember(question, "Staging is on port 8443.", scope="project")
    shop.project.record(["Staging listens on port 8443."])
    assert shop.resolve(question).action == "replay"
    note = shop.project.record(["Staging has moved to port 9443."]).memories[0]
    reply = call(shop, "resolve_memory", query=question)
    assert (reply["action"], reply["maybe_outdated_by"]["id"]) == ("verify", note.id)
    assert "9443" in reply["prompt_context"]
    shop.remember(question, "Staging is on port 9443.", scope="project")
    assert shop.resolve(question).action == "replay"


def test_a_new_value_of_a_subject_outdates_an_answer_with_no_model(folder, no_models):
    with Memory().in_project("shop") as shop:
        shop.project.record(["Oda"], about="release owner")
        shop.remember("Who is the release owner?", "Oda.")
        shop.project.record(["Tomasz"], about="release owner")
        assert shop.resolve("Who is the release owner?").action == "verify"


def test_projects_are_renamed_merged_and_forgotten(memory, shop, blog):
    for view, owner in ((shop, "Oda."), (blog, "Tomasz.")):
        view.project.record([owner], about="release owner")
        view.tools.record([{"tool_name": "deploy", "success": True}])
    memory.projects.rename("shop", "store")
    assert (shop.project.name, memory.in_project("shop").project.name) == ("store", "store")
    with pytest.raises(InvalidInputError, match="merge"):
        memory.projects.rename("store", "Blog")
    memory.projects.merge("blog", "store")
    assert recalled(blog, "Who is the release owner?", kinds=["project"]) == ["release owner: Tomasz."]
    assert [one.statistics.calls for one in shop.tools.guidelines()] == [2]
    memory.personal.record(["I use Vim."])
    memory.projects.forget("store")
    assert (memory.projects.all(), memory.count(include_archived=True)) == ([], 1)


def test_projects_survive_an_export_and_keep_apart_from_namesakes(memory, shop, tmp_path):
    (tmp_path / "shop/a.py").touch()
    shop.project.record(["Oda."], about="release owner", files=["a.py"], pinned=True)
    memory.export(file := io.StringIO())
    (tmp_path / "all.jsonl").write_text(file.getvalue(), "utf-8")
    other = memory.in_workspace(f"{memory.workspace} again")
    other.in_project(repository(tmp_path / "elsewhere/shop")).project.record(["Not the same shop."])
    other.import_file(tmp_path / "all.jsonl", workspace=other.workspace)
    [note] = other.in_project(tmp_path / "shop").list()
    assert (note.project, note.about, note.files, note.pinned) == ("shop-2", "release owner", ["a.py"], True)


def test_the_commands_work_in_the_repository_that_they_are_run_in(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(repository(tmp_path / "shop"))
    run_json("project", "record", "We use pnpm, never npm.")
    assert "pnpm" in run("recall", "Add lodash to the project").stdout
    assert run("projects").stdout.startswith("* shop  (1 project)")
    assert "--yes" in run("projects", "forget", "shop").stderr
    assert len(run_json("projects", "forget", "shop", "--yes")["erased"]) == 1


@pytest.mark.parametrize(("remote", "same"), [("other/game", False), ("new-owner/billing", True)])
def test_a_folder_with_another_repository_in_it_is_another_project(memory, shop, tmp_path, remote, same):
    git(tmp_path / "shop", "remote", "add", "origin", "https://example.com/acme/billing")
    shop.project.record(["Deploy with make deploy-prod."], pinned=True)
    git(tmp_path / "shop", "remote", "set-url", "origin", f"https://example.com/{remote}")
    shop.project.record(["We use tabs."])
    assert ("deploy-prod" in shop.recall().prompt_context) is same


def test_a_subjects_new_value_is_still_tied_to_its_files(shop, tmp_path):
    (tmp_path / "shop/ports.toml").write_text("port = 1")
    shop.project.record(["Staging is on port 1."], about="staging port", files=["ports.toml"])
    shop.project.record(["Staging is on port 2."], about="staging port")
    (tmp_path / "shop/ports.toml").write_text("port = 300")
    assert "ports.toml changed" in shop.recall("Which port is staging on?").memories[0].check


def test_in_a_projects_answer_it_may_stand_for_the_project(shop):
    for question, action in (("How do I deploy it?", "replay"), ("Yes, deploy it", "restore")):
        shop.remember(question, "make deploy", scope="project")
        assert shop.resolve(question).action == action
