"""Whether a command is another go at one that failed."""

import re
from difflib import SequenceMatcher

from wellkept.language.errors import NO_SUCH_FLAG
from wellkept.language.shell import Command
from wellkept.language.signatures import misses_a_file, missing_program, names_what_is_missing
from wellkept.memory.tool_use.commands import Effect, effect_of
from wellkept.memory.tool_use.cures.steps import checks, formats, overrides, runs_tests, settings_of

_MOSTLY = 0.6
_VERBOSITY = ("-q", "-v", "-vv", "--quiet", "--verbose")


def is_the_same(one: Command, other: Command) -> bool:
    return (one.launcher, one.words, one.after_a_pipe) == (other.launcher, other.words, other.after_a_pipe)


def is_only_launched_otherwise(failed: Command, later: Command) -> bool:
    """As `uv run pytest` is for `pytest`. More rights are no mere launcher."""
    old, new = ([word for word in one.words[1:] if word not in _VERBOSITY] for one in (failed, later))
    same = (failed.name, old, failed.after_a_pipe) == (later.name, new, later.after_a_pipe)
    return same and launched_otherwise(failed, later) and "sudo" not in later.launcher.split()


def sets_only_what_is_asked(command: Command, error: str, but: Command | None = None) -> bool:
    """A variable or an option that the error does not name may have turned the check off."""
    return all(
        not overrides(name)
        and (names(error, name) or (name.endswith("PATH") and names_what_is_missing(error)))
        for name in settings_of(command)
        if not but or name not in settings_of(but)
    )


def is_a_variant(failed: Command, later: Command, error: str) -> bool:
    """The same program, asked for the same thing in another way."""
    if (failed.name, failed.action, effect_of(failed)) != (later.name, later.action, effect_of(later)):
        return False
    if formats(later) and not formats(failed):  # It is a step, after which the check is run again.
        return False
    if launched_otherwise(failed, later) and names_what_is_missing(error) and names(error, failed.program):
        return True
    dropped = [word for word in failed.words[1:] if word not in later.words]
    blamed = any(names(error, word) for word in dropped)
    if (checks(failed) or checks(later)) and not (
        blamed and (NO_SUCH_FLAG.search(error) or misses_a_file(error))
    ):
        return is_only_launched_otherwise(failed, later)  # With other words, it checks something else.
    if blamed:  # It replaces what the error complained of.
        one_for_one = len(dropped) == 1 and len(later.words) == len(failed.words)
        return one_for_one or SequenceMatcher(None, failed.words[1:], later.words[1:]).ratio() >= _MOSTLY
    kept = [operand for operand in failed.operands if operand in later.operands]
    return len(kept) == len(failed.operands) or (later.after_a_pipe and failed.flags == later.flags)


def is_a_substitute(failed: Command, later: Command, error: str) -> bool:
    """Another program, given the same thing to work on."""
    if failed.name == later.name or later.is_inline or later.after_a_pipe != failed.after_a_pipe:
        return False
    given = failed.words[1:]
    if failed.action != failed.name and given == later.words[1:]:  # `npm install` and `pnpm install`
        return effect_of(later) is effect_of(failed)
    is_another_check = (checks(failed) or checks(later)) and not (runs_tests(failed) and runs_tests(later))
    if is_another_check or not (names_what_is_missing(error) and names(error, failed.program)):
        return False
    if missing_program(error) and given and later.words[-len(given) :] == given:
        return effect_of(later) is effect_of(failed)
    if failed.action != failed.name or not effect_of(failed) is effect_of(later) is Effect.RUNS:
        return False
    target = _parts(later.operands[:1])[-1:]  # `git add x` does not run x.
    return bool(target) and target[0] in _parts(failed.operands or (failed.script,))


def launched_otherwise(one: Command, other: Command) -> bool:
    return (one.launcher, one.words[0]) != (other.launcher, other.words[0])


def names(error: str, word: str) -> bool:
    """Whether the error quotes that word of a command."""
    bare = word.partition("=")[0].lstrip("-") if word.startswith("-") else word.removeprefix("./").rstrip("/")
    if len(bare) == 1 and word.startswith("-"):
        return bool(re.search(rf"(?:-|-- |['`]){re.escape(bare)}\b", error))
    return len(bare) > 1 and bool(re.search(rf"(?<!\w){re.escape(bare)}(?!\w)", error))


def _parts(operands: tuple[str, ...]) -> list[str]:
    """Equal for tests/test_tax.py and tests.test_tax."""
    stems = (re.sub(r"\.\w{1,4}$", "", operand) if "/" in operand else operand for operand in operands)
    return [part for stem in stems for part in re.findall(r"[\w-]{3,}", stem)]
