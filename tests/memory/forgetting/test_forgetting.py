"""Forgetting changes exactly what it showed, and what it erased stays away."""

import io
import json
import random
import uuid

import pytest
from helpers import call, repository, run, run_json
from transcripts import claude_code, shell, write

from wellkept import InvalidInputError, Memory
from wellkept.memory.core import marks
from wellkept.models.records import LogEntry, digest_id

NAMES = ["Heron", "Quillfeather", "Bill", "Marlow"]
OTHERS = ["billing", "the kiln", "the ledger", "the tide tables", "a spare key"]


def exported(memory):
    memory.export(file := io.StringIO())
    return file.getvalue()


def contents(memory):
    """The words and state of each memory, and the log entries that hold words, by their ids in a preview."""
    found = {}
    for line in map(json.loads, exported(memory).splitlines()):
        if one := line.get("memory"):
            quotes = {link[1]: link[2] for link in one["links"] if link[0] == "drawn_from"}
            fields = [one[name] for name in ("title", "cue", "body", "tags", "state", "project", "metadata")]
            found[one["id"]] = [*fields, one["details"].get("digest"), quotes]
        elif (one := line.get("entry")) and one["log"] in ("calls", "messages", "decisions"):
            found[marks.of(LogEntry.model_validate(one))] = [one["text"], one["data"].get("input"), {}]
    return found


def talk(memory, tmp_path, session, *turns, folder="/gone/shop", title=None):
    """The user and the assistant take turns, unless a turn has its role."""
    turns = [
        one if isinstance(one, tuple) else (("user", "assistant")[at % 2], one)
        for at, one in enumerate(turns)
    ]
    lines = claude_code(session, folder, turns)
    lines += [{"type": "custom-title", "customTitle": title, "sessionId": session}] if title else []
    return memory.import_file(write(tmp_path / f"{uuid.uuid4().hex}.jsonl", lines))


def forget(memory, **what):
    memory.forget_memories(**what, dry_run=True)
    return memory.forget_memories(**what, dry_run=False)


def note(memory, text, **more):
    return memory.in_project("shop").project.record([text], **more).memories[0].id


def notes(memory):
    return sorted(one.response for one in memory.list(kind="project"))


def carry(source, target, tmp_path, **more):
    (path := tmp_path / "copy.jsonl").write_text(exported(source), "utf-8")
    return target.import_file(path, workspace=target.workspace, **more)


@pytest.fixture
def laptop(shared):
    return shared.in_workspace(uuid.uuid4().hex)


def fill(memory, tmp_path, rng):
    def sentence():
        verb = rng.choice(["asked about", "looks after", "moved", "paid for"])
        who = rng.choice([*NAMES, "Somebody"])
        return f"{who} {verb} {rng.choice(NAMES + OTHERS)} in room {rng.randrange(999)}."

    for project in ("shop", "blog"):
        there = memory.in_project(project)
        there.project.record([sentence()])
        calls = [{"tool_name": rng.choice(["fetch", "find"]), "input": {"q": sentence()}} for _ in range(3)]
        there.tools.record(calls)
        turns = [f"{sentence()} {sentence()}" for _ in range(4)]
        turns[1:1] = shell(project, f"make {rng.choice(NAMES)}", "Exit code 2\nerror: no rule", failed=True)
        talk(memory, tmp_path, project, *turns, folder=f"/gone/{project}", title=sentence())
    said = f"I am allergic to {rng.choice(['peanuts', 'wasps'])}. {sentence()}"
    memory.personal.record(
        messages=[{"role": "user", "content": said}, {"role": "assistant", "content": said}]
    )
    answer = memory.remember(question := sentence(), sentence(), tags=["old"])
    memory.update(answer.id, response=sentence())
    memory.resolve(question)
    memory.short_term("chat").add({"content": sentence()})
    memory.finish_reading()


@pytest.mark.parametrize("seed", range(3))
def test_the_store_before_less_the_preview_is_the_store_after(memory, tmp_path, seed):
    fill(memory, tmp_path, rng := random.Random(seed))
    ways = ["about", "about", "about", "ids", "ids", "ids", "personal", "tool", "tags", "project"]
    made = 0
    for way in [*rng.sample(ways[:-1], len(ways) - 1), ways[-1]]:
        stored = sorted(
            memory.list(include_archived=True) + memory.list(kind="message"), key=lambda x: x.response
        )
        view = memory.in_project("blog") if way == "project" else memory
        what = {
            "about": {"about": rng.choice(NAMES)},
            "ids": {"memory_ids": [rng.choice(stored).id if stored else note(memory, "One more.")]},
            "tags": {"tags": ["old"]},
            "project": {},
        }.get(way, {"kinds": [way]})
        before = contents(memory)
        shown = view.forget_memories(**what, dry_run=True)
        assert contents(memory) == before
        spare = [one.id for one in shown.changes if rng.random() < 0.3] if rng.random() < 0.5 else []
        done = view.forget_memories(**what, dry_run=False, spare=spare)
        after = contents(memory)
        gone = before.keys() - after.keys()
        for *_, quotes in before.values():  # A link goes with its target.
            for key in gone:
                quotes.pop(key, None)
        cut = {key for key in after if after[key] != before[key]}
        erased_and_cut = [
            {one.id for one in done.changes if one.action == action} for action in ("erase", "cut")
        ]
        assert gone == erased_and_cut[0] and cut <= erased_and_cut[1], (what, spare)
        assert gone | cut <= {one.id for one in shown.changes} - set(spare), (what, spare)
        if not spare:
            assert {(x.id, x.action) for x in done.changes} == {(x.id, x.action) for x in shown.changes}
            assert way != "about" or what["about"] not in exported(memory)
        made += len(gone)
    assert made > 10


