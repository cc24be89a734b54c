"""What the guideline of a shell or a program says: its errors, and how it is usually called."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from wellkept.language.arguments import without_home
from wellkept.language.chunks import shorten
from wellkept.language.errors import blames_the_code, telling_line
from wellkept.language.outputs import unwrap
from wellkept.language.signatures import signature
from wellkept.memory.tool_use.commands import Effect, commands_of, effect_of, script_of
from wellkept.models.tool_calls import ToolCall

_MOST_CURES, _MOST_COMMANDS = 6, 3


def errors(calls: Sequence[ToolCall], cure_of: Callable[[ToolCall], str]) -> list[tuple[str, str]]:
    """Each error with its count and its cure, the commonest first. Faults in the code are only counted."""
    kinds: dict[str, list[tuple[str, ToolCall]]] = defaultdict(list)
    in_the_code = 0
    for call in calls:
        if call.success or not script_of(call):
            continue
        line = telling_line(call.output)
        if blames_the_code(line, unwrap(call.output).text):
            in_the_code += 1
        else:
            kinds[signature(line) or line].append((line or "no message", call))
    groups = sorted(kinds.values(), key=len)[::-1]  # Of those equally common, the latest.
    listed = [
        (f'"{without_home(line)}" ({len(group)}×).', cure_of(call) if at < _MOST_CURES else "")
        for at, group in enumerate(groups)
        for line, call in group[-1:]
    ]
    if in_the_code:
        listed.append((f"It ran, and found fault with the code ({in_the_code}×).", ""))
    return listed


def usual_commands(name: str, calls: Sequence[ToolCall]) -> list[str]:
    """The commonest form of each of the commonest, with how often that very form worked."""
    worked = [command for call in calls if call.success for command in commands_of(call)]
    own = [command for command in worked if command.program == name] or [
        command for command in worked if effect_of(command) is Effect.RUNS
    ]
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for command in reversed(own):  # Of those equally common, the latest.
        if command.decides and not command.is_inline and "<<" not in command.text:
            forms[command.action][" ".join(command.text.split())] += 1
    shown = [
        f"`{shorten(without_home(text), 100)}` ({count}×)"
        for counts in sorted(forms.values(), key=Counter.total, reverse=True)[:_MOST_COMMANDS]
        for text, count in counts.most_common(1)
    ]
    return [f"Commands that worked: {', '.join(shown)}."] if shown else []
