"""What both lines of AgentScope share. It takes messages as plain data, and does not import AgentScope."""

import asyncio
import json
import os
import re
import warnings
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeVar

from pydantic import ValidationError

from wellkept.integrations.agentscope import endpoints
from wellkept.language.arguments import as_text, parsed
from wellkept.language.credentials import Masker
from wellkept.memory.facade import Memory
from wellkept.models import limits
from wellkept.models.errors import InvalidInputError, WellkeptError
from wellkept.models.messages import INJECTED, Message, text_of
from wellkept.models.records import ASSISTANT
from wellkept.models.runs import read_run

Kind = Literal["personal", "task", "tool"]
Mode = Literal["record", "retrieve", "both"]
T = TypeVar("T")

OWN_TOOLS = ("record_to_memory", "retrieve_from_memory", "memory_search")


class Core:
    def __init__(
        self,
        kinds: Sequence[Kind],
        agent_name: str | None,
        user_name: str | None,
        vector_store_dir: str | os.PathLike[str] | None,
        model: Any,
        embedding_model: Any,
        mode: Mode,
    ) -> None:
        if mode not in ("record", "retrieve", "both"):
            raise InvalidInputError("mode: must be 'record', 'retrieve' or 'both'.")
        if not kinds or not set(kinds) <= {"personal", "task", "tool"}:
            raise InvalidInputError("kinds: must list 'personal', 'task' or 'tool'.")
        self.kinds, self.records, self.retrieves = kinds, mode != "retrieve", mode != "record"
        self._author, self._workspace, self._folder = agent_name, user_name, vector_store_dir
        self._settings = endpoints.settings_for(model, embedding_model)
        self._memory: Memory | None = None

    async def open(self) -> None:
        if not self._memory:
            memory = await asyncio.to_thread(Memory, self._folder, **self._settings)
            if self._workspace:
                memory = memory.in_workspace(self._workspace, literal=True)
            self._memory = memory.as_author(self._author)

    async def close(self) -> None:
        if memory := self._memory:
            self._memory = None
            await asyncio.to_thread(memory.close)

    async def learn(self, messages: Sequence[dict[str, Any]], score: float | None) -> None:
        """From the turns that are new, and not of our own making."""
        if score is not None and not 0 <= score <= 1:
            raise InvalidInputError("score: must be from 0 to 1.")
        if self.records:
            await self._quietly(self._learn, [_without_our_blocks(message) for message in messages], score)

    async def context(self, text: str, limit: int) -> str:
        return (
            (await self._quietly(self._recall, text, limit) or "") if self.retrieves and text.strip() else ""
        )

    async def note(self, thinking: str, content: Sequence[str] | str, score: float) -> str:
        """The reply to an agent that asks for something to be stored."""
        if not self.records:
            return "Nothing was recorded: this memory is set to retrieve only."
        try:
            return await asyncio.to_thread(self._note, self._opened(), thinking, _listed(content), score)
        except WellkeptError as error:
            return f"Nothing was recorded: {error}"

    async def search(self, keywords: Sequence[str] | str, limit: int) -> str:
        if not self.retrieves:
            return "This memory is set to record only."
        memory, blocks = self._opened(), []
        try:
            for keyword in _listed(keywords):
                found = await asyncio.to_thread(self._recall, memory, keyword, limit)
                blocks.append(f"Keyword '{keyword}':\n{found or 'Nothing is known.'}")
        except WellkeptError as error:
            return f"Memory could not be read: {error}"
        return "\n\n".join(blocks) or "Give at least one keyword."

    def _opened(self) -> Memory:
        if not self._memory:
            raise RuntimeError("The memory is not open. Use it inside `async with`.")
        return self._memory

    async def _quietly(self, step: Callable[..., T], *arguments: Any) -> T | None:
        """A fault of the store must not cost the agent its reply. A caller's mistake is still raised."""
        try:
            return await asyncio.to_thread(step, self._opened(), *arguments)
        except InvalidInputError:
            raise
        except WellkeptError as error:
            warnings.warn(f"Wellkept: {error}", stacklevel=3)
            return None

    def _learn(self, memory: Memory, given: list[dict[str, Any]], score: float | None) -> None:
        bookmarks = memory.bookmarks("+".join(self.kinds))
        seen = bookmarks.seen([message["id"] for message in given])
        given = [message for message in given if message["name"] not in INJECTED]
        if not (unseen := [message for message in given if message["id"] not in seen]):
            return
        try:
            self._learn_from(memory, given, unseen, score)
        except (InvalidInputError, ValidationError) as error:  # Or it would fail again after every reply.
            warnings.warn(f"Wellkept could not learn from this turn: {str(error)[:300]}", stacklevel=2)
        bookmarks.mark([message["id"] for message in unseen])

    def _learn_from(
        self, memory: Memory, whole: list[dict[str, Any]], unseen: list[dict[str, Any]], score: float | None
    ) -> None:
        new = [Message.model_validate(message) for message in unseen]
        if "personal" in self.kinds:
            memory.personal.record(messages=new)
        made = read_run("", new, Masker(False)).calls
        if "task" in self.kinds:  # Which logs the run's tool calls too.
            memory.tasks.record([*_lead_up(whole, unseen[0]), *new] if made else new, score)
        if "tool" in self.kinds:
            calls: list[Any] = _written_calls([message.text for message in new])
            if calls := calls if "task" in self.kinds else [*made, *calls]:
                memory.tools.record(calls)

    def _note(self, memory: Memory, thinking: str, content: list[str], score: float) -> str:
        if not content:
            raise InvalidInputError("content: give at least one text.")
        if "personal" in self.kinds:
            result = memory.personal.record(content)
            retired = [f"No longer current: {fact.content}" for fact in result.superseded]
            return "\n".join([f"Recorded {len(result.memories)} fact(s).", *retired, *result.warnings])
        if "task" in self.kinds:
            lesson = {"when_to_use": thinking.strip() or content[0], "content": "\n".join(content)}
            return "\n".join(
                ["Recorded the lesson.", *memory.tasks.record(score=score, lessons=[lesson]).warnings]
            )
        if len(calls := _written_calls(content)) < len(content):
            raise InvalidInputError("content: each item must be a JSON object with a tool_name.")
        return f"Recorded {memory.tools.record(calls).recorded} call(s)."

    def _recall(self, memory: Memory, text: str, limit: int) -> str:
        parts, text = [], text[: limits.QUERY].encode(errors="replace").decode()
        if "personal" in self.kinds:
            facts = memory.personal.retrieve(text, top_k=min(2 * limit, limits.TOP_K)).memories
            parts += [
                f"- {fact.at:%Y-%m-%d}: {fact.content}"
                + (" (may be outdated)" if fact.maybe_outdated_by else "")
                for fact in facts
                if fact.speaker != ASSISTANT
            ][:limit]
        if "task" in self.kinds:
            parts.append(memory.tasks.retrieve(text, top_k=limit).prompt_context)
        if "tool" in self.kinds:
            named = [one.text for one in memory.tools.guidelines() if _names(text, one.tool_name)]
            parts += named or [
                hit.content for hit in memory.search(text, kinds=["tool"], top_k=limit).memories
            ]
        return "\n".join(filter(None, parts))


