"""Run by test_agentscope.py, in an environment with AgentScope 2.x."""

import json

import pytest
from agentscope.agent import Agent
from agentscope.formatter import OpenAIChatFormatter
from agentscope.message import TextBlock, ToolCallBlock, UserMsg
from agentscope.model import ChatModelBase, ChatResponse
from agentscope.permission import PermissionBehavior, PermissionDecision
from agentscope.tool import FunctionTool, Toolkit

from wellkept import Memory
from wellkept.integrations.agentscope import MemoryMiddleware


class Scripted(ChatModelBase):
    def __init__(self, *script):
        super().__init__(None, "scripted", self.Parameters(), stream=False)
        self.formatter, self.script, self.prompts = OpenAIChatFormatter(), list(script), []

    async def _call_api(self, model_name, messages, tools=None, tool_choice=None, **_):
        self.prompts.append(json.dumps(await self.formatter.format(messages)))
        return ChatResponse(
            content=[self.script.pop(0) if self.script else TextBlock(text="Done.")], is_last=True
        )


def get_weather(city: str):
    """The weather in a city."""
    return f"4 C in {city}"


async def talk(middleware, model, *texts):
    allowed = PermissionDecision(behavior=PermissionBehavior.ALLOW, message="")
    toolkit = Toolkit(tools=[*await middleware.list_tools(), FunctionTool(get_weather, permission=allowed)])
    agent = Agent("helper", "Help.", model, toolkit, middlewares=[middleware])
    for text in texts:
        await agent.reply(UserMsg(name="user", content=text))
    return model.prompts


def use(name, **arguments):
    return ToolCallBlock(id=name, name=name, input=json.dumps(arguments))


async def test_the_first_model_call_sees_what_is_recalled_and_nothing_is_relearnt(tmp_path):
    async with MemoryMiddleware("helper", "ann", vector_store_dir=tmp_path) as middleware:
        await talk(middleware, Scripted(), "I am allergic to peanuts.")
        prompts = await talk(middleware, Scripted(), "What snack should I eat?", "And what else?")
    assert "allergic to peanuts" in prompts[0]
    with Memory(tmp_path, workspace="ann") as stored:
        assert stored.stats()["by_kind"] == {"personal": 1, "message": 6}


async def test_the_agent_can_search_and_its_other_calls_are_learnt_once(tmp_path):
    options = {"kinds": ["personal", "task", "tool"], "control": "agent_control", "score": 1}
    async with MemoryMiddleware(vector_store_dir=tmp_path, **options) as middleware:
        await talk(middleware, Scripted(), "I live in Oslo.")
        model = Scripted(use("memory_search", query="Where do I live?"), use("get_weather", city="Oslo"))
        prompts = await talk(middleware, model, "I need to know the weather at home.", "Thanks")
    assert "I live in Oslo" not in prompts[0] and "I live in Oslo" in prompts[1]
    with Memory(tmp_path) as stored:
        assert [(g.tool_name, g.statistics.calls) for g in stored.tools.guidelines()] == [("get_weather", 1)]
        assert "get_weather" in stored.tasks.retrieve("the weather at home").prompt_context


def test_the_other_lines_classes_say_what_to_use():
    with pytest.raises(ImportError, match="Use MemoryMiddleware"):
        from wellkept.integrations.agentscope import TaskLongTermMemory  # noqa: F401
