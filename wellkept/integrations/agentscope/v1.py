"""Long-term memory classes for AgentScope 1.x's ReActAgent."""

import os
from typing import Any, ClassVar, Self

from agentscope.memory import LongTermMemoryBase
from agentscope.message import Msg, TextBlock
from agentscope.tool import ToolResponse

from wellkept.integrations.agentscope.core import Core, Kind, Mode


class _LongTermMemory(LongTermMemoryBase):
    """Use it inside `async with`. `user_name` is the workspace, and `mode` may be "record" or "retrieve"."""

    _kind: ClassVar[Kind]

    def __init__(
        self,
        agent_name: str | None = None,
        user_name: str | None = None,
        run_name: str | None = None,
        model: Any = None,
        embedding_model: Any = None,
        reme_config_path: object = None,  # Accepted, so that ReMe's callers work, and not used.
        *,
        vector_store_dir: str | os.PathLike[str] | None = None,
        mode: Mode = "both",
    ) -> None:
        super().__init__()
        self.agent_name, self.user_name, self.run_name = agent_name, user_name, run_name
        self._core = Core([self._kind], agent_name, user_name, vector_store_dir, model, embedding_model, mode)

    async def __aenter__(self) -> Self:
        await self._core.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._core.close()

    async def record(self, msgs: list[Msg | None] | Msg, score: float | None = 1.0, **_: Any) -> None:
        """Learn from the messages that have not been seen before."""
        await self._core.learn([msg.to_dict() for msg in _listed(msgs)], score)

    async def retrieve(self, msg: Msg | list[Msg] | None, limit: int = 5, **options: Any) -> str:
        """What bears on the last message; empty if nothing does."""
        text = "".join(last.get_text_content() or "" for last in _listed(msg)[-1:])
        return await self._core.context(text, options.get("top_k") or limit)

    async def retrieve_from_memory(self, keywords: list[str], limit: int = 5, **options: Any) -> ToolResponse:
        """Look things up in your long-term memory. Do so when earlier conversations may matter.

        Args:
            keywords (`list[str]`):
                What to look for: short questions, topics or tool names. Each is searched for by itself.
            limit (`int`, optional):
                The most results for each.
        """
        return _response(await self._core.search(keywords, options.get("top_k") or limit))


class PersonalLongTermMemory(_LongTermMemory):
    """Facts about the user."""

    _kind = "personal"

    async def record_to_memory(self, thinking: str, content: list[str], **_: Any) -> ToolResponse:
        """Store lasting facts about the user, such as preferences, circumstances and changes to them.

        Args:
            thinking (`str`):
                Why they are worth keeping. This is not stored.
            content (`list[str]`):
                The facts, one short sentence each.
        """
        return _response(await self._core.note(thinking, content, 1.0))


class TaskLongTermMemory(_LongTermMemory):
    """Lessons from tasks."""

    _kind = "task"

    async def record_to_memory(
        self, thinking: str, content: list[str], score: float = 1.0, **_: Any
    ) -> ToolResponse:
        """Store what a task taught you.

        Args:
            thinking (`str`):
                The kind of task in which the lesson applies.
            content (`list[str]`):
                What to do, or what to avoid.
            score (`float`, optional):
                How the task went, from 0 (failed) to 1 (succeeded).
        """
        return _response(await self._core.note(thinking, content, score))


class ToolLongTermMemory(_LongTermMemory):
    """Tool calls, and the guidelines drawn from them."""

    _kind = "tool"

    async def record_to_memory(self, thinking: str, content: list[str], **_: Any) -> ToolResponse:
        """Log how tool calls went, so that their guidelines improve.

        Args:
            thinking (`str`):
                Why they are worth keeping. This is not stored.
            content (`list[str]`):
                One JSON object for each call, with tool_name, input, output, success and time_cost.
        """
        return _response(await self._core.note(thinking, content, 1.0))


def _listed(msgs: Any) -> list[Msg]:
    listed = [msg for msg in (msgs if isinstance(msgs, list) else [msgs]) if msg is not None]
    if not all(isinstance(msg, Msg) for msg in listed):
        raise TypeError("Give a Msg or a list of them.")
    return listed


def _response(text: str) -> ToolResponse:
    return ToolResponse(content=[TextBlock(type="text", text=text)])
