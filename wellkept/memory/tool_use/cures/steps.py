"""What a command is for, as far as its name, its subcommand and its flags say."""

import re
from itertools import pairwise

from wellkept.language.english import words
from wellkept.language.shell import Command
from wellkept.memory.tool_use.commands import Effect, effect_of

_TESTS = re.compile(
    r"(?:[\w.:-]*[_.:-]|run|py|vi|unit|c)?tests?(?:[_.:-].*)?|e2e|jest|mocha|rspec|phpunit|[nt]ox"
)
_CHECKS = re.compile(
    r"\S*(?:lint|check)\S*|vet|verify|validate|audit|types|tsc|mypy|pyright|ruff|flake8|clippy|rubocop|biome"
)
_FORMATS = re.compile(r"\S*(?:fmt|format)\S*|black|isort|prettier|\S*[:-]fix")
_REPORTS = words(
    """list ls ps show get view status logs info inspect describe version env why outdated search freeze
    whoami doctor help history top curl ping dig nslookup nc netstat ss pg_isready open"""
)
_GIT_REPORTS = re.compile(r"git (?:remote(?: -v)?|tag|config (?:\S+ )*(?:-l|--list|--get\S*).*)")
# The conventions by which a flag or a variable turns a safeguard off.
_OVERRIDES = re.compile(
    r"(?i)(?:^|[-_])(?:no|skip|ignore|disable|exclude|deselect|allow|force|insecure|unsafe|bypass|break)"
    r"(?:[-_]|$)|^-[fkn]$|^--(?:exit-zero|passWithNoTests|dry-run)$"
)


def verbs_of(command: Command) -> list[str]:
    """The words that may name its job: "lint" in `npm run lint` and in `nx lint`."""
    if command.action != command.name:
        return command.action.split()[1:]
    first = command.operands[:1] if effect_of(command) is Effect.RUNS else ()
    return [command.name, *(word for word in first if re.fullmatch(r"[a-z][a-z:-]*", word))]


def runs_tests(command: Command) -> bool:
    return any(map(_TESTS.fullmatch, verbs_of(command)))


def formats(command: Command) -> bool:
    named = any(map(_FORMATS.fullmatch, verbs_of(command))) and not any("check" in w for w in command.words)
    return named or bool({"--fix", "--write"} & set(command.flags))


def checks(command: Command) -> bool:
    """Whether it judges the code, and changes nothing."""
    named = any(map(_CHECKS.fullmatch, verbs_of(command))) or "--check" in command.flags
    return effect_of(command) is Effect.RUNS and (named or runs_tests(command)) and not formats(command)


def reports(command: Command) -> bool:
    """`docker ps` and `pip show` only look, as `ls` does."""
    named = _REPORTS.intersection(verbs_of(command)) and not {"-o", "-O", "-w"} & set(command.flags)
    return bool(named or _GIT_REPORTS.fullmatch(" ".join(command.words)) or "--dry-run" in command.flags)


def removes(command: Command) -> bool:
    """What is gone may have been the check, or what it found fault with."""
    undoes = {"uninstall", "remove", "rm", "disable", "clean"}.intersection(verbs_of(command))
    takes_away = command.program == "chmod" and "+" not in command.text
    return bool(undoes) or takes_away or command.program in ("mv", "rmdir", "find")


def settings_of(command: Command) -> list[str]:
    """The names of the variables or the options that it sets."""
    variables = [word.partition("=")[0] for word in command.launcher.split() if "=" in word]
    if command.program in ("export", "unset"):
        return [word.partition("=")[0] for word in command.operands]
    if command.program == "git":
        variables += [word.partition("=")[0] for last, word in pairwise(command.words) if last == "-c"]
    if "config" in verbs_of(command):
        return variables + [word for word in command.operands if word not in ("config", "set")][:1]
    return variables


def overrides(word: str) -> bool:
    return bool(_OVERRIDES.search(word.partition("=")[0]))
