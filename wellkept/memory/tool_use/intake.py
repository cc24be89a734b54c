"""A call in the form in which it is kept: judged, masked and cut to size."""

from collections.abc import Iterable
from typing import Any

from wellkept.language.arguments import as_text, parsed
from wellkept.language.chunks import shorten
from wellkept.language.credentials import Masker
from wellkept.language.errors import Weight, is_error, telling_line, weigh
from wellkept.language.outputs import unwrap, was_stopped
from wellkept.language.shell_words import without_documents
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.tool_use.commands import commands_of, only_answers_no, script_of
from wellkept.memory.tool_use.cures.causes import cause_of
from wellkept.models import clock
from wellkept.models.tool_calls import ToolCall

_KEPT_CHARACTERS = 2000


class _CallMasker(Masker):
    """The calls of a session repeat their fields' names, their paths and their commands."""

    def __init__(self, space: Workspace) -> None:
        super().__init__(space.engine.settings.mask_credentials)
        self._masked: dict[str, str] = {}

    def text(self, text: str) -> str:
        if text not in self._masked:
            self._masked[text] = super().text(text)
        return self._masked[text]


def kept_calls(space: Workspace, calls: Iterable[ToolCall], warnings: list[str]) -> list[ToolCall]:
    """Without those that were denied or interrupted, which say nothing about their tools."""
    masker = _CallMasker(space)
    kept = [as_kept(space, call, masker) for call in calls if not was_stopped(call.output)]
    warnings += masker.warnings
    return kept


def succeeded(call: ToolCall) -> bool:
    """A client may call a command a success because it ran, so an exit code overrules it."""
    said = not is_error(call.output) if call.success is None else call.success
    if not (commands := commands_of(call)):
        return said
    code, text = unwrap(call.output)
    if said and not code:
        return True
    found_nothing = code == 1 or (code is None and not text)
    return found_nothing and only_answers_no(commands) and weigh(telling_line(text)) < Weight.COMPLAINT


def as_kept(space: Workspace, call: ToolCall, masker: Masker) -> ToolCall:
    """With what the caller left out filled in."""
    success = succeeded(call)
    returned = as_text(masker.json(parsed(call.output)))
    cause = "" if success else cause_of(returned)
    if len(returned) > _KEPT_CHARACTERS and not success:
        returned = _around_the_cause(returned)
    given = parsed(call.input)
    if isinstance(given, dict) and "<<" in script_of(call):
        given = given | {"command" if "command" in given else "cmd": without_documents(script_of(call))}
    estimate = call.token_cost
    if estimate is None:
        estimate = (len(as_text(call.input)) + len(as_text(call.output))) // 4
    return call.model_copy(
        update={
            "input": _clip(masker.json(given)),
            "output": shorten(returned, _KEPT_CHARACTERS),
            "success": success,
            "cause": cause,
            "token_cost": estimate,
            "create_time": clock.in_zone(call.create_time or clock.now(), space.engine.zone),
        }
    )


def _around_the_cause(output: str) -> str:
    """The line that tells may be anywhere in a long output, and a summary is at its end."""
    code, text = unwrap(output)
    opening = "" if code is None else f"Exit code {code}\n"
    return f"{opening}{telling_line(output)}\n…\n{text[-_KEPT_CHARACTERS // 2 :]}"


def _clip(arguments: Any) -> Any:
    """Whole files pass through some tools. Keep the names of the arguments, and the start of each."""
    if len(as_text(arguments)) <= _KEPT_CHARACTERS:
        return arguments
    if not isinstance(arguments, dict):
        return shorten(as_text(arguments), _KEPT_CHARACTERS)
    return {
        shorten(name, 100): value if len(as_text(value)) <= 400 else shorten(as_text(value), 400)
        for name, value in list(arguments.items())[:30]
    }
