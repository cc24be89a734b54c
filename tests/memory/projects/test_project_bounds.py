"""What was said in one project, or for one person, does not turn up in another."""

import json
from datetime import timedelta

import pytest
from helpers import call, repository

from wellkept import InvalidInputError
from wellkept.memory.facts import waiting

RULE = "In this repository we always deploy with make ship-acme."
QUESTION = "How do we deploy with make?"


@pytest.fixture
def shop(memory, tmp_path):
    return memory.in_project(repository(tmp_path / "shop"), by_default=True)


@pytest.fixture
def blog(memory, tmp_path):
    return memory.in_project(repository(tmp_path / "blog"), by_default=True)


def notes(view):
    return [one.content for one in view.recall(QUESTION, kinds=["project"]).memories]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("record_project_memory", {"content": [RULE], "pinned": True}),
        ("record_personal_memory", {"messages": [{"role": "user", "content": RULE}]}),
    ],
)
def test_a_server_that_cannot_tell_its_project_writes_no_note_for_all(memory, blog, tool, arguments):
    reply = call(memory, tool, **arguments)
    [warning] = reply["warnings"]
    assert "cannot tell which project" in warning and reply["memories"][0]["project"] == "unfiled"
    assert notes(blog) == [] and "ship-acme" not in memory.recall().prompt_context
    assert notes(memory) == [RULE]


def test_a_note_for_all_projects_and_a_personal_fact_still_reach_each(memory, blog):
    call(memory, "record_project_memory", content=[RULE], project="*")
    assert not call(memory, "record_personal_memory", content=["I keep bees."]).get("warnings")
    assert notes(blog) == [RULE] and "bees" in blog.recall("Do I keep bees?").prompt_context
    assert memory.projects.all() == []


def test_unfiled_notes_can_be_moved_to_their_project(memory, shop, blog, tmp_path):
    shop.project.record(["We use pnpm."])
    call(memory, "record_project_memory", content=[RULE])
    memory.projects.merge("unfiled", str(tmp_path / "shop"))
    assert RULE in notes(shop) and notes(blog) == []


def test_an_unfiled_note_replaces_one_on_its_subject_that_has_no_project(memory):
    memory.project.record(["Oda cuts releases."], about="release owner")
    reply = call(memory, "record_project_memory", content=["Tomasz does."], about="release owner")
    assert [one["content"] for one in reply["superseded"]] == ["Oda cuts releases."]


def test_a_note_that_is_drawn_later_goes_to_the_project_of_its_message(shop, blog, monkeypatch):
    monkeypatch.setattr(waiting, "_CLAIM", timedelta(0))
    with monkeypatch.context() as hurried:
        hurried.setattr(waiting, "_AFTER_A_WRITE", dict.fromkeys(waiting._AFTER_A_WRITE, 0))
        assert shop.personal.record(messages=[{"role": "user", "content": RULE}]).memories == []
    blog.finish_reading()
    assert notes(blog) == []
    assert notes(shop) == [RULE]


def test_an_answer_for_an_unknown_project_is_not_replayed_in_a_known_one(memory, blog):
    memory.remember("Which command runs the tests?", "make check-acme", scope="project")
    assert memory.resolve("Which command runs the tests?").action == "replay"
    assert blog.resolve("Which command runs the tests?").action == "restore"


def test_the_workspaces_of_one_reme_file_stay_apart(memory, tmp_path):
    names = {f"{memory.workspace}-{name}": f"{name} owns a kiln" for name in ("ann", "bo")}
    lines = [{"workspace_id": name, "memory_type": "personal", "content": x} for name, x in names.items()]
    (file := tmp_path / "all.jsonl").write_text("\n".join(map(json.dumps, lines)))
    with pytest.raises(InvalidInputError, match="cannot go into one"):
        memory.import_file(file, workspace=memory.workspace)
    assert memory.import_file(file).workspaces == list(names) and memory.list() == []
    for name, fact in names.items():
        assert [one.response for one in memory.in_workspace(name).list()] == [fact]