def _lead_up(whole: list[dict[str, Any]], first_new: dict[str, Any]) -> list[dict[str, Any]]:
    """The earlier turns in which the agent only asked about the request."""
    start = end = whole.index(first_new)
    while start >= 2 and whole[start - 2]["role"] == "user" and "?" in text_of(whole[start - 1]["content"]):
        start -= 2
    return [message | {"content": text_of(message["content"])} for message in whole[start:end]]


def _names(text: str, tool: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(tool)}(?![\w-])", text))


def _listed(texts: Sequence[str] | str) -> list[str]:
    return [as_text(text) for text in ([texts] if isinstance(texts, str) else texts) if str(text).strip()]


def _written_calls(texts: Sequence[str]) -> list[dict[str, Any]]:
    """ReMe's tool class takes each call as a JSON text."""
    return [call for call in map(parsed, texts) if isinstance(call, dict) and "tool_name" in call]


def _without_our_blocks(message: dict[str, Any]) -> dict[str, Any]:
    content = message["content"]
    if isinstance(content, list):
        content = [block for block in content if block.get("name") not in OWN_TOOLS]
    whole = json.dumps(content, default=str, ensure_ascii=False).encode(errors="replace")  # No half emoji.
    fields = {key: message.get(key) for key in ("id", "name", "role", "timestamp", "created_at")}
    return fields | {"content": json.loads(whole)}
