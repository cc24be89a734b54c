"""Floors under recall, replay and change detection, on the model-written sets in benchmarks/data.

Each floor lies a little under today's figure, so that a change which harms ranking fails here.
"""

import json
import random
from statistics import mean

import blind
import pytest
from helpers import ROOT

from wellkept import Memory


def rows_of(name):
    return [json.loads(line) for line in (ROOT / "benchmarks/data" / name).read_text("utf-8").splitlines()]


def sample(rows, count):
    return random.Random(7).sample(rows, count)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("quality")) as memory:
        yield memory


def test_the_published_figures_of_replay_hold(store):
    counts = blind.replays(store.in_workspace("blind"))
    assert counts["look-alikes replayed"] == 0 and counts["answer first"] >= 148


def test_the_published_figures_of_changes_hold(store):
    counts = blind.changes(store)
    assert counts["stale project marked"] >= 38 and counts["true project marked"] <= 1
    assert counts["stale personal retired"] + counts["stale personal marked"] >= 18
    assert counts["true personal retired"] + counts["true project retired"] == 0


def test_rewordings_replay_and_look_alikes_never_do(store):
    memory, rows = store.in_workspace("replay"), sample(rows_of("questions.jsonl"), 60)
    for row in rows:
        memory.remember(row["stored"], row["answer"])
    reworded = [(memory.resolve(row["same"]), row["answer"]) for row in rows]
    assert mean(decision.response == answer for decision, answer in reworded) >= 0.2
    assert mean([r.entry.response for r in d.context[:1]] == [answer] for d, answer in reworded) >= 0.95
    assert [row["different"] for row in rows if memory.resolve(row["different"]).response] == []


def test_a_question_finds_its_fact_among_a_hundred(store):
    memory, rows = store.in_workspace("recall"), sample(rows_of("more_facts.jsonl"), 100)
    memory.personal.record([row["old"] for row in rows])
    found = [[fact.content for fact in memory.personal.retrieve(row["ask"]).memories] for row in rows]
    searched = [[one.content for one in memory.search(row["ask"], top_k=5).memories] for row in rows]
    for results in (found, searched):
        assert mean(texts[:1] == [row["old"]] for texts, row in zip(results, rows, strict=True)) >= 0.6
        assert mean(row["old"] in texts for texts, row in zip(results, rows, strict=True)) >= 0.75


def test_changes_are_noticed_and_true_facts_stay(store):
    retired, newer_first = {"replaces": [], "coexists": []}, []
    for number, row in enumerate(sample(rows_of("more_facts.jsonl"), 100)):
        personal = store.in_workspace(f"change {number}").personal
        personal.record([row["old"]], at="2025-01-10")
        retired[row["relation"]].append(bool(personal.record([row["new"]], at="2025-08-20").superseded))
        if row["relation"] == "replaces":
            found = personal.retrieve(row["ask"], now="2025-10-01").memories
            newer_first.append([fact.content for fact in found[:1]] == [row["new"]])
    assert mean(retired["replaces"]) >= 0.6
    assert mean(retired["coexists"]) <= 0.02
    assert mean(newer_first) >= 0.8


def test_a_task_finds_its_project_notes_and_other_prompts_find_none(store):
    found, silent = [], []
    for number, row in enumerate(rows_of("projects.jsonl")[:2]):
        memory, texts = store.in_project(f"project {number}"), {n["id"]: n["text"] for n in row["notes"]}
        memory.project.record(list(texts.values()))
        for ask in row["asks"]:
            recalled = {one.content for one in memory.recall(ask["ask"], top_k=5).memories}
            found += [texts[need] in recalled for need in ask["needs"]]
            silent += [] if ask["needs"] else [not recalled]
    assert mean(found) >= 0.85
    assert mean(silent) >= 0.8


def test_the_notes_of_one_project_leave_each_other_standing(store):
    replies = [
        store.in_project(f"standing {number}").project.record([note["text"]])
        for number, row in enumerate(rows_of("projects.jsonl")[:4])
        for note in row["notes"]
    ]
    assert not any(reply.superseded for reply in replies)
    assert mean(len(reply.conflicts) for reply in replies) <= 0.11
