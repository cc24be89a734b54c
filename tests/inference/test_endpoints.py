"""Servers that call themselves OpenAI-compatible, each behaving as its users report."""

import json

import pytest
from helpers import fetch, http_server
from pydantic import BaseModel, SecretStr
from scripted_llm import scripted_llm

from wellkept import Endpoint, ModelError


class Colour(BaseModel):
    name: str


RED = '{"name": "red"}'


@pytest.fixture
def llm():
    with scripted_llm() as llm:
        yield llm


@pytest.fixture
def endpoint(llm):
    return Endpoint(llm.url, "m", SecretStr("ours"), 30)


def says(content, finish_reason="stop", **more):
    message = {"role": "assistant", "content": content, **more}
    return 200, {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]}


def ask(endpoint):
    return endpoint.ask("Name a colour.", {}, Colour).name


@pytest.mark.parametrize(
    ("taken", "sent"),
    [
        ("json_schema", ["json_object", "json_schema", "json_schema"]),
        (None, ["json_object", "json_schema", None, None]),
    ],
)
def test_a_refused_json_mode_gives_way_to_the_next_and_is_not_tried_again(llm, endpoint, taken, sent):
    def mode(request):
        return request.get("response_format", {}).get("type")

    refusal = 400, {"error": "'response_format.type' must be 'json_schema' or 'text'"}
    llm.serve = lambda request: says(RED) if mode(request) == taken else refusal
    assert [ask(endpoint), ask(endpoint)] == ["red", "red"]
    assert list(map(mode, llm.requests)) == sent
    assert llm.requests[1]["response_format"]["json_schema"]["schema"] == Colour.model_json_schema()


def test_another_refusal_is_not_blamed_on_the_json_mode(llm, endpoint):
    llm.script.append(400)
    with pytest.raises(ModelError, match="HTTP 400"):
        ask(endpoint)
    assert len(llm.requests) == 1


@pytest.mark.parametrize(
    "cut_short",
    [says(None, "length", reasoning_content="Hmm"), says('<think>Say {"name": "blue"} or', "length")],
)
def test_a_thinking_model_gets_room_to_answer_from_then_on(llm, endpoint, cut_short):
    llm.serve = lambda request: (
        says(f"<think>Hmm</think>{RED}") if request["max_tokens"] > 5000 else cut_short
    )
    assert [ask(endpoint), ask(endpoint)] == ["red", "red"] and len(llm.requests) == 3


@pytest.mark.parametrize(("context", "spent"), [(4096, "2,000"), (100_000, "16,000")])
def test_a_model_that_never_stops_thinking_is_blamed_for_that(llm, endpoint, context, spent):
    too_long = 400, {"error": {"message": "max_tokens is too large for this model's context length"}}
    llm.serve = lambda request: too_long if request["max_tokens"] > context else says("", "length")
    with pytest.raises(ModelError, match=f"used all {spent} tokens"):
        ask(endpoint)


def test_a_whole_answer_is_taken_though_padding_reached_the_limit(llm, endpoint):
    llm.serve = lambda _: says(RED + "\n" * 100, "length")
    assert ask(endpoint) == "red" and len(llm.requests) == 1


def test_a_reply_in_parts_is_read_without_its_thinking(llm, endpoint):
    llm.serve = lambda _: says([{"type": "thinking", "thinking": []}, {"type": "text", "text": RED}])
    assert ask(endpoint) == "red"


@pytest.mark.parametrize("indexes", [[None, 1, 2], [None, None, None], [2, 0, 1]])
def test_embeddings_keep_their_order_with_or_without_an_index(llm, endpoint, indexes):
    data = [
        {"embedding": [1, place]} if index is None else {"embedding": [1, index], "index": index}
        for place, index in enumerate(indexes)
    ]
    llm.serve = lambda _: (200, {"data": data})
    assert [vector[1] for vector in endpoint.vectors(["a", "b", "c"])] == [0, 1, 2]


def test_a_tool_call_goes_back_with_its_thought_signature_and_reasoning(llm, folder):
    signature = {"google": {"thought_signature": "c2ln"}}
    call = {"id": "1", "function": {"name": "memory_status", "arguments": "{}"}, "extra_content": signature}

    def serve(request):
        if not (earlier := [one for one in request["messages"] if one["role"] == "assistant"]):
            return says(None, "tool_calls", tool_calls=[call], reasoning_content="Look first.")
        if earlier[0]["tool_calls"][0].get("extra_content") == signature and earlier[0]["reasoning_content"]:
            return says("All is well.")
        return 400, [{"error": {"message": "Function call is missing a thought_signature"}}]

    llm.serve = serve
    with http_server(WELLKEPT_LLM_BASE_URL=llm.url, WELLKEPT_LLM_MODEL="m") as url:
        assert fetch(f"{url}/react", {"query": "How is it?"})[1]["answer"] == "All is well."


@pytest.mark.parametrize("meant_for_it", [False, True])
def test_openais_variables_reach_only_the_server_that_they_are_for(llm, endpoint, monkeypatch, meant_for_it):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", f"quux-{name}")
    custom = "X-Gateway: quux-gate" + ("" if meant_for_it else "\nauthorization: Bearer quux")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", custom)
    monkeypatch.setenv("OPENAI_BASE_URL", llm.url if meant_for_it else "")
    llm.script.append(json.loads(RED))
    ask(endpoint)
    passed_on = {value for value in llm.headers[0].values() if "quux" in value}
    assert passed_on == ({"quux-ORG_ID", "quux-PROJECT_ID", "quux-gate"} if meant_for_it else set())
    assert llm.keys == ["Bearer ours"]
