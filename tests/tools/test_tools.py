"""What clients may send, and what comes back."""

import json
import os
import re

import pytest
from helpers import ROOT, TOOLS, call

from wellkept import InvalidInputError

SDK_ENTRY_KEYS = """id content query response type scope created_at updated_at last_accessed access_count
confidence tags archived state expires_at"""


def test_schemas_are_flat_and_match_their_snapshot():
    schemas = {name: {"description": tool.description, **tool.schema} for name, tool in TOOLS.items()}
    snapshot = ROOT / "tests" / "tools" / "tool_schemas.json"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(schema)}" for name, schema in schemas.items())
        snapshot.write_text(f"{{\n{lines}\n}}\n")
    assert schemas == json.loads(snapshot.read_text())
    assert not re.search(r'anyOf|oneOf|allOf|\$ref|\$defs|"null"|: null', json.dumps(schemas))


def test_replies_have_the_keys_of_agent_memory_sdk(memory):
    entry = call(
        memory, "remember_memory", query="Which port is used?", response="80", metadata_json='{"a": 1}'
    )
    assert entry.keys() >= set(SDK_ENTRY_KEYS.split())
    assert call(memory, "get_memory", memory_id=entry["id"])["metadata"] == {"a": 1}
    always = {"action", "confidence", "reason", "query", "instruction", "differences"}
    for query, mode, keys in [
        ("Which port is used?", "auto", {"response", "memory_id"}),
        ("Which port is used?", "restore", {"context", "prompt_context"}),
        ("Which port is used?", "verify", {"memory_id", "memory", "prompt_context"}),
        ("Who wrote Emma?", "auto", {"near_misses"}),
    ]:
        assert call(memory, "resolve_memory", query=query, mode=mode).keys() >= always | keys
    listed = call(memory, "list_memories")
    assert (listed["total"], listed["total_in_page"], listed["memories"][0]["response_preview"]) == (
        1,
        1,
        "80",
    )
    assert call(memory, "archive_memory", memory_id=entry["id"])["memory"]["state"] == "archived"
    assert call(memory, "forget_memory", memory_id=entry["id"])["deleted"] is True
    assert call(memory, "forget_memory", memory_id=entry["id"])["deleted"] is False
    assert "error" in call(memory, "get_memory", memory_id=entry["id"])


@pytest.mark.parametrize(
    ("arguments", "key", "value"),
    [
        ({"tags": '["a", "b"]'}, "tags", ["a", "b"]),
        ({"tags": "a, b,"}, "tags", ["a", "b"]),
        ({"tags": [2024, None]}, "tags", ["2024"]),
        ({"tags": None, "ttl": "", "scope": " ", "workspace": None, "replaces": ""}, "scope", "user"),
        ({"confidence": "0.5"}, "confidence", 0.5),
        ({"memory_type": "Tool Output"}, "type", "tool_output"),
        ({"requires_verification": "True"}, "requires_verification", True),
        ({"metadata_json": {"a": 1}}, "metadata", {"a": 1}),
        ({"response": 42}, "response", "42"),
    ],
)
def test_what_clients_really_send_is_accepted(memory, arguments, key, value):
    assert call(memory, "remember_memory", **{"query": "q?", "response": "r"} | arguments)[key] == value


