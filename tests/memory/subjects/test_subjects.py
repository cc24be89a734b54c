"""What is known of a subject, and forgetting one."""

import io
import json
import random

import pytest
from helpers import call, files_holding, run, run_json

from wellkept import InvalidInputError, Memory


def texts(entries):
    return {entry.response for entry in entries}


def test_a_subject_has_its_spellings_its_history_and_its_neighbours(memory):
    old = memory.project.record(["auth-service is owned by Oda."]).memories[0]
    memory.project.record(["The AuthService is owned by Tomasz."], replaces=[old.id])
    memory.project.record(["The auth service reads its keys from config/keys.yml.", "Billing has no owner."])
    subject = memory.about("auth_service")
    assert len(subject.memories) == 2 and texts(subject.history) == {old.content}
    assert {"auth-service", "AuthService"} <= set(subject.spellings)
    assert {"Tomasz", "config/keys.yml"} <= {one.name for one in subject.neighbours}


def test_spellings_can_be_merged_and_parted(memory):
    notes = ["We deploy on Kubernetes.", "The k8s cluster has three nodes."]
    memory.project.record(notes)
    memory.subjects.merge("Kubernetes", "k8s")
    assert texts(memory.about("kubernetes").memories) == texts(memory.about("K8s").memories) == set(notes)
    memory.subjects.part("k8s")
    assert [texts(memory.about(name).memories) for name in ("Kubernetes", "k8s")] == [
        {note} for note in notes
    ]


def test_a_subject_that_nearly_everything_names_links_nothing(memory):
    things = "invoices refunds logins exports backups alerts avatars coupons reports webhooks".split()  # noqa: SIM905
    memory.project.record([f"In Acme, {thing} have their own queue." for thing in things])
    assert not any(one.via for one in memory.recall("Where do refunds go?", top_k=5).memories)
    assert "Acme" not in {one.name for one in memory.about("refunds").neighbours}


def test_the_entities_and_relations_of_an_imported_graph_are_subjects(memory, tmp_path):
    lines = [
        {
            "type": "entity",
            "name": "Al",
            "entityType": "person",
            "observations": ["Always cycles", {"text": "Owns a kiln"}],
        },
        {"type": "relation", "from": "Al", "to": "heron app", "relationType": "works_on"},
    ]
    (tmp_path / "memory.jsonl").write_text("\n".join(map(json.dumps, lines)))
    memory.import_file(tmp_path / "memory.jsonl")
    subject = memory.about("Al")
    assert texts(subject.memories) == {"Al: Always cycles", "Al: Owns a kiln", "Al works on heron app"}
    assert "heron app" in {one.name for one in subject.neighbours}


def test_without_ids_it_only_shows_and_what_was_shown_is_what_goes(memory):
    memory.personal.record(["I take Zorbital for my heart condition.", "I keep bees."])
    shown = call(memory, "forget_memories", about="my heart condition")
    assert (shown["dry_run"], shown["count"], memory.count()) == (True, 1, 2)
    memory.remember("Is a heart condition hereditary?", "Some are.")
    done = call(memory, "forget_memories", about="my heart condition", dry_run=False)
    assert (done["dry_run"], done["memory_ids"]) == (False, shown["memory_ids"])
    assert texts(memory.list()) == {"I keep bees.", "Some are."}
    assert "transcripts" in done["remains"][-1]


def test_a_call_that_was_never_shown_erases_nothing(memory):
    memory.remember("Which tag?", "This one.", tags=["old"])
    reply = call(memory, "forget_memories", tags=["old"], dry_run=False)
    assert reply["dry_run"] and memory.count() == 1
    assert (
        not call(memory, "forget_memories", memory_ids=reply["memory_ids"])["dry_run"] and memory.count() == 0
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "Say what"),
        ({"tag": "old"}, "no such argument"),
        ({"kinds": ["facts"]}, "kinds"),
        ({"project": "shpo"}, "No project"),
        ({"about": "the"}, "about"),
    ],
)
def test_no_filter_or_a_misspelt_one_is_an_error(memory, arguments, cause):
    with pytest.raises(InvalidInputError, match=cause):
        call(memory, "forget_memories", **arguments)


def test_a_project_that_nobody_named_is_no_filter(memory):
    with pytest.raises(InvalidInputError, match="Say what"):
        memory.in_project("shop", by_default=True).forget_memories()


