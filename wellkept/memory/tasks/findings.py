"""What a session's calls teach, in words."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from wellkept.language.arguments import Generaliser, without_home
from wellkept.language.chunks import shorten
from wellkept.language.shell import Command
from wellkept.language.signatures import missing_program, signature
from wellkept.memory.tasks.attempts import Attempt
from wellkept.memory.tasks.remedies import REACH, Remedy, remedies
from wellkept.memory.tasks.retries import launched_otherwise, names
from wellkept.memory.tool_use.commands import Effect, effect_of, path_of, suspects
from wellkept.memory.tool_use.failures import describe_change, error_text, same_job
from wellkept.models.records import fingerprint

_NO_SUCH_FLAG = re.compile(
    r"(?i)(?:unknown|unrecognized|invalid|illegal|no such|unexpected) (?:option|flag|arg)"
)
_TEST_RUNNER = re.compile(r"(?:run[_-]?)?tests?(?:\.\w+|[:-][\w:-]+)?")
_TASK_RUNNERS = ("make", "just", "task", "mise", "rake", "npm", "pnpm", "yarn", "bun")
_LONGEST_COMMAND = 160


@dataclass
class Finding:
    key: str  # Equal for findings that teach the same.
    calls: tuple[str, ...]  # The keys of the calls that show it.
    when_to_use: str
    content: str
    signature: str = ""  # Of the error that it cures, or warns of.
    is_cure: bool = False
    worked: bool = True
    tentative: bool = False  # It is kept only once a second session has shown it.
    tool: str = ""  # Whose guideline should name it.


def findings(attempts: Sequence[Attempt], reasons: Mapping[str, str]) -> list[Finding]:
    """`reasons` holds what the agent said after a call, by the call's key."""
    cures = [_cure(one, reasons.get(one.failure.key, "")) for one in remedies(attempts)]
    return [
        *filter(None, cures),
        *_changed_arguments(attempts),
        *_dead_ends(attempts),
        *_test_commands(attempts),
    ]


def warning_key(error_signature: str) -> str:
    return fingerprint("dead end", error_signature)


def now_installed(attempts: Sequence[Attempt]) -> list[str]:
    """The keys of the warnings that would say that a program is missing, for those whose last run worked."""
    works: dict[str, bool] = {}
    for attempt in attempts:
        if missing := missing_program(attempt.error):
            works[missing] = False
        elif attempt.commands and not attempt.error and not (last := attempt.commands[-1]).launcher:
            works[last.words[0]] = True
    return [warning_key(signature(f"{name}: command not found")) for name, ran in works.items() if ran]


def _cure(remedy: Remedy, reason: str) -> Finding | None:
    old, new, failure = remedy.failed, remedy.instead, remedy.failure
    first = " and ".join(_shown(step) for step in remedy.steps)
    shape = [word for step in remedy.steps[:1] for word in (step.action, *step.operands[-1:])]
    if new:
        command = _shown(new, remedy.retry.commands)
        advice = f"run {first}, then {command}" if first else f"run {command} instead"
        shape += _difference(old, new)
    elif first:
        advice = f"run {first}, then the same command again"
    elif remedy.tentative and not reason:  # That some code was changed is no advice.
        return None
    else:
        advice = f"edit {' and '.join(remedy.edited)}, then run it again"
        shape = [] if remedy.tentative else remedy.edited
    said = f' The agent said: "{reason}"' if reason and (remedy.edited or remedy.tentative) else ""
    return Finding(
        fingerprint("cure", failure.signature, *shape),
        (failure.key, remedy.retry.key),
        f"When `{old.action}` fails",
        f'{_shown(old)} failed with "{without_home(failure.error)}".\nWhat got past it: {advice}.{said}',
        failure.signature,
        is_cure=True,
        worked=remedy.worked,
        tentative=remedy.tentative,
        tool=old.program,
    )


def _difference(old: Command, new: Command) -> list[str]:
    """What the cure consists in, whichever files it was used on."""
    if old.name != new.name:
        return [new.action]
    if launched_otherwise(old, new):
        return [re.sub(r"(?<=python)[\d.]+", "", f"{new.launcher} {new.words[0]}")]
    added = [word for word in new.words if word not in old.words]
    return [flag.partition("=")[0] for flag in added if flag.startswith("-")] or added[:1]


def _changed_arguments(attempts: Sequence[Attempt]) -> Iterator[Finding]:
    """Of tools that are no shell. A client's own tools for files say in their errors what to do."""
    for at, failure in enumerate(attempts):
        call = failure.call
        if call.success or failure.commands or path_of(call) or "<tool_use_error>" in str(call.output):
            continue
        later = (one for one in attempts[at + 1 : at + REACH] if one.call.tool_name == call.tool_name)
        retry = next((one for one in later if same_job(call, one.call)), None)
        if not retry or not failure.signature or (retry.error and retry.signature != failure.signature):
            continue
        generaliser = Generaliser([call.input, retry.call.input], failure.error)
        change = describe_change(call, retry.call, generaliser)
        if change and "choosing another" not in change:
            yield Finding(
                fingerprint("cure", failure.signature, call.tool_name, change),
                (failure.key, retry.key),
                f"When {call.tool_name} fails",
                f'{call.tool_name} failed with "{error_text(call.output, generaliser)}".\n'
                f"What got past it: {change}.",
                failure.signature,
                is_cure=True,
                worked=not retry.error,
            )


def _dead_ends(attempts: Sequence[Attempt]) -> Iterator[Finding]:
    """A program or a flag that does not exist is worth knowing of even with no cure."""
    for attempt in attempts:
        if attempt.call.success or not attempt.signature:
            continue
        for command in suspects(attempt.commands, attempt.error)[:1]:
            flag = next((flag for flag in command.flags if names(attempt.error, flag)), "")
            if missing_program(attempt.error) == command.words[0]:
                advice = f"`{command.program}` was not installed, or not on the PATH."
            elif flag and _NO_SUCH_FLAG.search(attempt.error) and not command.script:
                advice = f"`{command.action}` does not take `{flag.partition('=')[0]}`."
            else:
                continue
            yield Finding(
                warning_key(attempt.signature),
                (attempt.key,),
                f"Before running `{command.action}`",
                f'{_shown(command)} failed with "{without_home(attempt.error)}".\n{advice}',
                attempt.signature,
            )


def _test_commands(attempts: Sequence[Attempt]) -> Iterator[Finding]:
    """A project's own way to run its tests. That `pytest` or `go test` runs tests is no news."""
    passed: dict[str, tuple[Attempt, Command]] = {}
    for attempt in attempts:
        for command in attempt.commands:
            is_own = command.script or (command.program in _TASK_RUNNERS and command.action != command.name)
            if not is_own or not _TEST_RUNNER.fullmatch(command.action.split()[-1]):
                continue
            if effect_of(command) is Effect.RUNS and not attempt.is_throwaway(command) and not attempt.error:
                passed.setdefault(command.action, (attempt, command))
    for action, (attempt, command) in passed.items():
        yield Finding(
            fingerprint("tests", action),
            (attempt.key,),
            "When running this project's tests",
            f"Tests are run here with `{action}`."
            if command.text == action
            else f"Tests are run here with `{action}`, as in {_shown(command)}.",
            tentative=True,
        )


def _shown(command: Command, script: Sequence[Command] = ()) -> str:
    """With the command that feeds it, if `script` has one."""
    text = command.text
    if command.after_a_pipe and command in script[1:]:
        text = f"{script[script.index(command) - 1].text} | {text}"
    return f"`{shorten(without_home(' '.join(text.split())), _LONGEST_COMMAND)}`"