class TestThePreview:
    def test_it_gives_the_words_and_leaves_others_of_the_same_stem(self, memory):
        bill, _ = note(memory, "Ask BILL’s team first."), note(memory, "Billing runs on the first.")
        [change] = memory.forget_memories(about="Bill").changes
        assert (change.id, change.action, change.words, change.project) == (bill, "erase", ["BILL"], "shop")
        assert "BILL" not in memory.forget_memories([bill]).model_dump_json()
        assert notes(memory) == ["Billing runs on the first."]

    def test_the_tool_spares_some(self, memory):
        kept, _ = note(memory, "Heron signs the contracts."), note(memory, "The van is Heron's.")
        shown = call(memory, "forget_memories", about="Heron")
        assert [one["words"] for one in shown["changes"]] == [["Heron"], ["Heron"]]
        with pytest.raises(InvalidInputError, match="the preview has no typo"):
            call(memory, "forget_memories", about="Heron", dry_run=False, spare=["typo"])
        assert call(memory, "forget_memories", about="Heron", dry_run=False, spare=[kept])["count"] == 1
        assert notes(memory) == ["Heron signs the contracts."]

    def test_the_command_spares_some(self, folder):
        with Memory() as memory:
            kept, _ = note(memory, "Heron signs the contracts."), note(memory, "The van is Heron's.")
            command = ("forget", "--about", "Heron", "--project", "shop")
            assert "The van is Heron's.  (words: Heron, in shop)" in run(*command).stdout
            assert len(run_json(*command, "--spare", kept, "--yes")["memory_ids"]) == 1
            assert notes(memory) == ["Heron signs the contracts."]

    @pytest.mark.parametrize("by_ids", [True, False])
    def test_it_refuses_if_one_has_changed(self, memory, by_ids):
        edited, _ = note(memory, "Heron signs the contracts."), note(memory, "The van is Heron's.")
        shown = memory.forget_memories(about="Heron")
        memory.update(edited, response="Marlow signs the contracts.")
        confirmed = {"memory_ids": shown.memory_ids} if by_ids else {"about": "Heron", "dry_run": False}
        with pytest.raises(InvalidInputError, match=f"changed since they were shown: {edited}"):
            memory.forget_memories(**confirmed)
        assert len(notes(memory)) == 2

    def test_what_is_new_stays_and_is_named(self, memory):
        note(memory, "Heron signs the contracts.")
        memory.forget_memories(about="Heron")
        new = note(memory, "The van is Heron's.")
        assert new in " ".join(memory.forget_memories(about="Heron", dry_run=False).remains)
        assert notes(memory) == ["The van is Heron's."]

    def test_a_title_is_searched(self, memory):
        with (space := memory._space).writing():
            space.save(space.new(kind="project", title="Heron's rule", body="Pay on Friday."), index=True)
        assert forget(memory, about="Heron").memory_ids and "Heron" not in exported(memory)


class TestReach:
    def test_a_filter_stays_in_its_repository(self, folder, tmp_path, monkeypatch):
        here, other = repository(tmp_path / "shop"), repository(tmp_path / "blog")
        with Memory() as memory:
            for root in (here, other):
                memory.in_project(root).project.record([f"The {root.name} is built on Fridays."])
            monkeypatch.chdir(here)
            run_json("forget", "--kinds", "project", "--yes")
            assert notes(memory) == ["The blog is built on Fridays."]

    def test_a_project_leaves_a_personal_fact_that_was_repeated_in_it(self, memory, tmp_path):
        memory.personal.record(["I am allergic to peanuts."], at="2025-01-10")
        talk(memory, tmp_path, "one", "I am allergic to peanuts.", "Noted.")
        memory.finish_reading()
        memory.projects.forget("shop")
        assert [one.response for one in memory.list(kind="personal")] == ["I am allergic to peanuts."]
        assert memory.list(kind="message") == []

    def test_a_fact_that_is_drawn_after_the_preview_goes_with_its_message(self, memory, tmp_path):
        talk(memory, tmp_path, "one", "I have type 1 diabetes and I take insulin every day.", "Noted.")
        memory.forget_memories(about="diabetes")
        memory.finish_reading()
        memory.forget_memories(about="diabetes", dry_run=False)
        assert "diabetes" not in exported(memory)


