"""The errors of tools that take named arguments: their kinds, and the change that got past each."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from wellkept.language.actions import acts
from wellkept.language.arguments import Generaliser, as_text, is_prose, is_quantity, leaves
from wellkept.language.chunks import shorten
from wellkept.language.errors import telling_line
from wellkept.memory.tool_use.commands import action_of, command_of
from wellkept.models.tool_calls import ToolCall

_QUOTED = re.compile(r"""(?<!\w)(['"`])[^'"`\n]{1,200}\1(?!\w)""")
_NUMBER = re.compile(
    r"(?<![\w<])(?<!HTTP )(?<!status )(?<!code )(?<!^)(?<!rrno )(?!(?<=\()[45]\d\d\))\d[\d.,]*(?<![.,])"
)
_BOUND = re.compile(
    r"(?i)(?:at (?:most|least)|max(?:imum)?|min(?:imum)?|limit|up to|[<>]=?)(?: of| is|:)? ?$"
)
_SAME_JOB = timedelta(minutes=10)
_REACH = 30  # Calls.
_LONGEST_ERROR = 160


class Setback(NamedTuple):
    """One job's attempts that failed in one way, and the attempt that then worked."""

    kind: str
    attempts: list[ToolCall]
    cure: ToolCall | None
    between: list[str]  # What else was done on the way to the cure.


def is_an_aside(call: ToolCall) -> bool:
    """A note to self, or plain arithmetic."""
    given = [leaf for found in leaves(call.input).values() for leaf in found]
    lone = given[0] if len(given) == 1 and isinstance(given[0], str) else ""
    if not call.output:
        return is_prose(lone)
    return bool(re.fullmatch(r"[\d\s.()]+(?:[-+*/][\d\s.()]+)+", lone))


def error_text(output: Any, generaliser: Generaliser) -> str:
    """The line that says what went wrong, without the ids and names of this case."""
    line = re.sub(r"(?i)^error:?\s+(?=\S)", "", telling_line(output) or "no message")
    return shorten(_NUMBER.sub(_unless_a_bound, generaliser.text(line)), _LONGEST_ERROR)


def _unless_a_bound(number: re.Match[str]) -> str:
    """In "at most 50", the number is the lesson."""
    return number[0] if _BOUND.search(number.string[: number.start()]) else "<n>"


def kind_of(error: str) -> str:
    """Equal for errors that differ only in the value or the path that they name."""
    return re.sub(r"\S*(?:<\w+>|/)\S*", "_", _QUOTED.sub("_", error)).lower()


def setbacks(calls: Sequence[ToolCall], generaliser: Generaliser) -> Iterator[Setback]:
    taken: set[int] = set()
    errors = {
        at: error_text(call.output, generaliser)
        for at, call in enumerate(calls)
        if not call.success and not command_of(call)
    }
    for start, error in errors.items():
        if start in taken:
            continue
        attempts, between, cure = [calls[start]], [], None
        for at, call in enumerate(calls[start + 1 : start + _REACH], start + 1):
            if command_of(call) or action_of(call) != action_of(attempts[0]):
                command = generaliser.text(shorten(command_of(call), 100))
                done = f"`{command}`" if command else call.tool_name
                if call.success and not is_an_aside(call):
                    between.append(done)
            elif not same_job(attempts[-1], call):
                continue
            elif call.success:
                cure = call
                break
            elif kind_of(errors[at]) == kind_of(error):
                attempts.append(call)
                taken.add(at)
            else:
                break
        between = cure.after or between if cure else []
        acted = [done for done in between if acts(" ".join(done.strip("`").split()[:2]))]
        yield Setback(error, attempts, cure, list(dict.fromkeys(acted or between))[-2:])


def note_steps_between(calls: Sequence[ToolCall]) -> None:
    """Note on each cure what other tools did before it, which its own tool's log will not show."""
    failed = [call for call in calls if not call.success and not command_of(call)]
    for setback in setbacks(calls, Generaliser(call.input for call in failed)) if failed else ():
        if setback.cure:
            setback.cure.after = setback.between


def changed(before: ToolCall, after: ToolCall) -> list[str]:
    old, new = leaves(before.input), leaves(after.input)
    return [path for path in {**old, **new} if old.get(path) != new.get(path)]


def describe_cure(failed: ToolCall, cure: ToolCall, between: Sequence[str], generaliser: Generaliser) -> str:
    before = " and ".join(between)
    change = describe_change(failed, cure, generaliser)
    if change:
        return f"{change}, after {before}" if before else change
    return f"doing {before} first, then the same call" if before else "sending the same call again"


def describe_change(failed: ToolCall, cure: ToolCall, generaliser: Generaliser) -> str:
    old, new = leaves(failed.input), leaves(cure.input)
    named = set(re.findall(r"[\w.-]*\w", as_text(failed.output)[:2000]))
    changes, others = [], []
    for path in changed(failed, cure)[:3]:
        was, now = (
            " and ".join(
                dict.fromkeys(generaliser.shown(path, leaf) or "" for leaf in side.get(path, ())[:3])
            )
            for side in (old, new)
        )
        numbers = all(is_quantity(leaf) for leaf in new.get(path, ()))
        if path not in new:
            changes.append(f"leaving out {path}")
        elif path not in old:
            changes.append(f"adding {path}={now}" if now else f"adding {path}")
        elif numbers and len(new[path]) > 1 and f"{sum(new[path]):g}" in named:
            changes.append(f"making {path} add up to the figure in the error")
        elif numbers and f"{new[path][0]:g}" in named:
            changes.append(f"setting {path} to the figure in the error")
        elif was and now and was != now and len(new[path]) == len(old[path]) == 1:
            changes.append(f"giving {path}={now} in place of {was}")
        else:
            others.append(path)
    if others:
        changes.append(f"choosing another {' and '.join(others)}")
    return " and ".join(changes)


def same_job(failed: ToolCall, later: ToolCall) -> bool:
    """A retry comes soon, and keeps the ids or at least half of the arguments."""
    if failed.create_time and later.create_time and abs(later.create_time - failed.create_time) > _SAME_JOB:
        return False
    old, new = leaves(failed.input), leaves(later.input)
    kept = [path for path in old if old[path] == new.get(path)]
    ids = [path for path in old if re.search(r"(?i)^\w*id$", path)]
    if len(ids) > 1 and not set(ids) & set(kept):
        return False
    return len(old) <= 1 or bool(set(ids) & set(kept)) or 2 * len(kept) >= len(old)
