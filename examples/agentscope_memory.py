"""Personal memory for AgentScope 1.x. Give it to a ReActAgent as `long_term_memory`, or call it as here."""

import asyncio

from wellkept.integrations.agentscope import PersonalLongTermMemory

# isort: split
from agentscope.message import Msg  # After Wellkept's adapter, which lets it import beside mcp 2.


async def main():
    async with PersonalLongTermMemory(agent_name="helper", user_name="example") as memory:
        await memory.record([Msg("user", "I am allergic to peanuts.", "user")])
        print(await memory.retrieve(Msg("user", "What snack should I eat?", "user")))


asyncio.run(main())
