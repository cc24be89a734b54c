"""Storing, changing, listing and searching memories."""

from datetime import timedelta

import pytest
from helpers import call

from wellkept import InvalidInputError, Memory, MemoryScope, MemoryState, MemoryType


def test_a_new_answer_supersedes_the_old_and_can_be_undone(memory):
    old = memory.remember("What is the gate code?", "1111")
    new = memory.remember("What is the gate code?", "2222")
    assert memory.resolve("What is the gate code?").response == "2222"
    assert [(e.id, e.state) for e in memory.history(new.id)] == [(old.id, "superseded")]
    memory.update(old.id, state="active")
    assert memory.resolve("What is the gate code?").response == "1111"
    assert memory.get(new.id).superseded_by == old.id


def test_replaces_supersedes_another_question_and_a_bad_id_stores_nothing(memory):
    old = memory.remember("Which CI do we use?", "Jenkins")
    with pytest.raises(LookupError, match="missing"):
        memory.remember("What runs our builds?", "Buildkite", replaces="missing")
    assert memory.count() == 1
    memory.remember("What runs our builds?", "Buildkite", replaces=old.id)
    assert [entry.response for entry in memory.list()] == ["Buildkite"]


def test_case_and_symbols_keep_questions_apart(memory):
    questions = ["What does git tag -d do?", "What does git tag -D do?", "Is C fast?", "Is C# fast?"]
    for question in questions:
        memory.remember(question, question[::-1])
    assert [memory.resolve(question).response for question in questions] == [q[::-1] for q in questions]


def test_a_repeat_is_stored_once_and_keeps_its_flag(memory):
    first = memory.remember("Is the API public?", "No", tags=["api"], requires_verification=True)
    again = memory.remember("Is the API public?", "No", tags=["access"])
    assert (again.id, again.tags, again.requires_verification) == (first.id, ["api", "access"], True)


def test_each_scope_has_its_own_answer(memory):
    memory.remember("Which formatter is used?", "ruff", scope=MemoryScope.PROJECT)
    memory.remember("Which formatter is used?", "black", scope="team")
    assert memory.resolve("Which formatter is used?", scope=["project"]).response == "ruff"
    assert memory.resolve("Which formatter is used?").response == "black"
    assert memory.resolve("Which formatter is used?", scope=["global"]).action == "none"


@pytest.mark.parametrize("ttl", [3600, 3600.0, "3600", "1H", "60m", timedelta(hours=1)])
def test_expiry_needs_no_cleanup(memory, time_machine, ttl):
    time_machine.move_to("2030-01-01")
    entry = memory.remember("Is the lift working?", "Yes", ttl=ttl)
    time_machine.shift(3590)
    assert memory.resolve("Is the lift working?").action == "replay"
    time_machine.shift(20)
    assert (memory.resolve("Is the lift working?").action, memory.list()) == ("none", [])
    assert memory.get(entry.id).state is MemoryState.EXPIRED
    assert memory.cleanup() == {"expired": 1, "deleted": 0}
    assert memory.cleanup(delete=True) == {"expired": 0, "deleted": 1}
    assert memory.get(entry.id) is None


def test_cleanup_spares_what_an_expired_memory_had_replaced(memory, time_machine):
    time_machine.move_to("2030-01-01")
    lasting = memory.remember("Which door do we use?", "The front one.")
    memory.remember("Which door do we use?", "The back one, during repairs.", ttl="1d")
    time_machine.shift(timedelta(days=2))
    assert memory.cleanup(delete=True)["deleted"] == 1
    assert memory.unarchive(lasting.id).response == "The front one."


def test_archiving_hides_until_it_is_undone(memory):
    entry = memory.remember("Where is the style guide?", "In the wiki.")
    assert memory.archive(entry.id).archived
    assert (memory.list(), len(memory.list(include_archived=True))) == ([], 1)
    assert memory.resolve("Where is the style guide?").action == "none"
    assert memory.unarchive(entry.id).state is MemoryState.ACTIVE
    assert (memory.archive("missing"), memory.get("missing"), memory.forget("missing")) == (None, None, False)


def test_an_edit_keeps_the_id_and_the_earlier_text(memory):
    entry = memory.remember("Who owns billing?", "The platform team.")
    memory.update(entry.id, query="Who owns invoicing?", response="The finance team.", tags=["owners"])
    assert memory.resolve("Who owns invoicing?").memory.id == entry.id
    assert [old.response for old in memory.history(entry.id)] == ["The platform team."]
    assert [hit.id for hit in memory.search("finance", tags=["owners"]).memories] == [entry.id]


def test_list_pages_and_stats_count(memory):
    for number in range(5):
        memory.remember(f"Question {number}?", "answer", type="fact" if number % 2 else MemoryType.CODE)
    assert [entry.query for entry in memory.list(2, 1)] == ["Question 3?", "Question 2?"]
    assert len(memory.list(type="fact")) == 2
    memory.resolve("Question 1?")
    stats = memory.stats()
    assert (stats["total"], stats["by_type"], stats["total_access_count"]) == (5, {"code": 3, "fact": 2}, 1)


