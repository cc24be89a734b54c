"""ReMe's routes and /api, over real HTTP."""

import ast
import json
import re
import uuid

import pytest
from helpers import TOOLS, fetch, http_server
from runs import a_return
from scripted_llm import scripted_llm

from wellkept.server.rest import FLOWS

COMMON = (
    "workspace_id memory_id memory_type when_to_use content score time_created time_modified author metadata"
)
CHAT = [
    {"messages": [{"role": "user", "content": "I live in Ghent.", "time_created": "2025-01-10 09:00:00"}]}
]
CALL = {
    "tool_name": "weather",
    "input": {"city": "Oslo"},
    "output": "4 C",
    "token_cost": -1,
    "create_time": "",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reme")
    with http_server(WELLKEPT_DIR=str(folder)) as url:
        yield url, folder / "dumps"


@pytest.fixture
def post(server):
    """Calls a route in a workspace of the test's own."""

    def post(route, status=200, **body):
        key = "workspace" if route.startswith("api/") else "workspace_id"
        got, reply = fetch(f"{server[0]}/{route}", {key: post.workspace} | body)
        assert got == status, reply
        return reply

    post.workspace = uuid.uuid4().hex
    return post


@pytest.fixture
def filled(post):
    post("summary_task_memory", trajectories=[{"messages": a_return(), "score": 1}])
    post("summary_personal_memory", trajectories=CHAT)
    post("api/remember_memory", query="Which port?", response="8443")
    post("api/add_messages", messages=[{"content": "hello"}])
    return post


def listed(post, **body):
    return ast.literal_eval(post("vector_store", action="list", **body)["metadata"]["action_result"])


@pytest.mark.parametrize("suffix", ["", "_simple"])
def test_task_memory_is_summarised_and_retrieved(post, suffix):
    reply = post(f"summary_task_memory{suffix}", trajectories=[{"messages": a_return(), "score": 1.0}])
    assert reply.keys() == {"answer", "success", "metadata"}
    lessons = reply["metadata"]["memory_list"]
    assert json.loads(reply["answer"]) == lessons and list(lessons[0]) == COMMON.split()
    assert re.fullmatch(r"[0-9a-f]{32}", lessons[0]["memory_id"])
    assert reply["metadata"]["update_result"] == {"deleted_count": 0, "inserted_count": 2}
    found = post(f"retrieve_task_memory{suffix}", query="return a kettle", top_k=1, messages=None)
    [best] = found["metadata"]["memory_list"]
    block = f"Memory 1 :\n When to use: {best['when_to_use']}\n Content: {best['content']}\n"
    assert found["answer"].startswith("Previous Memory\n- When the user" if suffix else block)
    assert 0.3 < best["score"] < 1


def test_usage_is_counted_on_the_server_and_useless_lessons_are_deleted(filled):
    good, poor = filled("retrieve_task_memory", query="return a kettle")["metadata"]["memory_list"]
    for _ in range(2):
        filled("record_task_memory", memory_dicts=[poor], update_utility=False)
        reply = filled("record_task_memory", memory_dicts=[good], update_utility=True)
    assert reply["metadata"]["memory_list"][0]["metadata"].items() >= {"freq": 2, "utility": 2}.items()
    pruned = filled("delete_task_memory", freq_threshold=2, utility_threshold=0.5)["metadata"]
    assert (pruned["deleted_memory_ids"], pruned["update_result"]["deleted_count"]) == (
        [poor["memory_id"]],
        1,
    )


def test_a_newer_fact_replaces_an_older_one(post):
    [old] = post("summary_personal_memory", trajectories=CHAT)["metadata"]["memory_list"]
    assert (old["target"], old["time_created"]) == ("user", "2025-01-10 09:00:00")
    moved = [{"messages": [{"role": "user", "content": "I moved to Porto."}], "score": 1}]
    assert post("summary_personal_memory", trajectories=moved)["metadata"]["deleted_memory_ids"] == [
        old["memory_id"]
    ]
    assert post("retrieve_personal_memory", query="Where do I live?")["answer"] == "I moved to Porto."


def test_tool_calls_become_a_guideline(post):
    added = post("add_tool_call_result", tool_call_results=[CALL, CALL, {"output": "nameless"}])["metadata"]
    assert added["validation_stats"] == {"total_input": 3, "valid": 2, "filtered": 1}
    assert "Tool: weather\nweather: 2 of 2" in post("summary_tool_memory", tool_names="weather")["answer"]
    [tool] = post("retrieve_tool_memory", tool_names="weather, other")["metadata"]["memory_list"]
    assert (tool["when_to_use"], tool["tool_call_results"][0]["input"]) == ("weather", {"city": "Oslo"})


@pytest.mark.parametrize(
    ("route", "body", "why"),
    [
        ("retrieve_task_memory", {"query": ""}, "query"),
        ("retrieve_tool_memory", {"tool_names": "none"}, "No matching"),
        (
            "record_task_memory",
            {"memory_dicts": [{"memory_id": "x"}], "update_utility": True},
            "none of these",
        ),
        ("vector_store", {"action": "nope"}, "copy, delete"),
        ("vector_store", {"action": "delete", "workspace_id": " "}, "must not be blank"),
        ("vector_store", {"action": "load", "workspace_id": "", "path": "./"}, "must not be blank"),
        ("vector_store", {"action": "dump", "path": "../.."}, "must stay inside"),
        ("vector_store", {"action": "load", "workspace_id": "../x", "path": "./"}, "must stay inside"),
        ("react", {"query": "hi"}, "WELLKEPT_LLM_BASE_URL"),
    ],
)
def test_a_failure_says_so_and_why(post, route, body, why):
    reply = post(route, **body)
    assert reply["success"] is False and why in reply["answer"]


def test_a_missing_field_or_a_broken_body_is_a_422(post, server):
    assert post("retrieve_task_memory", 422)["detail"][0]["loc"] == ["body", "query"]
    assert "score" in post("summary_task_memory", 422, trajectories=[{"score": 7}])["answer"]
    assert fetch(f"{server[0]}/react", b"{oops")[0] == 422


def test_copy_and_delete_leave_answers_and_the_log_alone(filled):
    twin = {"workspace_id": f"{filled.workspace}-twin"}
    reply = filled("vector_store", action="copy", src_workspace_id=filled.workspace, **twin)
    ids = [one["memory_id"] for one in listed(filled)]
    assert reply["metadata"]["action_result"] == "{'size': 6}"
    assert sorted(ids) == sorted(one["memory_id"] for one in listed(filled, **twin))
    answer = filled("api/list_memories", kind="answer")["memories"][0]["id"]
    filled("vector_store", action="delete_ids", memory_ids=[ids[0], answer, "unknown"])
    assert len(listed(filled)) == 5
    assert [filled("vector_store", action="delete")["metadata"]["action_result"] for _ in "12"] == [
        "None",
        "",
    ]
    assert filled("retrieve_personal_memory", query="Where do I live?")["answer"] == ""
    assert (filled("api/list_memories")["total"], len(filled("api/get_messages")["messages"])) == (1, 1)
    assert len(listed(filled, **twin)) == 6


def test_load_replaces_only_once_the_whole_file_is_read(filled, server):
    def texts():
        return sorted((one["content"], len(one.get("tool_call_results", ()))) for one in listed(filled))

    before, dump = texts(), server[1] / f"{filled.workspace}.jsonl"
    assert filled("vector_store", action="dump", path="./")["metadata"]["action_result"] == "{'size': 6}"
    filled("api/record_personal_memory", content=["I play the oboe."])
    good = dump.read_text("utf-8")
    dump.write_text(good + '{"content": ""}\n', "utf-8")
    assert "line 7: content" in filled("vector_store", action="load", path="./")["answer"]
    assert not filled("vector_store", action="load", path="elsewhere")["success"] and len(texts()) == 7
    dump.write_text(good, "utf-16", newline="\r\n")
    assert filled("vector_store", action="load", path="./")["success"]
    assert (texts(), filled("api/list_memories", kind="answer")["total"]) == (before, 1)


def test_health_openapi_and_the_host_in_remes_manual(server):
    assert fetch(f"{server[0]}/health", Host="0.0.0.0:8002") == (200, {"status": "healthy"})
    assert fetch(f"{server[0]}/health", Host="0.0.0.0:8002", Origin="http://0.0.0.0:8002")[0] == 421
    paths = fetch(f"{server[0]}/openapi.json")[1]["paths"]
    assert paths.keys() == {"/health", *(f"/{name}" for name in FLOWS), *(f"/api/{name}" for name in TOOLS)}


@pytest.mark.parametrize("tool", TOOLS)
def test_every_tool_is_a_route_with_the_same_checks(post, tool):
    assert f"{tool} has no such argument" in post(f"api/{tool}", 400, bogus=1)["error"]


def test_react_reads_only_its_workspace_and_is_bounded(folder):
    def calls(name, **arguments):
        function = {"name": name, "arguments": json.dumps(arguments)}
        return {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "function": function}]}

    with scripted_llm() as llm, http_server(WELLKEPT_LLM_BASE_URL=llm.url, WELLKEPT_LLM_MODEL="m") as url:
        fetch(f"{url}/api/remember_memory", {"query": "Which port?", "response": "8443", "workspace": "w"})
        llm.script += [calls("forget_memory"), calls("search_memories", query="port", workspace="x"), "8443."]
        reply = fetch(f"{url}/react", {"query": "Which port?", "workspace_id": "w"})[1]
        assert (reply["answer"], reply["messages"]) == ("8443.", reply["metadata"]["messages"])
        refused, found = (m["content"] for m in reply["messages"] if m["role"] == "tool")
        assert refused.startswith("Error") and "8443" in found
        llm.script += [calls("memory_status")] * 20
        assert fetch(f"{url}/react", {"query": "Loop"})[1]["success"] is False
        assert len(llm.requests) == 3 + 8


def test_a_dump_carries_the_messages_and_a_comma_is_part_of_a_name(post):
    post.workspace += ", John"
    said = [{"messages": [{"content": "I live in Oslo."}, {"content": "The cabin's wifi is called Fjord5."}]}]
    post("summary_personal_memory", trajectories=said)
    for action in ("dump", "delete", "load"):
        assert post("vector_store", action=action, path="./")["success"]
    assert "Fjord5" in post("retrieve_personal_memory", query="wifi at the cabin")["answer"]