@pytest.mark.parametrize(
    ("content", "facts"),
    [
        ("I like tea, not coffee.", ["I like tea, not coffee."]),
        ('["I like tea.", "I own a boat."]', ["I like tea.", "I own a boat."]),
        ("[work] I start at nine.", ["[work] I start at nine."]),
    ],
)
def test_a_fact_is_never_split_at_its_commas(memory, content, facts):
    assert [
        m["content"] for m in call(memory, "record_personal_memory", content=content)["memories"]
    ] == facts


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"query": " "}, "query: is required"),
        ({"memory_type": "thought"}, "memory_type: .*'fact'"),
        ({"confidence": 1.5}, "confidence: .*1"),
        ({"confidence": "nan"}, "confidence"),
        ({"ttl": "soonish"}, "ttl: .*30d"),
        ({"ttl": -5}, "ttl"),
        ({"metadata_json": "{oops"}, "metadata_json: is not valid JSON"),
        ({"metadata_json": "[1]"}, "metadata_json: .*dictionary"),
        ({"metadata_json": '{"a":' * 40 + "1" + "}" * 40}, "metadata_json: is nested more than 32"),
        ({"response": "x" * 4_000_001}, "response: .*4000000"),
        ({"response": "\ud800"}, "response: .*unicode"),
        ({"tags": list("ab" * 60)}, "tags: .*100"),
        ({"workspace": ["a", {}]}, "workspace"),
        ({"answer": "r"}, "answer: .*It takes query, response"),
    ],
)
def test_bad_input_names_the_argument_and_changes_nothing(memory, arguments, message):
    with pytest.raises(InvalidInputError, match=message):
        call(memory, "remember_memory", **{"query": "q?", "response": "r"} | arguments)
    assert memory.count() == 0


@pytest.mark.parametrize("blank", ["", " ", None])
def test_a_blank_id_deletes_nothing(memory, blank):
    memory.remember("q?", "r")
    with pytest.raises(InvalidInputError, match="memory_id"):
        call(memory, "forget_memory", memory_id=blank)
    assert memory.count() == 1


@pytest.mark.parametrize("time", ["01/02/2025", "soon", "12", "2025-13-40"])
def test_a_time_that_cannot_be_read_lists_the_valid_forms(memory, time):
    with pytest.raises(InvalidInputError, match=r"since: .*Valid forms: 2025-03-14"):
        call(memory, "search_memories", query="anything", since=time)


def test_a_cut_answer_is_restored_and_can_be_paged(memory):
    text = "".join(f"Rule {number} of the house. " for number in range(1800))
    entry = call(memory, "remember_memory", query="What is in the handbook?", response=text)
    decision = call(memory, "resolve_memory", query="What is in the handbook?")
    assert (entry["truncated"], decision["action"], decision["context"][0]["truncated"]) == (
        True,
        "restore",
        True,
    )
    pages = [call(memory, "get_memory", memory_id=entry["id"])]
    while "next_offset" in pages[-1]:
        pages.append(call(memory, "get_memory", memory_id=entry["id"], offset=pages[-1]["next_offset"]))
    assert len(pages) > 1 and "".join(page["response"] for page in pages) == text


def test_a_long_list_is_cut_and_says_where_to_go_on(memory):
    for number in range(40):
        memory.remember(f"Question {number}?", "word " * 150)
    reply = call(memory, "list_memories", limit=100)
    assert len(json.dumps(reply)) < 40_000
    assert reply["truncated"] and reply["next_offset"] == reply["total_in_page"] < reply["total"] == 40


def test_every_kind_is_recorded_recalled_and_searchable(memory):
    call(memory, "record_personal_memory", content=["I am allergic to shellfish."])
    lesson = {"when_to_use": "When a migration locks a table", "content": "Create the index concurrently."}
    call(memory, "record_task_trajectory", lessons=json.dumps([lesson]))
    calls = [{"tool_name": "weather", "success": n > 0, "time_cost": n + 1} for n in range(4)]
    assert call(memory, "record_tool_calls", calls=calls)["recorded"] == 4
    assert (
        "shellfish"
        in call(memory, "retrieve_personal_memory", query="can I eat prawns?")["memories"][0]["content"]
    )
    assert (
        "concurrently" in call(memory, "retrieve_task_memory", query="database migration")["prompt_context"]
    )
    known, unknown = call(memory, "tool_guidelines", tool_names="weather, stocks")["guidelines"]
    assert (
        known["statistics"].items()
        >= {"success_rate": 0.75, "median_seconds": 2.5, "worst_seconds": 4}.items()
    )
    assert "no history" in unknown["text"]
    for query, kind in [("shellfish", "personal"), ("migration", "task"), ("weather", "tool")]:
        assert call(memory, "search_memories", query=query)["memories"][0]["kind"] == kind
