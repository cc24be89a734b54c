"""A session's calls, reduced to what the search for cures needs to know of each."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from wellkept.language.actions import acts
from wellkept.language.errors import Weight, blames_the_code, telling_line, weigh
from wellkept.language.outputs import unwrap
from wellkept.language.shell import Command
from wellkept.language.shell_words import file_name
from wellkept.language.signatures import signature
from wellkept.memory.tool_use.commands import Effect, commands_of, edits_a_file, effect_of, path_of
from wellkept.memory.tool_use.cures.causes import cause_of
from wellkept.models.tool_calls import ToolCall

_SHORT = 4  # Lines.
_PLANS = re.compile(r"(?i)todo|plan|^task_?(?:create|update|output)$")  # A client's tools that touch no file.


@dataclass
class Attempt:
    key: str
    call: ToolCall
    commands: Sequence[Command]
    written: frozenset[str] = frozenset()  # The names of the files that the session has written so far.

    @cached_property
    def text(self) -> str:
        return unwrap(self.call.output).text

    @cached_property
    def error(self) -> str:
        """Empty if it worked. A pipe hides a command's exit code, so there the output has to tell."""
        if not self.call.success:
            return telling_line(self.call.output) or "no message"
        if any(one.before_a_pipe and effect_of(one) is Effect.RUNS for one in self.commands):
            line = telling_line(self.text)
            return line if weigh(line) >= Weight.FAILED_TEST else ""
        return ""

    @cached_property
    def signature(self) -> str:
        """Empty unless the line is sure to be the error, and not just the end of a long report."""
        is_sure = weigh(self.error) >= Weight.COMPLAINT or 0 < len(self.text.splitlines()) <= _SHORT
        return signature(self.error) if is_sure else ""

    @cached_property
    def cause(self) -> str:
        return self.call.cause or cause_of(self.call.output)

    @cached_property
    def blames_the_code(self) -> bool:
        return bool(self.error) and blames_the_code(self.error, self.text)

    @property
    def may_have_edited(self) -> bool:
        """Another agent, or a tool that is not known, may have changed anything."""
        name = self.call.tool_name
        acted = edits_a_file(self.call) or (acts(name) and not path_of(self.call) and not _PLANS.search(name))
        return not self.commands and bool(self.call.success) and acted

    def passed(self, command: Command) -> bool:
        """A call that is sent to the background succeeds at once."""
        given = self.call.input if isinstance(self.call.input, dict) else {}
        detached = any(value is True and "background" in name for name, value in given.items())
        return command.decides and not self.error and not detached

    def is_throwaway(self, command: Command) -> bool:
        """Whether the command runs code that was written for the occasion."""
        return command.is_inline or file_name(command.script) in self.written


def attempts_of(calls: Mapping[str, ToolCall]) -> list[Attempt]:
    attempts, written = [], frozenset[str]()
    for key, call in calls.items():
        commands = commands_of(call)
        made = [path for command in commands for path in command.writes]
        if (
            not commands
            and call.success
            and edits_a_file(call)
            and re.search(r"(?i)write|create", call.tool_name)
        ):
            made.append(path_of(call))
        if made:
            written |= set(map(file_name, made))
        attempts.append(Attempt(key, call, commands, written))
    return attempts
