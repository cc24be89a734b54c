"""A run, read from OpenAI's, Anthropic's or AgentScope's messages, or from commands in fenced blocks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from wellkept.language.arguments import Generaliser, leaves, parsed
from wellkept.language.credentials import Masker
from wellkept.language.errors import is_error
from wellkept.language.outputs import unwrap, was_stopped
from wellkept.models import limits
from wellkept.models.messages import INJECTED, Message, text_of
from wellkept.models.tool_calls import ToolCall

_LONGEST_TURN = 6000
_CLIENT_NOTE = re.compile(r"<(system[-_]\w+|environment_\w+|ide_\w+)>.*?(?:</\1>|$)", re.S)

_FENCED_COMMAND = re.compile(
    r"(?ms)^```(?:bash|sh|shell|zsh|console|\w+_bash_command)[ \t]*\n(.*?)\n```[ \t]*$"
)


class Turn(NamedTuple):
    role: str
    text: str
    calls_before: int


@dataclass
class Run:
    task: str = ""  # As the caller named it, if it did.
    turns: list[Turn] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)  # Those whose result the run holds.

    def said_by(self, role: str) -> list[str]:
        return [turn.text for turn in self.turns if turn.role == role]

    @cached_property
    def generaliser(self) -> Generaliser:
        values = [value for call in self.calls for value in (call.input, call.output)]
        given = [str(x) for call in self.calls for found in leaves(call.input).values() for x in found]
        told = [text for text in given if " " in text]
        errors = [str(call.output)[:1000] for call in self.calls if not call.success]
        return Generaliser(values, "\n".join([self.task, *self.said_by("user"), *told, *errors]))


def read_run(task: str, messages: Sequence[Message], masker: Masker) -> Run:
    run = Run(masker.text(task))
    waiting: list[tuple[Any, str, Any]] = []
    for message in _with_fenced_calls(messages):
        if message.name in INJECTED:
            continue
        if message.role in ("user", "assistant") and (text := masker.text(_spoken(message))):
            run.turns.append(Turn(message.role, text, len(run.calls)))
        waiting += _requests(message)
        for call_id, output, flagged in _results(message):
            if request := next((one for one in waiting if call_id in (one[0], None) or not one[0]), None):
                waiting.remove(request)
                if was_stopped(output):
                    continue
                run.calls.append(
                    ToolCall.model_construct(
                        tool_name=request[1],
                        input=masker.json(parsed(request[2] or {})),
                        output=masker.json(parsed(output)),
                        success=not (is_error(output) if flagged is None else flagged),
                    )
                )
    return run


def _with_fenced_calls(messages: Sequence[Message]) -> list[Message]:
    """Some agents put a command in their text, and get its result as the next user message.

    The exit code tells such a result from a person's reply to a suggestion.
    """
    read = list(messages)
    for at, (asked, reply) in enumerate(pairwise(messages)):
        if (asked.role, reply.role) != ("assistant", "user") or "```" not in asked.text:
            continue
        text = asked.text[: 10 * _LONGEST_TURN]
        if (scripts := _FENCED_COMMAND.findall(text)) and unwrap(reply.text).code is not None:
            call = {"id": f"fenced-{at}", "name": "bash", "input": {"command": "\n".join(scripts)}}
            said = _FENCED_COMMAND.sub("", text)
            read[at] = asked.model_copy(update={"content": said, "tool_calls": [call]})
            read[at + 1] = reply.model_copy(update={"role": "tool", "tool_call_id": call["id"]})
    return read


def _spoken(message: Message) -> str:
    """Without the notes that a client slips into a turn."""
    return _CLIENT_NOTE.sub("", message.text[: 10 * _LONGEST_TURN]).strip()[:_LONGEST_TURN]


def _requests(message: Message) -> Iterator[tuple[Any, str, Any]]:
    for call in [*message.tool_calls, *_blocks(message, "tool_use", "tool_call")]:
        function = call["function"] if isinstance(call.get("function"), dict) else call
        if name := " ".join(str(function.get("name") or "").split())[: limits.NAME]:
            yield call.get("id"), name, function.get("arguments") or function.get("input")


def _results(message: Message) -> Iterator[tuple[Any, Any, bool | None]]:
    for block in (blocks := _blocks(message, "tool_result")):
        output = block.get("content", block.get("output"))
        flagged = block.get("state") == "error" or block.get("is_error")
        yield block.get("tool_use_id") or block.get("id"), _plain(output), flagged
    if message.role == "tool" and not blocks:
        yield message.tool_call_id, _plain(message.content), None


def _plain(output: Any) -> Any:
    is_blocks = isinstance(output, list) and all(isinstance(one, dict) and "text" in one for one in output)
    if isinstance(output, list) and len(output) == 1 and not is_blocks:
        return output[0]  # A message wraps an object in a list.
    return text_of(output) if (is_blocks and output) or output is None else output


def _blocks(message: Message, *kinds: str) -> list[dict[str, Any]]:
    blocks = message.content if isinstance(message.content, list) else []
    return [block for block in blocks if str(block.get("type")).endswith(kinds)]  # As server_tool_use does.
