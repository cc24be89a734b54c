"""Shell commands. One tool runs them all, so it is the program that says what a call does."""

import re

from wellkept.language.actions import acts
from wellkept.language.english import words
from wellkept.models.tool_calls import ToolCall

_RUNNERS = re.compile(r"(?:[A-Z_]+=\S* +|(?:sudo|time|xargs|npx|uvx|(?:uv|poetry) run|python[\d.]* -m) +)*")
_WITH_SUBCOMMANDS = words(
    """git gh npm pnpm yarn pip pip3 uv poetry conda cargo go docker podman kubectl helm terraform apt apt-get
    brew systemctl make mvn gradle dotnet aws gcloud az alembic rails bundle"""
)
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_NEXT_COMMAND = re.compile(r"&&|\|\||;|\|(?= *(?:xargs|tee|sudo|(?:ba)?sh)\b)")  # Other pipes only filter.
_NEW_LINE = re.compile(r"(?<![\\|&;{(\s])[ \t]*\n\s*(?=\S)")
_WRITES = re.compile(r"(?<![\d&])>(?!>?\s*(?:&|/dev/null))| -(?:delete|exec)\b")
_SQL_WRITE = re.compile(
    r"(?i)\s*(delete(?= from)|insert(?= into)|update(?= \S+ set)|(?:drop|alter|truncate)(?= table))"
)


def command_of(call: ToolCall) -> str:
    """Empty if the call runs none."""
    given = call.input.get("command") or call.input.get("cmd") if isinstance(call.input, dict) else None
    if isinstance(given, list):
        given = " ".join(map(str, given[2:] if given[1:2] in (["-c"], ["-lc"]) else given))
    is_shell = re.search(r"(?i)bash|shell|term|exec|run|command|cmd|^sh$", call.tool_name)
    if not (isinstance(given, str) and is_shell):
        return ""
    script = given[:1000] if "<<" in given[:1000] else _NEW_LINE.sub("; ", given[:1000])
    return " ".join(script.replace("\\\n", " ").split())


def action_of(call: ToolCall) -> str:
    """The tool's name, or the program that it ran: "git push". Of several, the first that changes things."""
    if command := command_of(call):
        programs = [*filter(None, map(_program, _NEXT_COMMAND.split(_QUOTED.sub(_one_word, command))))]
        return next(filter(acts, programs), programs[0] if programs else call.tool_name)
    given = call.input.values() if isinstance(call.input, dict) and not acts(call.tool_name) else ()
    write = next(filter(None, (_SQL_WRITE.match(text) for text in given if isinstance(text, str))), None)
    return f"{call.tool_name} {write[1].upper()}" if write else call.tool_name


def _one_word(quoted: re.Match[str]) -> str:
    return re.sub(r"[^\w./-]", "_", quoted[0][1:-1])


def _program(command: str) -> str:
    runner = _RUNNERS.match(command := command.strip())
    program, *rest = command[runner.end() if runner else 0 :].split() or [""]
    program = program.rpartition("/")[2][:60]
    if program in _WITH_SUBCOMMANDS:
        program = (
            f"{program} {next((word for word in rest if re.fullmatch(r'[a-z][a-z-]*', word)), '')}".strip()
        )
    if program == "cd":
        return ""
    return f"{program} >" if program and not acts(program) and _WRITES.search(command) else program


def same_purpose(failed: ToolCall, later: ToolCall) -> bool:
    """Whether a command is another go at a failed one. "git checkout" says so; "npm run" and "cat" do not."""
    program, _, subcommand = action_of(failed).partition(" ")
    if program in _WITH_SUBCOMMANDS and subcommand not in ("", "run", "exec"):
        return True
    ours, theirs = (_operands(command_of(call), program) - {subcommand} for call in (failed, later))
    return 2 * len(ours & theirs) >= len(ours)


def _operands(command: str, program: str) -> set[str]:
    own = _NEXT_COMMAND.split(command.partition(program)[2])[0].partition("|")[0]
    return {part.rstrip("/").rpartition("/")[2] for part in own.split() if part[0] != "-"}
