"""One call that recalls every kind."""

from datetime import UTC, datetime, timedelta

import pytest
from helpers import call

from wellkept import Memory
from wellkept.language.own_text import without_own_blocks
from wellkept.store.sqlite import SqliteStore


def recalled(memory, query, **options):
    return [one.content for one in memory.recall(query, **options).memories]


def say(memory, text, at):
    memory.personal.record(messages=[{"content": text}], at=at)


@pytest.fixture
def mixed(memory):
    memory.personal.record(["I am allergic to shellfish."])
    memory.project.record(["Money is stored as integer cents, never as floats."])
    say(memory, "Which ferry goes from Harwich to Rotterdam?", "2025-03-01")
    memory.remember("How do I undo my last commit?", "git reset --soft HEAD~1")
    lesson = {"when_to_use": "When a migration locks a table", "content": "Create the index concurrently."}
    memory.tasks.record(lessons=[lesson])
    memory.tools.record([{"tool_name": "weather_lookup", "output": "Error: unknown city"}])
    return memory


def test_each_kind_comes_back_for_a_question_about_it(mixed):
    for query, kind in {
        "Can I eat prawns?": "personal",
        "Add a 10% discount to the price": "project",
        "the ferry to Rotterdam": "message",
        "undo a commit": "answer",
        "My migration is locking the orders table": "task",
        "How do I call weather_lookup?": "tool",
    }.items():
        reply = call(mixed, "recall_memory", query=query)
        first = reply["memories"][0]
        assert (first["kind"], mixed.get(first["id"]).kind) == (kind, kind), query
        assert first["at"][:10] in reply["prompt_context"] and "replay" not in str(reply)
    assert recalled(mixed, "undo a commit", kinds=["personal", "task"]) == []


def test_nothing_comes_back_when_nothing_matters(mixed):
    for query in ("yes", "ok, thanks!", "go ahead", "Who painted the Night Watch?"):
        assert call(mixed, "recall_memory", query=query) == {
            "message": "Nothing on record bears on this.",
            "memories": [],
            "prompt_context": "",
            "warnings": [],
        }


@pytest.mark.parametrize("tokens", [50, 90, 400])
def test_the_budget_holds_and_the_best_result_is_cut_to_fit(memory, tokens):
    memory.project.record(
        [f"Déploiement {name} goes out on Fridays. {'It is slow. ' * 40}" for name in "ABCD"]
    )
    found = memory.recall("When do deploys go out?", tokens=tokens)
    assert len(found.prompt_context.encode()) <= 3.5 * tokens
    assert found.memories or tokens == 50


def test_one_sentence_stored_as_two_kinds_comes_once(memory):
    memory.project.record(["The staging database is reset every night."])
    memory.remember("When is staging reset?", "The staging database is reset every night.")
    assert len(recalled(memory, "When is the staging database reset?")) == 1


@pytest.mark.parametrize("question", ["What did we talk about {}?", "what did we work on {}", "{}?"])
def test_a_date_alone_is_a_question(memory, question):
    say(memory, "Help me plan a walk in the hills.", "2025-05-13T10:00")
    say(memory, "What did we say the kettle needs?", "2025-04-03T10:00")
    memory.project.record(["We chose Redis for the queue."], at="2025-05-13T11:00")
    for when in ("last Tuesday", "in May"):
        found = recalled(memory, question.format(when), now="2025-05-16")
        assert set(found) == {"Help me plan a walk in the hills.", "We chose Redis for the queue."}


def test_since_and_until_take_words(memory):
    now = datetime.now(UTC)
    for days, thing in ((1, "latch"), (10, "hinge")):
        memory.project.record([f"The gate needs a new {thing}."], at=now - timedelta(days=days), about=thing)
    assert recalled(memory, "the gate", since="3 days ago") == ["latch: The gate needs a new latch."]
    assert recalled(memory, "the gate", until="a week ago") == ["hinge: The gate needs a new hinge."]
    assert len(memory.search("gate", since="two weeks ago", until="today").memories) == 2


def test_a_person_called_may_is_not_a_month(memory):
    memory.personal.record(["My cousin May is a pilot."], at="2025-02-02")
    memory.personal.record(["My cousin Ida is a baker."], at="2025-05-03")
    assert recalled(memory, "What was May's job?", now="2025-12-01")[0] == "My cousin May is a pilot."


@pytest.mark.parametrize(
    "names",
    [("10.2.0.14", "10.0.2.14"), ("src/a/b.py", "src/b/a.py"), ("--no-cache", "--cache"), ("E1102", "E1120")],
)
def test_an_identifier_finds_its_own_note_first(memory, names):
    memory.project.record(
        [f"Mind {name} in the {job} job." for name, job in zip(names, ("lint", "build"), strict=True)]
    )
    for name in names:
        assert f" {name} " in recalled(memory, name)[0]
        assert f" {name} " in memory.search(name).memories[0].content


