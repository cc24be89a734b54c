"""Whether a script runs a command that is to be avoided. It goes by parsed commands, and not by text."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from wellkept.language.shell_words import ASSIGNMENT, file_name, split, unquoted, without_bodies

# Programs that only run the command after them, with those of their options that take a value.
_WRAPPERS = {
    "sudo": ("-u", "-g", "-C", "-D", "-h", "-p"),
    "doas": ("-u",),
    "env": ("-u", "-C"),
    "nice": ("-n",),
    "timeout": ("-s", "-k"),
    "xargs": ("-n", "-I", "-P", "-L", "-d"),
    **dict.fromkeys(["time", "nohup", "exec", "command"], ()),
}
_SHELLS = ("sh", "bash", "zsh", "dash")
_BEFORE_A_SUBCOMMAND = ("-C", "-c", "--prefix", "--filter")
_INNER = re.compile(r"""\$\(((?:[^()]|\([^()]*\))*+)\)|(?<!\\)`([^`]*)`|\\.|(?:^|(?<==))'[^']*'""")
_VARIABLE = re.compile(r"""\A"?\$\{?(\w+)\}?"?\Z""")
_DEEPEST, _LONGEST_SCRIPT = 4, 100_000


def first_avoided(script: str, beginnings: Sequence[str]) -> str:
    """The first of those that it runs. Empty if it runs none."""
    commands = list(_commands(script[:_LONGEST_SCRIPT], {}, 0))
    for beginning in beginnings:
        wanted = [unquoted(token[0]) for token in next(split(beginning))[0]]
        if wanted and any(_begins_with(words, wanted) for words in commands):
            return beginning
    return ""


def _commands(script: str, variables: dict[str, str], depth: int) -> Iterator[list[str]]:
    """Each as it was typed, and again without each wrapper."""
    for tokens, _ in split(without_bodies(script)) if depth < _DEEPEST else ():
        words: list[str] = []
        for before, token in zip([None, *tokens], tokens, strict=False):
            if token.lastgroup != "word" or (
                before and before.lastgroup == "redirect" and "&" not in before[0][1:]
            ):
                continue
            for inner in _INNER.finditer(token[0]):
                yield from _commands(inner[1] or inner[2] or "", variables, depth + 1)
            variable = _VARIABLE.match(token[0])
            words += (
                variables[variable[1]].split()
                if variable and variable[1] in variables
                else [unquoted(token[0])]
            )
        while words:
            if ASSIGNMENT.match(words[0]) or words[0] == "export":
                name, _, value = words.pop(0).partition("=")
                variables[name] = unquoted(value) if value else ""
                continue
            yield words
            if _program(words) in _SHELLS and words[2:] and re.fullmatch(r"-\w*c", words[1]):
                yield from _commands(words[2], variables, depth + 1)
            words = _wrapped(words)


def _wrapped(words: list[str]) -> list[str]:
    """The command that this one runs, if it is a wrapper."""
    if (with_values := _WRAPPERS.get(program := _program(words))) is None or words[1:2] in (["-v"], ["-V"]):
        return []
    at = 1
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in with_values else 1
    return words[at + (program == "timeout") :]


def _begins_with(words: list[str], wanted: list[str]) -> bool:
    """Options may stand anywhere, so `git push --force` is also `git push origin --force`."""
    (operands, options), (wanted_operands, wanted_options) = _parts(words), _parts(wanted)
    is_the_same = _program(words) == _program(wanted) and operands[: len(wanted_operands)] == wanted_operands
    return is_the_same and wanted_options <= options


def _parts(words: list[str]) -> tuple[list[str], set[str]]:
    operands, options = list[str](), set[str]()
    for before, word in pairwise(words):
        if re.fullmatch(r"-[A-Za-z]{2,3}", word):  # -rf is -f -r.
            options.update(f"-{letter}" for letter in word[1:])
        elif word.startswith("-"):
            options.update((word, word.partition("=")[0]))
        elif operands or before not in _BEFORE_A_SUBCOMMAND:
            operands.append(word.removeprefix("./").rstrip("/") or word)  # ./build/ is build.
    return operands, options


def _program(words: list[str]) -> str:
    return file_name(words[0]).removesuffix(".exe").removesuffix(".cmd")