def test_consolidation_merges_only_true_duplicates_and_can_be_undone(memory):
    first = memory.remember("How do I reset my password?", "Use the link.", tags=["a"])
    second = memory.remember("How can I reset my password?", "Use the link.", tags=["b"])
    memory.remember("What is the morning dose?", "5 mg")
    memory.remember("What's the morning dose", "50 mg")
    memory.remember("Is 5 mg safe?", "Yes")
    memory.remember("Is 50 mg safe?", "Yes")
    assert [entry.id for entry in memory.consolidate(dry_run=True)] == [second.id]
    assert memory.count() == 6
    [survivor] = memory.consolidate()
    assert (survivor.metadata["consolidated_from"], survivor.tags, memory.count()) == (
        [first.id],
        ["b", "a"],
        5,
    )
    memory.unarchive(first.id)
    assert (memory.count(), memory.consolidate()) == (6, [])


def test_filters_apply_before_the_top_k(memory):
    wanted = memory.remember("Where do old backups go?", "To cold storage.", tags=["ops"])
    for number in range(80):
        memory.remember(f"How do I restore backup {number}?", "Restore the backup.")
    assert [hit.id for hit in memory.search("restore backup", tags=["ops"], top_k=1).memories] == [wanted.id]


def test_a_date_in_until_means_the_whole_day(memory):
    memory.personal.record(["I bought a kayak."], at="2024-05-03T18:00")
    assert memory.search("kayak", since="2024-05-03", until="2024-05-03").memories
    assert not memory.search("kayak", until="2024-05-02").memories


def test_a_long_text_is_found_by_its_passage(memory):
    filler = " ".join(f"Clause {number} covers the filing of quarterly paperwork." for number in range(400))
    memory.remember("The office handbook", f"{filler} Dogs are welcome at work on Fridays. {filler}")
    [hit] = memory.search("can I bring my puppy?").memories
    assert hit.is_excerpt and "Dogs are welcome" in hit.content and len(hit.content) < 500


@pytest.mark.parametrize(
    ("note", "query"),
    [
        ("The parser is in src/app-core.", 'app-core" OR * NEAR( -- ; DROP TABLE'),
        ("Łukasz runs the café.", "lukasz cafe"),
        ("会议室在五楼", "五楼"),
        ("회의실은 오층에 있습니다", "회의실"),
        ("Call getUserProfile first.", "user profile"),
    ],
)
def test_keywords_match_in_any_script_and_stay_text(no_models, folder, note, query):
    with Memory() as memory:
        memory.personal.record([note, "Something else entirely."])
        assert [hit.content for hit in memory.search(query).memories] == [note]


def test_rank_fusion_can_be_chosen(folder):
    with Memory(fusion="rrf") as memory:
        memory.personal.record(["I play the oboe.", "I play chess."])
        assert [(hit.content, hit.score) for hit in memory.search("oboe").memories][:1] == [
            ("I play the oboe.", 1)
        ]


def test_workspaces_are_apart_unless_a_read_names_several(memory):
    other = memory.in_workspace(memory.workspace + " two")
    entry = other.remember("How do I run the tests?", "make test")
    assert memory.resolve("How do I run the tests?").action == "none"
    assert (memory.get(entry.id), memory.forget(entry.id), memory.list()) == (None, False, [])
    both = f"{memory.workspace},{other.workspace}"
    assert (
        call(memory, "resolve_memory", query="How do I run the tests?", workspace=both)["action"] == "replay"
    )
    with pytest.raises(InvalidInputError, match="a write names one"):
        call(memory, "remember_memory", query="q", response="r", workspace=both)


def test_an_inherited_workspace_is_read_but_never_changed(folder, monkeypatch):
    with Memory(workspace="me") as personal:
        inherited = personal.remember("Which shell do I use?", "fish")
    monkeypatch.setenv("WELLKEPT_WORKSPACE", "project")
    monkeypatch.setenv("WELLKEPT_ALSO_READ", "me")
    with Memory() as memory:
        assert memory.resolve("Which shell do I use?").response == "fish"
        assert memory.get(inherited.id).access_count == 0
        for view in (memory, memory.in_workspace("me")):
            with pytest.raises(InvalidInputError, match="only read"):
                view.forget(inherited.id)
        memory.remember("Which shell do I use?", "bash, here")
        assert memory.resolve("Which shell do I use?").response == "bash, here"


async def test_async_twins_do_the_same(memory):
    entry = await memory.aremember("Where is the wiki?", "On the intranet.", tags=["docs"])
    assert (await memory.aresolve("Where is the wiki?")).response == "On the intranet."
    assert [e.id for e in await memory.alist()] == [(await memory.aget(entry.id)).id]
    assert (await memory.aarchive(entry.id)).archived
    assert (await memory.aconsolidate(), (await memory.acleanup())["expired"]) == ([], 0)
    assert await memory.aforget(entry.id)
    assert (await memory.astats())["total"] == 0