def test_the_fact_asked_for_beats_newer_neighbours(memory):
    memory.personal.record(["My bike's frame number is WB-2291."], at="2025-01-10")
    memory.personal.record(
        ["My bike is red.", "My bike has a basket.", "My bike needs oil."], at="2025-09-01"
    )
    assert "WB-2291" in recalled(memory, "What is my bike's frame number?")[0]


def test_of_a_figure_that_changes_often_the_latest_comes_first(memory):
    for month in range(1, 13):
        memory.personal.record([f"My resting pulse is {80 - month}."], at=f"2025-{month:02}-05")
    assert recalled(memory, "What is my resting pulse?")[0] == "My resting pulse is 68."


def test_a_later_message_with_another_figure_comes_first_unless_the_past_is_asked_for(memory):
    turns = ["The budget for the party is 500 euros.", "Noted.", "Actually, make it 800."]
    roles = ["user", "assistant", "user"]
    memory.personal.record(
        messages=[{"role": r, "content": text} for r, text in zip(roles, turns, strict=True)]
    )
    assert "800" in recalled(memory, "What is the budget for the party?")[0]
    assert "500" in recalled(memory, "What was the party budget originally?")[0]


def test_the_matching_question_comes_before_its_opposite(memory):
    for question in ("How do I enable dark mode on Fedora?", "How do I disable dark mode?"):
        memory.remember(question, "See Settings.")
    assert "Fedora" in memory.resolve("How do I enable dark mode?").context[0].entry.query


def test_a_fact_that_is_corrected_back_makes_no_cycle(memory):
    first = memory.personal.record(["My desk is in Ghent."], at="2025-01-10").memories[0]
    second = memory.personal.record(["My desk is in Porto."], at="2025-08-20", replaces=[first.id]).memories[
        0
    ]
    for _ in range(2):  # The second is a retry.
        memory.personal.record(["My desk is in Ghent."], at="2025-08-20", replaces=[second.id])
        assert recalled(memory, "Where is my desk?") == ["My desk is in Ghent."]
    assert memory.forget(second.id) and memory.count() == 1


def test_another_language_is_stored_and_found_but_not_judged(memory):
    reply = memory.personal.record(["Ich wohne seit Jahren in Bremen."], at="2025-01-10")
    later = memory.personal.record(
        ["Ich spiele jeden Abend Geige.", "У меня аллергия на мёд."], at="2025-06-01"
    )
    assert "not in English" in reply.warnings[0] and (later.superseded, later.conflicts) == ([], [])
    assert recalled(memory, "аллергия") == ["У меня аллергия на мёд."]
    stranger = memory.recall("Когда приходит поезд?")
    assert stranger.memories == [] and "only English" in stranger.warnings[0]


def test_a_link_is_followed_and_named(memory):
    others = [
        "Logs go to Loki.",
        "Imports run hourly.",
        "The importer skips blank rows.",
        "Ask in the channel first.",
    ]
    memory.project.record(
        [*others, "Failed imports are retried twice.", "The importer is owned by the data team."]
    )
    memory.project.record(["The data team is paged in #data-oncall."])
    found = memory.recall("Who owns the importer?", top_k=4).memories
    assert [one.via for one in found if "#data-oncall" in one.content] in (["data team"], [None])


def test_a_program_can_supply_its_own_embedder_judge_and_store(tmp_path):
    class Letters:
        def encode(self, texts):
            return [[text.lower().count(letter) for letter in "abcdefghijklmnopqrstuvwxyz"] for text in texts]

    class Agreeable:
        def weigh(self, premise, hypothesis):
            return 0.0, 1.0, 0.0

    store = SqliteStore(tmp_path / "own")
    with Memory(
        embedder=Letters(), judge=Agreeable(), store=store, offline=True, model_dir=tmp_path
    ) as memory:
        memory.remember("How do I remove a branch?", "git branch -d")
        assert memory.resolve("How can I remove a branch?").response == "git branch -d"
        assert store.embedder() == "supplied:Letters"
    with Memory(tmp_path / "own") as other:
        found = other.search("branch")
        assert found.memories and "supplied:Letters" in found.warnings[0]


def test_a_task_does_not_get_the_figures_of_every_program(memory):
    commands = ["git diff", "python reproduce.py", "pytest tests/test_dates.py", "black .", "make docs"]
    commands += ["grep -rn parse_year src", "pip install -e .", "tox -e py311", "sed -n 1,40p src/dates.py"]
    memory.tools.record(
        [{"tool_name": "Bash", "input": {"command": one}, "output": "ok"} for one in commands * 2]
    )
    task = "Parsing a two-digit year fails. Write a script that reproduces it, and test it with pytest."
    given = [one.content.partition(":")[0] for one in memory.recall(task, kinds=["tool"]).memories]
    assert given == ["pytest"]


def test_notes_that_are_only_near_are_said_to_be(memory):
    memory.project.record(["Staging is on port 8443.", "We use pnpm, not npm."])
    block = memory.recall("When do deploys go out?").prompt_context
    assert "only the nearest" in block and without_own_blocks(f"{block}\n\nShip it.").strip() == "Ship it."
    assert "only the nearest" not in memory.recall("How do I reach staging?").prompt_context
