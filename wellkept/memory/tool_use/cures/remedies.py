"""FoundCure what got a failed command to work: the step between the failure and the same thing working.

Most failures teach nothing. The code had a fault, it was edited, and the tests passed. What is worth keeping
is a failure of the surroundings that a command put right, or a command that had to be given differently.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from wellkept.language.errors import may_pass_by_itself
from wellkept.language.shell import Command
from wellkept.language.signatures import misses_a_file, missing_program, names_what_is_missing
from wellkept.language.terms import terms
from wellkept.memory.tool_use.commands import Effect, effect_of, suspects
from wellkept.memory.tool_use.cures import steps as kinds
from wellkept.memory.tool_use.cures.attempts import Attempt
from wellkept.memory.tool_use.cures.retries import (
    is_a_substitute,
    is_a_variant,
    is_only_launched_otherwise,
    is_the_same,
    launched_otherwise,
    names,
    sets_only_what_is_asked,
)

REACH = 20  # How many calls after a failure its cure may come.
_REACH_OF_A_CHANGE = 6  # A command that differs is less surely the same job.
_LONGEST_PAUSE = timedelta(hours=1)
_MOST_STEPS, _MOST_SURE_STEPS = 3, 2
_GIT_HOOK = re.compile(r"hook|husky|pre-(?:commit|push)|commit-msg")
_RECORDS = re.compile(r"git (?:add|commit|push|fetch)|gh .*")


@dataclass
class Remedy:
    failure: Attempt
    failed: Command
    retry: Attempt
    instead: Command | None  # What was run in the failed command's place.
    passed: bool  # By its own exit code. Without that, it may still have got past the error.
    steps: list[Command] = field(default_factory=list)  # What was run first.
    occasion: str = ""  # The key of the call in which it was applied.
    sure: bool = False  # It may be offered unasked.
    tentative: bool = False  # It may be chance, so it counts only if another session meets it too.

    @property
    def worked(self) -> bool:
        return self.retry.signature != self.failure.signature


@dataclass
class _Meanwhile:
    """What was done since the failure."""

    steps: dict[Command, str] = field(default_factory=dict)  # With the keys of their calls.
    edited: bool = False  # Or it may have been, by a script or a tool that is not known.

    def add(self, attempt: Attempt, commands: Sequence[Command], *, same_script: bool) -> None:
        self.edited = self.edited or attempt.may_have_edited
        for command in commands:
            effect = effect_of(command)
            if effect is Effect.EDITS or attempt.is_throwaway(command):
                self.edited = True
            elif effect is Effect.LOOKS or command.after_a_pipe or (attempt.error and not same_script):
                continue
            elif effect is not Effect.SETS or same_script or len(commands) == 1:
                self.steps = {old: key for old, key in self.steps.items() if not is_the_same(old, command)}
                self.steps[command] = attempt.key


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
        if not (pairs := _retried(failure, failed, attempt, may_differ=distance < _REACH_OF_A_CHANGE)):
            meanwhile.add(attempt, attempt.commands, same_script=False)
            continue
        old, new = next((pair for pair in pairs if not is_the_same(*pair)), pairs[-1])
        before = attempt.commands[: attempt.commands.index(new)]
        fresh = [
            command
            for command in before
            if effect_of(command) is Effect.EDITS
            or not any(is_the_same(command, x) for x in failure.commands)
        ]
        meanwhile.add(attempt, fresh, same_script=True)
        passed = all(attempt.passed(again) for _, again in pairs)
        remedy = Remedy(failure, old, attempt, None if is_the_same(old, new) else new, passed)
        if not remedy.worked or _shows_that_it_ran(remedy, new):
            return _explained(remedy, meanwhile)
        if attempt.error and not remedy.instead:
            return None
    return None


def _retried(
    failure: Attempt, failed: Sequence[Command], attempt: Attempt, *, may_differ: bool
) -> list[tuple[Command, Command]]:
    """Each failed command with its new form. If any of several may have failed, all must be run again."""
    pairs = []
    for old in failed:
        same = [new for new in attempt.commands if is_the_same(old, new) and not old.is_inline]
        changed = (
            new for new in attempt.commands if may_differ and _is_another_go(failure, old, attempt, new)
        )
        if not (new := next(iter(same), None) or next(changed, None)):
            return []
        pairs.append((old, new))
    return pairs


def _is_another_go(failure: Attempt, old: Command, attempt: Attempt, new: Command) -> bool:
    """To run fewer tests, another check, or the same with a safeguard off, cures nothing."""
    error = failure.error
    overridden = any(kinds.overrides(flag) for flag in new.flags if flag not in old.flags)
    if old.is_inline or overridden or not sets_only_what_is_asked(new, error, but=old):
        return False
    if failure.blames_the_code:
        return is_only_launched_otherwise(old, new)
    return is_a_variant(old, new, error) or (
        is_a_substitute(old, new, error) and not attempt.is_throwaway(new)
    )


def _shows_that_it_ran(remedy: Remedy, new: Command) -> bool:
    """Failing tests show it as well as passing ones. An exit code that is hidden shows nothing."""
    failure, retry = remedy.failure, remedy.retry
    if retry.error:
        judged = retry.blames_the_code or (new.script != "" and "FAIL" in retry.text)
        return judged and not failure.blames_the_code and names_what_is_missing(failure.error)
    return remedy.passed and (bool(retry.text) or new.name == remedy.failed.name or bool(new.script))


def _explained(remedy: Remedy, meanwhile: _Meanwhile) -> Remedy | None:
    """With the steps that account for the outcome. None if there is no telling which did."""
    failure, old, new = remedy.failure, remedy.failed, remedy.instead
    error, remedy.occasion = failure.error, remedy.retry.key
    if effect_of(old) is not Effect.RUNS and old.program != "git" and not missing_program(error):
        # A utility that is pointed at the wrong file teaches nothing. One that lacks an option does.
        same_files = new and new.operands[-1:] == old.operands[-1:] and not misses_a_file(error)
        return remedy if same_files else None
    steps = [step for step in meanwhile.steps if not is_a_bystander(step, old)]
    if any(_may_have_dodged(step, failure) for step in steps):
        return None
    named = [step for step in steps if _answers(step, error)]
    supplied = names_what_is_missing(error) and any(effect_of(step) is Effect.RUNS for step in named)
    if new:
        dropped = [word for word in old.words[1:] if word not in new.words]
        about_the_command = any(names(error, word) for word in [*dropped, old.program])
        if meanwhile.edited and (failure.blames_the_code or not about_the_command):
            return None
        remedy.steps = named[-_MOST_STEPS:]
        asked_for = names_what_is_missing(error) or kinds.settings_of(new) != kinds.settings_of(old)
        is_plain = is_only_launched_otherwise(old, new) and asked_for and steps == named
        remedy.tentative = _is_a_slip(old, new, error) or (failure.is_throwaway(old) and not is_plain)
    else:
        remedy.steps = named[-_MOST_STEPS:] if supplied else steps
        if not 0 < len(remedy.steps) <= _MOST_STEPS or (meanwhile.edited and not supplied):
            return None
        if failure.is_throwaway(old) and not supplied:  # What one scratch script needed, no other does.
            return None
        is_plain, remedy.occasion = True, meanwhile.steps[remedy.steps[-1]]
        is_a_failed_test = failure.blames_the_code and kinds.runs_tests(old)
        remedy.tentative = not named and (is_a_failed_test or may_pass_by_itself(error))
    remedy.sure = remedy.passed and is_plain and are_safe_to_offer(remedy.steps)
    return remedy


def are_safe_to_offer(steps: Sequence[Command]) -> bool:
    """Something that is removed must be made again, as by `rm -r node_modules && npm ci`."""
    ends_in_a_loss = any(kinds.removes(step) or step.program == "touch" for step in steps[-1:])
    forced = any(kinds.overrides(flag) for step in steps for flag in step.flags if flag.startswith("--"))
    return len(steps) <= _MOST_SURE_STEPS and not ends_in_a_loss and not forced


def is_a_bystander(step: Command, failed: Command) -> bool:
    """A command that failed by chance passes after whatever was checked or committed in the meantime."""
    if kinds.formats(step):
        return not (failed.program == "git" or (kinds.checks(failed) and not kinds.runs_tests(failed)))
    if kinds.checks(step) or kinds.reports(step) or effect_of(step) is Effect.LOOKS:
        return True
    if _RECORDS.fullmatch(step.action) and failed.program not in ("git", "gh"):
        return True
    return (step.name, kinds.verbs_of(step)) == (failed.name, kinds.verbs_of(failed))


def _may_have_dodged(step: Command, failure: Attempt) -> bool:
    """Whether the command may have passed afterwards only because it had less to find fault with."""
    swaps_code = effect_of(step) is Effect.ARRANGES or kinds.removes(step) or step.program == "git"
    if failure.blames_the_code and swaps_code and step.action != "git add":
        return True
    if kinds.removes(step) and _GIT_HOOK.search(step.text):
        return True
    if step.program in ("cd", "pushd"):  # In another folder, the same words are another job.
        return not (misses_a_file(failure.error) or names_what_is_missing(failure.error))
    return not sets_only_what_is_asked(step, failure.text)


def _answers(step: Command, error: str) -> bool:
    """Whether the step names what the error does, as `pip install pyyaml` does for "No module named yaml"."""
    quoted = re.findall(r"['\"`]([\w@./-]{3,})['\"`]", error)
    subjects = set(terms(" ".join(quoted) or error)) - set(terms(step.program))
    given = " ".join(step.operands).lower()
    exact = [*quoted, *filter(None, [missing_program(error)])]
    return any(len(term) > 3 and term in given for term in subjects) or any(one in given for one in exact)


def _is_a_slip(old: Command, new: Command, error: str) -> bool:
    """Whether only a mistyped path was put right."""
    return misses_a_file(error) and old.flags == new.flags and not launched_otherwise(old, new)
