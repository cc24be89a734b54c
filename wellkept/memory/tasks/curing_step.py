"""Finding what got a failed command to work: the step between the failure and the same thing working.

Most failures teach nothing. The code had a fault, it was edited, and the tests passed. What is worth keeping
is a failure of the surroundings that a command put right, or a command that had to be given differently.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from wellkept.language.shell import Command, file_name
from wellkept.language.signatures import misses_a_file, missing_program
from wellkept.language.terms import terms
from wellkept.memory.tasks.attempts import Attempt
from wellkept.memory.tasks.retries import (
    is_a_substitute,
    is_a_variant,
    is_the_same,
    launched_otherwise,
    names,
)
from wellkept.memory.tool_use.commands import Effect, effect_of, suspects

REACH = 20  # How many calls after a failure its cure may come.
_REACH_OF_A_CHANGE = 6  # A command that differs is less surely the same job.
_LONGEST_PAUSE = timedelta(hours=1)
_MOST_STEPS = 3
_RECORDS = re.compile(r"git (?:add|commit|push|fetch)|gh .*|cd")
_CHECKS = re.compile(r"\S*(?:test|lint|check|vet)|(?:test|lint)[:-][\w-]+")
_SETTINGS_FILE = re.compile(
    r"(?i)\.(?:json|toml|ya?ml|ini|cfg|conf|mod|gradle|properties)$|^\.\w|\.config\.\w+$"
)


@dataclass
class Remedy:
    failure: Attempt
    failed: Command
    retry: Attempt
    worked: bool
    steps: list[Command] = field(default_factory=list)  # What was run first.
    instead: Command | None = None  # What was run in the failed command's place.
    edited: list[str] = field(default_factory=list)  # The files that were changed, if that is all there is.
    tentative: bool = False  # It may be a slip of one session, so it counts only if another meets it too.


@dataclass
class _Meanwhile:
    """What was done since the failure."""

    steps: list[Command] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    unknown: bool = False

    def add(self, attempt: Attempt, commands: Sequence[Command], *, same_script: bool) -> None:
        self.edited += attempt.edited
        self.unknown = self.unknown or attempt.may_have_edited
        for command in commands:
            effect = effect_of(command)
            if effect is Effect.EDITS:
                self.edited += command.writes or command.operands[-1:] or [""]
            elif attempt.is_throwaway(command):
                self.unknown = True
            elif effect is Effect.LOOKS or command.after_a_pipe or (attempt.error and not same_script):
                continue
            elif effect is not Effect.SETS or same_script or len(commands) == 1:
                self.steps.append(command)


def remedies(attempts: Sequence[Attempt]) -> Iterator[Remedy]:
    """What was tried for each failed command, whether or not it worked."""
    for at, failure in enumerate(attempts):
        if failure.commands and failure.signature:
            later = [one for one in attempts[at + 1 : at + 1 + REACH] if _soon_after(failure, one)]
            if remedy := _remedy(failure, later):
                yield remedy


def _soon_after(failure: Attempt, later: Attempt) -> bool:
    start, end = failure.call.create_time, later.call.create_time
    return not (start and end) or abs(end - start) <= _LONGEST_PAUSE


def _remedy(failure: Attempt, later: Sequence[Attempt]) -> Remedy | None:
    if not (failed := suspects(failure.commands, failure.error)):
        return None
    meanwhile = _Meanwhile()
    for distance, attempt in enumerate(later):
        may_differ = distance < _REACH_OF_A_CHANGE
        if not (pair := _retried(failure, failed, attempt, may_differ=may_differ)):
            meanwhile.add(attempt, attempt.commands, same_script=False)
            continue
        old, new = pair
        before = attempt.commands[: attempt.commands.index(new)]
        fresh = [
            command
            for command in before
            if effect_of(command) is Effect.EDITS
            or not any(is_the_same(command, x) for x in failure.commands)
        ]
        meanwhile.add(attempt, fresh, same_script=True)
        remedy = Remedy(failure, old, attempt, worked=attempt.signature != failure.signature)
        remedy.instead = None if is_the_same(old, new) else new
        if remedy.instead and remedy.worked and not _shows_that_it_ran(remedy, new):
            continue
        return _explained(remedy, meanwhile)
    return None


def _retried(
    failure: Attempt, failed: Sequence[Command], attempt: Attempt, *, may_differ: bool
) -> tuple[Command, Command] | None:
    """The failed command and its new form. If any of several may have failed, all must be run again."""
    pairs = []
    for old in failed:
        same = [new for new in attempt.commands if is_the_same(old, new) and not old.is_inline]
        changed = (
            new for new in attempt.commands if may_differ and _is_another_go(failure, old, attempt, new)
        )
        if not (new := next(iter(same), None) or next(changed, None)):
            return None
        pairs.append((old, new))
    return next((pair for pair in pairs if not is_the_same(*pair)), pairs[-1])


def _is_another_go(failure: Attempt, old: Command, attempt: Attempt, new: Command) -> bool:
    if old.is_inline:
        return False
    if failure.blames_the_code:  # To run fewer tests, or others, cures nothing.
        return (old.name, old.operands) == (new.name, new.operands)
    if is_a_variant(old, new, failure.error):
        return True
    return is_a_substitute(old, new, failure.error) and not attempt.is_throwaway(new)


def _shows_that_it_ran(remedy: Remedy, new: Command) -> bool:
    """Failing tests show it as well as passing ones. Silence from another program, or a filter, does not."""
    retry = remedy.retry
    if retry.error:
        return retry.blames_the_code or (new.script != "" and "FAIL" in retry.text)
    return bool(retry.text) or (new.name == remedy.failed.name and not new.before_a_pipe)


def _explained(remedy: Remedy, meanwhile: _Meanwhile) -> Remedy | None:
    """With the steps that account for the outcome. None if there is no telling which did."""
    failure, old, new = remedy.failure, remedy.failed, remedy.instead
    error = failure.error
    if effect_of(old) is not Effect.RUNS and old.program != "git" and not missing_program(error):
        # A utility that is pointed at the wrong file teaches nothing. One that lacks an option does.
        same_files = new and new.operands[-1:] == old.operands[-1:] and not misses_a_file(error)
        return remedy if same_files else None
    steps = [step for step in dict.fromkeys(meanwhile.steps) if step.action != old.action]
    named = [step for step in steps if _answers(step, error)]
    undisturbed = not meanwhile.edited
    if failure.blames_the_code:
        return _without_an_edit(remedy, steps) if undisturbed and not meanwhile.unknown else None
    if new:
        dropped = [word for word in old.words[1:] if word not in new.words]
        if not undisturbed and not any(names(error, word) for word in [*dropped, old.program]):
            return None
        remedy.steps = named[-_MOST_STEPS:]
        remedy.tentative = _is_a_slip(old, new, error) or (failure.is_throwaway(old) and not named)
        return remedy
    got_further = bool(remedy.retry.error) and remedy.worked and not remedy.retry.blames_the_code
    if named or (steps and undisturbed and not got_further and len(steps) <= _MOST_STEPS):
        remedy.steps = (named or steps)[-_MOST_STEPS:]
        arranging = all(effect_of(step) is Effect.ARRANGES for step in remedy.steps)
        remedy.tentative = arranging and failure.is_throwaway(old)
        return remedy
    remedy.edited = list(dict.fromkeys(map(file_name, filter(None, meanwhile.edited))))
    if not remedy.edited or not remedy.worked or (old.script and names(error, old.name)):
        return None
    in_settings = all(map(_SETTINGS_FILE.search, remedy.edited)) and not failure.is_throwaway(old)
    remedy.tentative = got_further or not in_settings
    return remedy if len(remedy.edited) <= 2 else None


def _without_an_edit(remedy: Remedy, steps: Sequence[Command]) -> Remedy | None:
    """A fault that seemed to be the code's went away with a generator, a migration or a variable."""
    if remedy.worked and remedy.retry.error:
        return None
    if any(effect_of(step) is Effect.ARRANGES for step in steps):  # It may have swapped the code.
        return None
    remedy.steps = [step for step in steps if not _is_a_bystander(step)]
    if new := remedy.instead:
        remedy.tentative = not remedy.steps and not launched_otherwise(remedy.failed, new)
    return remedy if (new or remedy.steps) and len(remedy.steps) <= _MOST_STEPS else None


def _is_a_bystander(step: Command) -> bool:
    """A flaky test passes after whatever was checked or committed in the meantime."""
    checks = any(map(_CHECKS.fullmatch, [step.action.rpartition(" ")[2], *step.operands[:1]]))
    return bool(_RECORDS.fullmatch(step.action)) or (checks and "--fix" not in step.flags)


def _answers(step: Command, error: str) -> bool:
    """Whether the step names what the error does, as `pip install pyyaml` does for "No module named yaml"."""
    quoted = re.findall(r"['\"`]([\w@./-]{3,})['\"`]", error)
    subjects = set(terms(" ".join(quoted) or error)) - set(terms(step.program))
    given = " ".join(step.operands).lower()
    return any(len(term) > 3 and term in given for term in subjects) or any(one in given for one in quoted)


def _is_a_slip(old: Command, new: Command, error: str) -> bool:
    """Whether only a mistyped path was put right."""
    return misses_a_file(error) and old.flags == new.flags and not launched_otherwise(old, new)
