"""Shell commands. One tool runs them all, so it is the program that says what a call does."""

import re

from wellkept.memory.text.english import words
from wellkept.models.tool_calls import ToolCall

_RUNNERS = re.compile(
    r"(?:cd \S+ *(?:&&|;) *|[A-Z_]+=\S* +|(?:sudo|time|npx|uvx|(?:uv|poetry) run|python[\d.]* -m) +)*"
)
_WITH_SUBCOMMANDS = words(
    """git gh npm pnpm yarn pip pip3 uv poetry conda cargo go docker podman kubectl helm terraform apt apt-get
    brew systemctl make mvn gradle dotnet aws gcloud az alembic rails bundle"""
)
_LOOKS_ONLY = re.compile(
    r"(?i)(?:^|[_. ])(?:get|list|search|find|read|fetch|look_?up|query|view|show|describe|check|grep|glob)"
    r"(?![a-z])|^(?:ls|cat|head|tail|rg|pwd|which|wc|tree|git (?:status|diff|log))\b"
)


def command_of(call: ToolCall) -> str:
    """Empty if the call runs none."""
    given = call.input.get("command") or call.input.get("cmd") if isinstance(call.input, dict) else None
    if isinstance(given, list):
        given = " ".join(map(str, given[2:] if given[1:2] in (["-c"], ["-lc"]) else given))
    is_shell = re.search(r"(?i)bash|shell|term|exec|run|command|cmd|^sh$", call.tool_name)
    return " ".join(given[:1000].split()) if isinstance(given, str) and is_shell else ""


def action_of(call: ToolCall) -> str:
    """The tool's name, or the program that it ran: "git push"."""
    command = command_of(call)
    runner = _RUNNERS.match(command)
    program, *rest = command[runner.end() if runner else 0 :].split() or [call.tool_name]
    program = program.rpartition("/")[2][:60] if command else call.tool_name
    subcommand = next((word for word in rest if re.fullmatch(r"[a-z][a-z-]*", word)), "")
    return f"{program} {subcommand}".strip() if program in _WITH_SUBCOMMANDS else program


def acts(action: str) -> bool:
    """Whether it may change something, going by its name."""
    return not _LOOKS_ONLY.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", " ".join(action.split()[:2])))