class TestConversations:
    def test_the_digest_is_written_again_without_a_message(self, memory, tmp_path):
        turns = [
            "Name the branch after Quillfeather, please.",
            "Done.",
            "Now add a test for refunds.",
            "Added.",
        ]
        talk(memory, tmp_path, "one", *turns, title="Branch for Quillfeather")
        assert "Branch for Quillfeather" in exported(memory)
        [first] = [one for one in memory.list(kind="message") if one.response == turns[0]]
        assert memory.erase(first.id).cut == [digest_id("one")]
        digest = memory.get(digest_id("one")).response
        assert "Asked: Now add a test for refunds." in digest and "Last reply: Added." in digest
        talk(memory, tmp_path, "one", *turns, "And one for returns too.", title="Branch for Quillfeather")
        assert "Quillfeather" not in exported(memory) and "returns" in memory.get(digest_id("one")).response

    def test_a_conversation_takes_its_messages(self, memory, tmp_path):
        talk(memory, tmp_path, "one", "Add a test for refunds.", *shell(1, "pytest -k refunds", "1 passed"))
        talk(memory, tmp_path, "two", "Add a test for returns.", "Added.")
        memory.erase(digest_id("one"))
        assert "refunds" not in exported(memory) and len(memory.list(kind="message")) == 3

    def test_the_request_to_forget_is_not_kept(self, memory, tmp_path):
        use = {
            "type": "tool_use",
            "id": "t",
            "name": "mcp__wellkept__forget_memories",
            "input": {"about": "Heron"},
        }
        result = {"type": "tool_result", "tool_use_id": "t", "content": "Heron signs."}
        turns = [("assistant", [use]), ("user", [result]), "One would go: Heron signs."]
        talk(memory, tmp_path, "one", "Forget all about Heron.", *turns, "Now add a test for refunds.")
        assert "Heron" not in exported(memory) and "refunds" in exported(memory)

    def test_a_fork_of_a_fork_does_not_bring_it_back(self, memory, tmp_path):
        lines = []
        for name, parent, text in [
            ("a", None, "Ask Heron."),
            ("b", "a", "Try a queue."),
            ("c", "b", "Try cron."),
        ]:
            said = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}
            header = {"type": "session_meta", "payload": {"id": name, "forked_from_id": parent}}
            lines = [header, *lines, {"type": "response_item", "payload": said}]
            assert memory.import_file(write(tmp_path / f"{name}.jsonl", lines)).added == {"message": 1}
            if name == "b":
                forget(memory, about="Heron")
        assert "Heron" not in exported(memory)


class TestTwoMachines:
    @pytest.mark.parametrize("seed", range(2))
    def test_forgetting_travels_and_an_older_copy_does_not_undo_it(self, memory, laptop, tmp_path, seed):
        fill(memory, tmp_path, random.Random(seed))
        carry(memory, laptop, tmp_path)
        assert "Heron" in exported(laptop)
        forget(memory, about="Heron")
        left = contents(memory)
        assert "forgotten" in " ".join(carry(laptop, memory, tmp_path).warnings)
        assert contents(memory) == left
        expected = carry(memory, laptop, tmp_path, dry_run=True).forgotten
        assert "Heron" in exported(laptop)
        assert carry(memory, laptop, tmp_path).forgotten == expected > 0
        assert "Heron" not in exported(laptop) and contents(laptop) == left

    def test_what_is_stated_again_afterwards_stays(self, memory, laptop, tmp_path):
        answer = memory.remember("Which port?", "8443")
        carry(memory, laptop, tmp_path)
        memory.forget(answer.id)
        laptop.update(answer.id, response="9443")
        assert carry(memory, laptop, tmp_path).forgotten == 0
        assert laptop.get(answer.id).response == "9443"

    def test_archiving_and_its_undoing_travel(self, memory, laptop, tmp_path):
        key = note(memory, "We use pnpm.")
        carry(memory, laptop, tmp_path)
        memory.archive(key)
        carry(laptop, memory, tmp_path)
        assert carry(memory, laptop, tmp_path).archived == 1
        assert notes(memory) == notes(laptop) == []
        laptop.unarchive(key)
        carry(memory, laptop, tmp_path)
        carry(laptop, memory, tmp_path)
        assert notes(memory) == notes(laptop) == ["We use pnpm."]


def test_forgetting_a_slip_leaves_the_note_that_it_replaced(memory):
    shop = memory.in_project("shop")
    good = shop.project.record(["Backups run at 02:00."]).memories[0]
    slip = shop.project.record(["Lunch is at noon."], replaces=[good.id]).memories[0]
    forgotten = shop.erase(slip.id)
    assert forgotten.erased == [slip.id] and good.id in forgotten.warnings[0]
    shop.unarchive(good.id)
    assert [one.response for one in shop.list(kind="project")] == ["Backups run at 02:00."]