def test_erasing_a_fact_takes_its_words_out_of_the_reply_to_it(memory):
    reply = "Avoid grapefruit with Quillazine. The ferry leaves at nine."
    said = [{"content": "I take Quillazine every morning."}, {"role": "assistant", "content": reply}]
    memory.erase(memory.personal.record(["I take Quillazine every morning."], messages=said).memories[0].id)
    assert texts(memory.list(kind="message")) == {"… The ferry leaves at nine."}


def fill(memory, word, choose):
    """One of everything that can hold a word."""
    spelt = choose([word, word.upper(), f"{word}s", f"my{word.title()}Dose", f"{word}_level", f"({word})"])
    old = memory.personal.record([f"I take {spelt} daily."]).memories[0]
    memory.update(old.id, response=f"I take {word} weekly.")
    said = [
        {"content": f"Is {spelt} safe?"},
        {"role": "assistant", "content": f"In general, says {word[::-1]}."},
    ]
    memory.personal.record(messages=said)
    memory.archive(
        memory.in_project("shop").project.record([f"Note {word[::-1]}."], about=word).memories[0].id
    )
    memory.remember(
        f"Question {word[::-1]}?", "An answer.", **choose([{"tags": [word]}, {"metadata": {"x": [spelt]}}])
    )
    memory.resolve(f"Where can I buy {spelt}?")
    memory.tasks.record(lessons=[{"when_to_use": f"When {word[::-1]}", "content": f"Ask about {spelt}."}])
    memory.tools.record([{"tool_name": "search", "input": {"q": spelt}, "output": f"Error: no {word}"}])
    memory.short_term().add({"content": f"Remind me of {spelt}"})


def exported(memory):
    memory.export(file := io.StringIO())
    return file.getvalue()


@pytest.mark.parametrize("seed", range(3))
def test_a_forgotten_subject_is_nowhere_and_the_rest_is_unchanged(folder, seed):
    choose = random.Random(seed).choice
    with Memory(model_dir=folder.parent / "none", offline=True) as memory:
        fill(memory, "marnitol", choose)
        others = {
            entry.id: entry
            for kind in ("personal", "message", "answer", "project", "task")
            for entry in memory.list(kind=kind, include_archived=True)
        }
        fill(memory, "zorbital", choose)
        event = {
            "hook_event_name": "PostToolUse",
            "tool_name": "Bash",
            "tool_input": {"command": "echo zorbital"},
        }
        run("hook", input=json.dumps(event))
        assert files_holding(folder / "spool", "zorbital")
        memory.forget_memories(memory.forget_memories(about="Zorbital").memory_ids)
        assert "zorbital" not in exported(memory).lower() and "latibroz" not in exported(memory)
        for spelling in ("zorbital", "ZORBITAL", "Zorbital", "zorbit"):
            assert files_holding(folder, spelling) == []
        assert {key: memory.get(key) for key in others} == others
        assert (
            len(memory.tools.calls("search")),
            memory.short_term().count(),
            len(memory.browsing.decisions()),
        ) == (
            1,
            1,
            1,
        )


def test_the_commands_show_a_subject_and_ask_before_forgetting_it(folder):
    run("personal", "record", "My doctor is Dr Varga.", "I keep bees.")
    assert "My doctor is Dr Varga." in run("about", "Varga").stdout
    assert "Would erase 1 memory" in run("forget", "--about", "Varga").stdout
    assert len(run_json("forget", "--about", "Varga", "--yes")["memory_ids"]) == 1
    assert run_json("list")["total"] == 1


def test_ids_that_the_other_filters_rule_out_are_refused(memory):
    [note] = memory.in_project("shop").project.record(["Heron owns billing."]).memories
    memory.in_project("blog").project.record(["We use Hugo."])
    assert call(memory, "forget_memories", about="Heron")["changes"][0]["project"] == "shop"
    for filters in ({"project": "blog"}, {"kinds": ["answer"]}):
        with pytest.raises(InvalidInputError, match="is not of the project"):
            call(memory, "forget_memories", memory_ids=[note.id], **filters)
    assert memory.count() == 2


def test_confirming_part_of_a_preview_erases_only_that_and_says_so(memory):
    memory.personal.record(["Kestrel is my dentist.", "The Kestrel account is overdue."])
    memory.short_term().add({"content": "Ring Kestrel."})
    shown = memory.forget_memories(about="Kestrel")
    memory.short_term().add({"content": "Kestrel rang back."})
    done = memory.forget_memories(shown.memory_ids[:1], about="Kestrel")
    assert (done.memory_ids, memory.short_term().count()) == (shown.memory_ids[:1], 2)
    assert any("Only these ids" in line for line in done.remains)
