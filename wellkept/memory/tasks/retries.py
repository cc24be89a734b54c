"""Whether a command is another go at one that failed."""

import re
from difflib import SequenceMatcher

from wellkept.language.shell import Command
from wellkept.language.signatures import missing_program
from wellkept.memory.tool_use.commands import Effect, effect_of

_MOSTLY = 0.6


def is_the_same(one: Command, other: Command) -> bool:
    return (one.launcher, one.words, one.after_a_pipe) == (other.launcher, other.words, other.after_a_pipe)


def is_a_variant(failed: Command, later: Command, error: str) -> bool:
    """The same program, asked for the same thing in another way."""
    if failed.name != later.name or effect_of(later) is not effect_of(failed):
        return False
    dropped = [word for word in failed.words[1:] if word not in later.words]
    alike = SequenceMatcher(None, failed.words[1:], later.words[1:]).ratio() >= _MOSTLY
    if any(names(error, word) for word in dropped):  # It replaces what the error complained of.
        one_for_one = len(dropped) == 1 and len(later.words) == len(failed.words)
        return one_for_one or (alike and failed.action == later.action)
    if failed.action != later.action:
        return False
    if launched_otherwise(failed, later) and names(error, failed.program):
        return True
    kept = [operand for operand in failed.operands if operand in later.operands]
    return len(kept) == len(failed.operands) or (later.after_a_pipe and failed.flags == later.flags)


def is_a_substitute(failed: Command, later: Command, error: str) -> bool:
    """Another program, given the same thing to work on."""
    if failed.name == later.name or later.is_inline or later.after_a_pipe != failed.after_a_pipe:
        return False
    is_missing, given = missing_program(error) == failed.program, failed.words[1:]
    if is_missing and given and later.words[-len(given) :] == given:
        return effect_of(later) is effect_of(failed)
    if not effect_of(failed) is effect_of(later) is Effect.RUNS:
        return False
    if failed.action != failed.name:  # `npm install` and `pnpm install`
        return given == later.words[1:]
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
