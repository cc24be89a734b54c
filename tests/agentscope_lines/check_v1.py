"""Run by test_agentscope.py, in an environment with AgentScope 1.x."""

import json

import pytest

from wellkept.integrations.agentscope import PersonalLongTermMemory, TaskLongTermMemory, ToolLongTermMemory

# isort: split
from agentscope.agent import ReActAgent
from agentscope.embedding import OpenAITextEmbedding
from agentscope.formatter import OpenAIChatFormatter
from agentscope.message import Msg, TextBlock, ToolUseBlock
from agentscope.model import ChatModelBase, ChatResponse, OpenAIChatModel
from agentscope.tool import Toolkit, ToolResponse
from scripted_llm import scripted_llm

from wellkept import Memory

DONE = TextBlock(type="text", text="Done.")


class Scripted(ChatModelBase):
    def __init__(self, *script):
        super().__init__("scripted", False)
        self.script, self.prompts = list(script), []

    async def __call__(self, messages, tools=None, **_):
        self.prompts.append(json.dumps(messages))
        return ChatResponse(content=[self.script.pop(0) if self.script else DONE])


def use(name, **arguments):
    return ToolUseBlock(type="tool_use", id=name, name=name, input=arguments)


def agent_with(memory, model, mode="both"):
    def get_weather(city: str):
        """The weather in a city."""
        return ToolResponse(content=[TextBlock(type="text", text=f"4 C in {city}")])

    toolkit = Toolkit()
    toolkit.register_tool_function(get_weather)
    return ReActAgent(
        "helper",
        "Help.",
        model,
        OpenAIChatFormatter(),
        toolkit,
        long_term_memory=memory,
        long_term_memory_mode=mode,
    )


def user(text):
    return Msg("user", text, "user")


@pytest.mark.parametrize("mode", ["static_control", "both"])
async def test_it_recalls_before_a_reply_and_never_relearns(tmp_path, mode):
    async with PersonalLongTermMemory("helper", "ann", vector_store_dir=tmp_path) as memory:
        await agent_with(memory, Scripted(), mode)(user("I am allergic to peanuts."))
        agent = agent_with(memory, model := Scripted(), mode)
        for text in ("What snack should I eat?", "And what else?"):
            await agent(user(text))
    assert "allergic to peanuts" in model.prompts[0]
    with Memory(tmp_path, workspace="ann") as stored:
        assert stored.stats()["by_kind"] == {"personal": 1, "message": 6}
        assert stored.list()[0].author == "helper"


async def test_the_agent_can_record_and_retrieve_by_itself(tmp_path):
    model = Scripted(
        use(
            "record_to_memory", thinking="Deploying to staging", content=["Run migrations first."], score=0.2
        ),
        use("retrieve_from_memory", keywords=["deploy"], limit=1),
    )
    async with TaskLongTermMemory(user_name="ann", vector_store_dir=tmp_path) as memory:
        await agent_with(memory, model, "agent_control")(user("Go"))
        assert "Run migrations first." in await memory.retrieve(user("deploy to staging"), top_k=1)
    assert "Keyword 'deploy':" in model.prompts[-1] and "### Warning" in model.prompts[-1]


@pytest.mark.parametrize("kind", [TaskLongTermMemory, ToolLongTermMemory])
async def test_a_runs_calls_count_once_and_our_own_do_not(tmp_path, kind):
    model = Scripted(use("retrieve_from_memory", keywords=["x"]), use("get_weather", city="Oslo"))
    async with kind(vector_store_dir=tmp_path) as memory:
        agent = agent_with(memory, model)
        for text in ("I need to know the weather in Oslo.", "Thanks"):
            await agent(user(text))
        assert "get_weather" in await memory.retrieve(user("the weather, by get_weather"))
    with Memory(tmp_path) as stored:
        assert [(g.tool_name, g.statistics.calls) for g in stored.tools.guidelines()] == [("get_weather", 1)]


async def test_tool_calls_can_be_given_as_json_texts(tmp_path):
    async with ToolLongTermMemory(vector_store_dir=tmp_path) as memory:
        await memory.record(
            [Msg("a", json.dumps({"tool_name": "search", "success": False}), "assistant"), None]
        )
        assert "0 of 1" in await memory.retrieve(user("search"))
        assert "Nothing was recorded" in (await memory.record_to_memory("", ["oops"])).content[0]["text"]


async def test_it_can_be_limited_and_must_be_opened(tmp_path):
    for mode, fact in (("record", "I play the oboe."), ("retrieve", "I play the tuba.")):
        async with PersonalLongTermMemory(vector_store_dir=tmp_path, mode=mode) as memory:
            await memory.record([user(fact)])
            await memory.record_to_memory("", [fact])
            found = await memory.retrieve(user("What do I play?"))
            assert ("oboe" in found, "tuba" in found) == (mode == "retrieve", False)
    with pytest.raises(RuntimeError, match="async with"):
        await memory.retrieve(user("anything"))


async def test_agentscopes_models_become_the_llm_and_the_embedder(tmp_path):
    with scripted_llm(lambda text: [1.0, len(text)]) as llm:
        llm.script.append({"facts": [{"message": 0, "fact": "I like tea.", "quote": "tea, I like"}]})
        model = OpenAIChatModel("chat", "key", client_kwargs={"base_url": llm.url})
        embedder = OpenAITextEmbedding("key", "embed", base_url=llm.url)
        async with PersonalLongTermMemory(
            model=model, embedding_model=embedder, vector_store_dir=tmp_path
        ) as memory:
            await memory.record([user("Now tea, I like")])
    assert {request["model"] for request in llm.requests} == {"chat", "embed"}


async def test_a_bad_turn_does_not_break_later_replies(tmp_path):
    async with ToolLongTermMemory(vector_store_dir=tmp_path) as memory:
        agent = agent_with(memory, Scripted())
        with pytest.warns(UserWarning, match="time_cost"):
            await agent(user('{"tool_name": "search", "time_cost": "2s"}'))
        assert (await agent(user("hello"))).get_text_content() == "Done."


async def test_a_request_is_not_lost_to_a_clarifying_question(tmp_path):
    model = Scripted(TextBlock(type="text", text="Which city?"), use("get_weather", city="Oslo"))
    async with TaskLongTermMemory(vector_store_dir=tmp_path) as memory:
        agent = agent_with(memory, model, "static_control")
        for text in ("I need the weather forecast for my trip.", "Oslo please"):
            await agent(user(text))
    with Memory(tmp_path) as stored:
        assert ["forecast" in lesson.query for lesson in stored.list(kind="task")] == [True]
