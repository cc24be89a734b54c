"""Errors: telling one from a result, grouping them into kinds, and what got past them."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from wellkept.memory.text.chunks import shorten
from wellkept.memory.tool_use.arguments import Particulars, as_text, is_prose, leaves, parsed
from wellkept.models.tool_calls import ToolCall

_SOUNDS_LIKE_ONE = re.compile(
    r"(?i)\W{0,5}(?:(?:tool_use_)?error\b(?! (?:handling|rate|log|code)s?\b)|traceback \(|fatal:|failed\b"
    r"|[\w.]*(?:error|exception):|(?:exit code|exit status):? [1-9]|(?:HTTP[/\d.]* )[45]\d\d\b"
    r"|[^\n]{0,120}: (?:command not found|permission denied|no such file or directory))"
)
_QUOTED = re.compile(r"""(?<!\w)(['"`])[^'"`\n]{1,200}\1(?!\w)""")
_NUMBER = re.compile(r"(?<![\w<])(?<!HTTP )(?<!status )(?<!code )(?<!^)(?<!rrno )\d[\d.,]*(?<![.,])")
_SAME_JOB = timedelta(minutes=10)
_LONGEST_ERROR = 160


class Setback(NamedTuple):
    """One job's attempts that failed in one way, and the attempt that then worked."""

    kind: str
    attempts: list[ToolCall]
    cure: ToolCall | None
    between: list[str]  # The other tools that were called on the way to the cure.


def is_error(output: Any) -> bool:
    if isinstance(result := parsed(output), dict):
        return bool(
            any(
                result.get(key)
                for key in ("error", "errors", "is_error", "isError", "exit_code", "returncode")
            )
            or False in (result.get("success", True), result.get("ok", True))
            or str(result.get("status")).lower() in ("error", "failed")
        )
    return isinstance(result, str) and bool(_SOUNDS_LIKE_ONE.match(result[:300]))


def is_an_aside(call: ToolCall) -> bool:
    """A note to self, or plain arithmetic."""
    given = [leaf for found in leaves(call.input).values() for leaf in found]
    lone = given[0] if len(given) == 1 and isinstance(given[0], str) else ""
    if not call.output:
        return is_prose(lone)
    return bool(re.fullmatch(r"[\d\s.()]+(?:[-+*/][\d\s.()]+)+", lone))


def error_text(output: Any, particulars: Particulars) -> str:
    """The line that says what went wrong, without the particulars of the case."""
    result = parsed(output)
    while isinstance(result, dict) and (
        inner := next(filter(None, map(result.get, ("error", "errors", "message", "detail", "stderr"))), None)
    ):
        result = inner
    lines = [line.strip() for line in as_text(result).splitlines() if line.strip()] or ["no message"]
    telling = [line for line in lines if re.search(r"(?i)(?:error|exception|fatal)\b.*\w", line)]
    line = lines[-1] if lines[0].startswith("Traceback") else (telling or [" ".join(lines[:2])])[0]
    line = re.sub(r"(?i)^error:?\s+(?=\S)|</?tool_use_error>", "", line[:1000])
    return shorten(_NUMBER.sub("<n>", particulars.text(line)), _LONGEST_ERROR)


def kind_of(error: str) -> str:
    """Equal for errors that differ only in the value or the path that they name."""
    return re.sub(r"\S*(?:<\w+>|/)\S*", "_", _QUOTED.sub("_", error)).lower()


def setbacks(calls: Sequence[ToolCall], particulars: Particulars) -> Iterator[Setback]:
    taken: set[int] = set()
    errors = {at: error_text(call.output, particulars) for at, call in enumerate(calls) if not call.success}
    for start, error in errors.items():
        if start in taken:
            continue
        attempts, between, cure = [calls[start]], [], None
        for at, call in enumerate(calls[start + 1 : start + 30], start + 1):
            if call.tool_name != attempts[0].tool_name:
                between += [call.tool_name] * bool(call.success and not is_an_aside(call))
            elif not _same_job(attempts[-1], call):
                continue
            elif call.success:
                cure = call
                break
            elif kind_of(errors[at]) == kind_of(error):
                attempts.append(call)
                taken.add(at)
            else:
                break
        yield Setback(error, attempts, cure, list(dict.fromkeys(between)))


def changed(before: ToolCall, after: ToolCall) -> list[str]:
    old, new = leaves(before.input), leaves(after.input)
    return [path for path in {**old, **new} if old.get(path) != new.get(path)]


def describe_cure(failed: ToolCall, cure: ToolCall, particulars: Particulars) -> str:
    old, new = leaves(failed.input), leaves(cure.input)
    named = set(re.findall(r"[\w.-]*\w", as_text(failed.output)[:2000]))
    changes, others = [], []
    for path in changed(failed, cure)[:3]:
        was, now = (
            " and ".join(
                dict.fromkeys(particulars.shown(path, leaf) or "" for leaf in side.get(path, ())[:3])
            )
            for side in (old, new)
        )
        numbers = all(type(leaf) in (int, float) for leaf in new.get(path, ()))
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
    changes += [f"choosing another {' and '.join(others)}"] * bool(others)
    return " and ".join(changes) or "sending the same call again"


def _same_job(failed: ToolCall, later: ToolCall) -> bool:
    """A retry comes soon, and keeps the ids or at least half of the arguments."""
    if failed.create_time and later.create_time and abs(later.create_time - failed.create_time) > _SAME_JOB:
        return False
    old, new = leaves(failed.input), leaves(later.input)
    kept = [path for path in old if old[path] == new.get(path)]
    ids = [path for path in old if re.search(r"(?i)^\w*id$", path)]
    if len(ids) > 1 and not set(ids) & set(kept):
        return False
    return len(old) <= 1 or bool(set(ids) & set(kept)) or 2 * len(kept) >= len(old)
