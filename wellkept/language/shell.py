"""Reading a shell script as the simple commands that it runs."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from wellkept.language.english import words
from wellkept.language.shell_words import ASSIGNMENT, file_name, split, unquoted, without_bodies

_ENDS_A_BLOCK = re.compile(r"[;\n]\s*(?:fi|done)\W*\Z")  # Whose commands may not have run.
_LAUNCHER = re.compile(
    r"(?:(?:[A-Za-z_]\w*=\S*|sudo|time|env|nohup|xargs|timeout \d\S*|npx|bunx|uvx|(?:bundle|pnpm) exec"
    r"|(?:uv|poetry|pipenv|pdm) run|\S*python[\d.]*(?:\.exe)? -m) (?=[^-]))*"
)
_INTERPRETER = re.compile(r"(?:python|node|ruby|perl|php|bash|sh|zsh|tsx|ts-node)[\d.]*")
WITH_SUBCOMMANDS = words(
    """git gh npm pnpm yarn bun deno pip pip3 uv poetry conda cargo go docker podman kubectl helm terraform
    apt apt-get brew systemctl make mvn gradle gradlew dotnet aws gcloud az alembic rails rake bundle mise
    just task composer mix swift flutter"""
)
_TAKES_A_VALUE = ("-C", "-c", "--prefix", "--filter")  # Before the subcommand.
_LONGEST_SCRIPT = 4000


@dataclass(frozen=True)
class Command:
    text: str  # As it was typed, without its redirections.
    launcher: str  # What comes before the program: variables, sudo, `uv run`, `python -m`.
    words: tuple[str, ...]  # From the program on, without their quotes.
    writes: tuple[str, ...] = ()  # The files that its output is sent to.
    has_input: bool = False  # From a here-document or a file.
    after_a_pipe: bool = False
    before_a_pipe: bool = False
    decides: bool = (
        False  # If the script succeeds, so did this. A pipe, `;` or `|| true` hides its exit code.
    )

    @cached_property
    def program(self) -> str:
        return file_name(self.words[0]).removesuffix(".exe")

    @cached_property
    def is_inline(self) -> bool:
        """Whether it runs code that is given with it, as `python -c` does."""
        piped_in = self.has_input and all(word.startswith("-") for word in self.words[1:])
        inline = piped_in or any(flag in ("-c", "-e", "-") for flag in self.words[1:2])
        return inline and bool(_INTERPRETER.fullmatch(self.program))

    @cached_property
    def script(self) -> str:
        """The file that it runs, if it names one by its path or gives one to an interpreter."""
        if _INTERPRETER.fullmatch(self.program):
            return "" if self.is_inline else next((word for word in self.words[1:] if word[:1] != "-"), "")
        installed = re.match(r"[/~].*bin/[^/]+$", self.words[0])
        return self.words[0] if "/" in self.words[0] and not installed else ""

    @cached_property
    def name(self) -> str:
        """What it runs, however that is launched."""
        return file_name(self.script) or self.program

    @cached_property
    def flags(self) -> tuple[str, ...]:
        return tuple(word for word in self.words[1:] if word.startswith("-"))

    @cached_property
    def operands(self) -> tuple[str, ...]:
        return tuple(word for word in self.words[1:] if not word.startswith("-") and word != self.script)

    @cached_property
    def action(self) -> str:
        """With its subcommand or task, if it has one: "git push", "npm run build"."""
        if self.program not in WITH_SUBCOMMANDS:
            return self.name
        pairs = zip(self.words, self.words[1:], strict=False)
        plain = [word for last, word in pairs if last not in _TAKES_A_VALUE and not word.startswith("-")]
        nested = self.program == "gh" or plain[:1] in (["run"], ["compose"], ["mod"])
        named = [word for word in plain[: 2 if nested else 1] if re.fullmatch(r"[a-z][\w:-]*", word)]
        return " ".join([self.program, *named])


@lru_cache(maxsize=1024)
def commands_in(script: str) -> tuple[Command, ...]:
    commands: list[Command] = []
    joints: list[str] = []  # What follows each.
    for tokens, joint in split(without_bodies(script)[:_LONGEST_SCRIPT]):
        if command := _command(tokens):
            commands.append(command)
            joints.append(joint)
        elif joints and (not joints[-1] or (tokens and joint)):  # After a bracket, or a word such as `:`.
            joints[-1] = joint if joints[-1] in ("", "&&") else joints[-1]
    if joints and joints[-1] in (";", "\n") and not _ENDS_A_BLOCK.search(script[-20:]):
        joints[-1] = ""
    return tuple(
        replace(
            command,
            after_a_pipe=at > 0 and joints[at - 1] == "|",
            before_a_pipe=joints[at] == "|",
            decides=joints[at] != "|" and set(joints[at:]) <= {"&&", "|", ""} and "||" not in joints[:at],
        )
        for at, command in enumerate(commands)
    )


def _command(tokens: list[re.Match[str]]) -> Command | None:
    typed: list[str] = []
    writes, redirect, has_input = [], "", False
    for token in tokens:
        if token.lastgroup == "redirect":
            redirect = "" if ">&" in token[0] else token[0]
            has_input = has_input or redirect.startswith("<")
            continue
        if not redirect:
            typed.append(token[0])
        elif ">" in redirect and not token[0].startswith("/dev/"):
            writes.append(unquoted(token[0]))
        redirect = ""
    launcher = _LAUNCHER.match(" ".join(re.sub(r"\s", "_", word) for word in typed))
    start = len(launcher[0].split()) if launcher else 0
    if not typed[start:] or not re.match(r"[\w./~'\"]|\[\[?$", typed[start]):
        return None
    bare = ("export", *typed) if ASSIGNMENT.match(typed[start]) else tuple(map(unquoted, typed[start:]))
    return Command(" ".join(typed), " ".join(typed[:start]), bare, tuple(writes), has_input)
