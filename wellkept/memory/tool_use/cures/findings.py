"""What a session's calls teach, in words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wellkept.language.arguments import Generaliser, leaves, without_home
from wellkept.language.chunks import shorten
from wellkept.language.errors import NO_SUCH_FLAG
from wellkept.language.shell import Command
from wellkept.language.signatures import missing_program
from wellkept.memory.tool_use.commands import Effect, effect_of, path_of, suspects
from wellkept.memory.tool_use.cures.attempts import Attempt
from wellkept.memory.tool_use.cures.remedies import REACH, Remedy, remedies
from wellkept.memory.tool_use.cures.retries import launched_otherwise, names
from wellkept.memory.tool_use.failures import changed, describe_change, error_text, same_job
from wellkept.models.records import fingerprint

_FLAG = re.compile(r"--?\w[\w-]*(?:=|$)")
_TEST_RUNNER = re.compile(r"(?:run[_-]?)?tests?(?:\.\w+|[:-][\w:-]+)?")
_SUITE = re.compile(r"tests?[:-]([\w:-]+)$")
_USUAL_TEST_COMMAND = re.compile(r"(?:p?npm|yarn|bun)(?: run)? test")
_TASK_RUNNERS = ("make", "just", "task", "mise", "rake", "npm", "pnpm", "yarn", "bun")
_LONGEST_COMMAND = 160


@dataclass
class FoundCure:
    key: str  # Equal for findings that teach the same.
    calls: tuple[str, ...]  # The keys of the calls that show it.
    when_to_use: str
    content: str
    signature: str = ""  # Of the error that it cures, or warns of.
    occasion: str = ""  # It is counted once for each: the key of a call, or else its session.
    is_cure: bool = False
    cause: str = ""  # Of the failure, if it is a cure.
    sure: bool = False  # It may be offered unasked, for that cause.
    worked: bool = True
    tentative: bool = False  # It is kept only once a second session has shown it.
    tool: str = ""  # Whose guideline should name it.
    replaces: str = ""  # The key of a warning that knew of no cure.


def findings(attempts: Sequence[Attempt]) -> list[FoundCure]:
    cures = map(_cure, remedies(attempts))
    warnings = {warning.key: warning for warning in map(_dead_end, attempts) if warning}
    found = [*cures, *_changed_arguments(attempts), *warnings.values(), *_test_commands(attempts)]
    return [finding for finding in found if finding]


def disproved_warnings(attempts: Sequence[Attempt]) -> list[str]:
    """The keys of the warnings that would deny a program or a flag, for those whose last use worked."""
    works: dict[str, bool] = {}
    for attempt in attempts:
        if warning := _dead_end(attempt):
            works[warning.key] = False
        elif not attempt.error:
            for command in attempt.commands:
                if attempt.passed(command):
                    found = command.flags if command.launcher else ("", *command.flags)
                    works |= {_warning_key(command, flag): True for flag in found}
    return [key for key, worked in works.items() if worked]


def _warning_key(command: Command, flag: str) -> str:
    return fingerprint("dead end", command.action if flag else command.words[0], flag.partition("=")[0])


def _cure(remedy: Remedy) -> FoundCure:
    old, new, failure = remedy.failed, remedy.instead, remedy.failure
    first = " and ".join(_shown(step) for step in remedy.steps)
    shape = [word for step in remedy.steps for word in (step.action, *step.operands[-1:])]
    if new:
        command = _shown(new, remedy.retry.commands)
        advice = f"run {first}, then {command}" if first else f"run {command} instead"
        shape += _difference(old, new)
    else:
        advice = f"run {first}, then the same command again"
    return FoundCure(
        fingerprint("cure", failure.signature, *shape),
        (failure.key, remedy.retry.key),
        f"When `{old.action}` fails",
        f"{_failure(old, failure)}\nWhat got past it: {advice}.",
        failure.signature,
        remedy.occasion,
        is_cure=True,
        cause=failure.cause,
        sure=remedy.sure and "…" not in advice and "<<" not in advice,  # Half a command cannot be run.
        worked=remedy.worked,
        tentative=remedy.tentative or _is_a_slip_with_git(old, failure),
        tool=old.program,
        replaces=warning.key if (warning := _dead_end(failure)) else "",
    )


def _difference(old: Command, new: Command) -> list[str]:
    """What the cure consists in, whichever files it was used on."""
    if old.name != new.name:
        return [new.action]
    if launched_otherwise(old, new):
        return [re.sub(r"(?<=python)[\d.]+", "", f"{new.launcher} {new.words[0]}")]
    added = [word for word in new.words if word not in old.words]
    return [flag.partition("=")[0] for flag in added if flag.startswith("-")] or added[:1]


def _changed_arguments(attempts: Sequence[Attempt]) -> Iterator[FoundCure]:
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
            yield FoundCure(
                fingerprint("cure", failure.signature, call.tool_name, change),
                (failure.key, retry.key),
                f"When {call.tool_name} fails",
                f'{call.tool_name} failed with "{error_text(call.output, generaliser)}".\n'
                f"What got past it: {change}.",
                failure.signature,
                retry.key,
                is_cure=True,
                cause=failure.cause,
                sure=not retry.error and _corrects_what_is_named(failure, retry),
                worked=not retry.error,
            )


def _corrects_what_is_named(failure: Attempt, retry: Attempt) -> bool:
    """One argument was changed or left out. One that is added, such as force, may have silenced a guard."""
    given, (path, *others) = leaves(failure.call.input), changed(failure.call, retry.call)
    if others or path not in given or isinstance(given[path][0], bool):
        return False
    return any(names(failure.error, word) for word in (path.rpartition(".")[2], str(given[path][0])))


def _dead_end(attempt: Attempt) -> FoundCure | None:
    """A program or a flag that does not exist is worth knowing of even with no cure."""
    if not attempt.error or not (commands := suspects(attempt.commands, attempt.error)):
        return None
    command = commands[0]
    flag = next((one for one in command.flags if _FLAG.match(one) and names(attempt.error, one)), "")
    if missing_program(attempt.error) == command.words[0] and "--version" not in command.flags:
        flag, advice = "", f"`{command.program}` was not installed, or not on the PATH."
    elif flag and NO_SUCH_FLAG.search(attempt.error) and not command.script:
        advice = f"It does not take `{flag.partition('=')[0]}`."
    else:
        return None
    return FoundCure(
        _warning_key(command, flag),
        (attempt.key,),
        f"Before running `{command.action}`",
        f"{_failure(command, attempt)}\n{advice}",
        attempt.signature,
        attempt.key,
        tentative=_is_a_slip_with_git(command, attempt),
    )


def _is_a_slip_with_git(command: Command, attempt: Attempt) -> bool:
    """Its flags are the same in every project, so a wrong one is worth a lesson only if it is tried again."""
    return command.program == "git" and bool(NO_SUCH_FLAG.search(attempt.error))


def _test_commands(attempts: Sequence[Attempt]) -> Iterator[FoundCure]:
    """A project's own way to run its tests. That `pytest` or `go test` runs tests is no news."""
    passed: dict[str, tuple[Attempt, Command]] = {}
    for attempt in attempts:
        for command in attempt.commands:
            is_own = command.script or (command.program in _TASK_RUNNERS and command.action != command.name)
            if (
                not is_own
                or _USUAL_TEST_COMMAND.fullmatch(command.action)
                or not _TEST_RUNNER.fullmatch(command.action.rpartition(" ")[2])
            ):
                continue
            if effect_of(command) is Effect.RUNS and not attempt.is_throwaway(command) and not attempt.error:
                passed.setdefault(command.action, (attempt, command))
    for action, (attempt, command) in passed.items():
        runner = command.script or action
        example = "" if command.text == runner else f", as in {_shown(command)}"
        suite = _SUITE.search(action)
        tests = f"{suite[1]} tests" if suite else "tests"
        yield FoundCure(
            fingerprint("tests", action),
            (attempt.key,),
            f"When running this project's {tests}",
            f"{tests.capitalize()} are run here with `{without_home(runner)}`{example}.",
            tentative=True,
        )


def _failure(command: Command, attempt: Attempt) -> str:
    return f'{_shown(command)} failed with "{without_home(attempt.error).rstrip(".")}".'


def _shown(command: Command, script: Sequence[Command] = ()) -> str:
    """With the command that feeds it, if `script` has one."""
    text = command.text
    if command.after_a_pipe and command in script[1:]:
        text = f"{script[script.index(command) - 1].text} | {text}"
    return f"`{shorten(without_home(' '.join(text.split())), _LONGEST_COMMAND)}`"
