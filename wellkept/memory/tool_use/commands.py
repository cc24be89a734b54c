"""Shell commands. One tool runs them all, so it is the program that says what a call does."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from wellkept.language.actions import acts
from wellkept.language.english import words
from wellkept.language.shell import Command, commands_in
from wellkept.language.signatures import missing_program
from wellkept.models.tool_calls import ToolCall

_SHELL = re.compile(r"(?i)bash|shell|term|exec|run|command|cmd|^sh$")
_READERS = words(
    """ls cat echo printf head tail grep egrep rg ag find fd nl wc tree pwd which type whereis file stat du df
    diff cmp sort uniq cut tr awk sed jq less more od xxd ps pgrep lsof test [ [[ true false sleep date for
    printenv whoami uname basename dirname realpath readlink exit command read"""
)
_GIT_READERS = words("status diff log show grep blame ls-files ls-tree rev-parse cat-file branch reflog")
_EDITORS = words("patch apply_patch ed tee")
_GIT_EDITORS = words("apply checkout restore stash reset revert")
_FILE_UTILITIES = words("mkdir touch cp mv rm rmdir ln chmod chown")
_SETTERS = words("cd pushd export unset source . set")
_UTILITIES = _READERS | _SETTERS | _FILE_UTILITIES
# For these, an exit code of 1 is the answer "no".
_ASKERS = words("grep egrep fgrep rg ag diff cmp test [ [[ which pgrep pkill lsof command type")
_GIT_ASKERS = words("grep diff config check-ignore merge-base")
_PATH_FIELD = re.compile(r"(?i)(?:^|_|file)path$|^(?:target_)?file(?:_?name)?$")
_SQL_WRITE = re.compile(
    r"(?i)\s*(delete(?= from)|insert(?= into)|update(?= \S+ set)|(?:drop|alter|truncate)(?= table))"
)


class Effect(Enum):
    LOOKS = auto()
    SETS = auto()  # The folder or the variables of the commands that follow.
    EDITS = auto()  # The text of a file.
    ARRANGES = auto()  # Makes, moves or removes files.
    RUNS = auto()


def script_of(call: ToolCall) -> str:
    """What the call gave to a shell. Empty if it is no such call."""
    given = call.input.get("command") or call.input.get("cmd") if isinstance(call.input, dict) else None
    if not given or not _SHELL.search(call.tool_name):
        return ""
    if isinstance(given, list):
        return " ".join(map(str, given[2:] if given[1:2] in (["-c"], ["-lc"], ["-Command"]) else given))
    return given if isinstance(given, str) else ""


def commands_of(call: ToolCall) -> Sequence[Command]:
    return commands_in(script) if (script := script_of(call)) else ()


def command_of(call: ToolCall) -> str:
    """The script on one line."""
    return " ".join(re.sub(r"(?<![\\|&;{(\s])[ \t]*\n\s*(?=\S)", "; ", script_of(call)[:1000]).split())


def path_of(call: ToolCall) -> str:
    """The file that a tool such as Read or Edit was given."""
    fields = call.input.items() if isinstance(call.input, dict) else ()
    return next((value for name, value in fields if isinstance(value, str) and _PATH_FIELD.search(name)), "")


def edits_a_file(call: ToolCall) -> bool:
    """For a tool that is no shell."""
    viewing = isinstance(call.input, dict) and call.input.get("command") == "view"
    return call.tool_name == "apply_patch" or bool(path_of(call) and acts(call.tool_name) and not viewing)


def effect_of(command: Command) -> Effect:
    if command.script and command.program != "perl":  # bin/test is not the shell's `test`.
        return Effect.RUNS
    program, subcommand = command.program, command.action.partition(" ")[2]
    in_place = program in ("sed", "perl") and any(re.match(r"-[a-zE]*i|--in-place", f) for f in command.flags)
    if in_place or program in _EDITORS or (program == "git" and subcommand in _GIT_EDITORS):
        return Effect.EDITS
    if program in _FILE_UTILITIES or (program == "find" and {"-delete", "-exec"} & set(command.flags)):
        return Effect.ARRANGES
    if program in _READERS or (program == "git" and subcommand in _GIT_READERS):
        return Effect.EDITS if command.writes else Effect.LOOKS
    if program in _SETTERS:
        return Effect.SETS
    return Effect.LOOKS if {"--version", "--help"} & set(command.flags) else Effect.RUNS


def only_answers_no(commands: Sequence[Command]) -> bool:
    """Whether an exit code of 1 from the script means that nothing was found."""
    if not commands:
        return False
    last = commands[-1]
    asks = last.action[4:] in _GIT_ASKERS if last.program == "git" else last.program in _ASKERS
    return asks and not last.script


def suspects(commands: Sequence[Command], error: str) -> list[Command]:
    """The command of a failed script that its error points at, or else all that it may have come from."""
    if missing := missing_program(error):
        naming = [one for one in commands if missing in (one.program, *one.launcher.split())]
        return list(naming or commands)[:1]
    named = set(re.findall(r"[\w./:-]*\w", error))
    running = [one for one in commands if effect_of(one) is Effect.RUNS and not one.after_a_pipe]
    by_flag = [one for one in commands if any(flag.partition("=")[0] in named for flag in one.flags)]
    by_name = [one for one in commands if error.startswith(f"{one.program}:")]
    by_operand = [one for one in commands if named & set(one.operands) and effect_of(one) is not Effect.SETS]
    if pointed_at := by_flag or by_name or (len(running) != 1 and len(by_operand) == 1 and by_operand):
        return pointed_at[:1]
    return running or [one for one in commands if effect_of(one) is not Effect.SETS][:1]


def programs_of(commands: Sequence[Command]) -> list[str]:
    """Those that deserve a guideline. Utilities such as `cat` and `mkdir` do not."""
    own = (one.program for one in commands if one.script or one.program not in _UTILITIES)
    return list(dict.fromkeys(name for name in own if re.fullmatch(r"\w[\w.+-]{0,60}", name)))[:5]


def action_of(call: ToolCall) -> str:
    """The tool's name, or the program that it ran: "git push". Of several, the first that changes things."""
    if commands := commands_of(call):
        actions = [_action(one) for one in commands if effect_of(one) is not Effect.SETS]
        actions = [action for action in actions if action]
        return next(filter(acts, actions), actions[0] if actions else call.tool_name)
    given = call.input.values() if isinstance(call.input, dict) and not acts(call.tool_name) else ()
    write = next(filter(None, (_SQL_WRITE.match(text) for text in given if isinstance(text, str))), None)
    return f"{call.tool_name} {write[1].upper()}" if write else call.tool_name


def _action(command: Command) -> str:
    action = command.action[:60]
    if effect_of(command) is Effect.LOOKS:
        return "" if acts(action) else action
    return action if acts(action) or effect_of(command) is Effect.RUNS else f"{action} >"
