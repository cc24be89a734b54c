"""Outlining a run: its steps, without retries, dead ends, ids or names."""

import re
from collections.abc import Sequence
from typing import Any

from wellkept.language.actions import acts
from wellkept.language.arguments import as_text, is_prose, leaves
from wellkept.language.chunks import shorten
from wellkept.language.placeholders import gist, identifiers
from wellkept.language.terms import terms
from wellkept.memory.tool_use.commands import action_of, command_of
from wellkept.memory.tool_use.failures import is_an_aside
from wellkept.models.outlines import RunOutline, Step
from wellkept.models.records import fingerprint
from wellkept.models.runs import Run
from wellkept.models.tool_calls import ToolCall

_FOUND_NOTHING = re.compile(r"(?i)\W*(?:no (?:\w+ ){0,2}(?:results?|matches|found)|nothing found)\b.{0,80}")
_MOST_STEPS, _MOST_ARGUMENTS, _REACH = 40, 4, 30
_MOST_MARKS, _MOST_TOPICS = 20, 120


def outline_of(run: Run, score: float, cue: str, opening: str) -> RunOutline:
    steps: list[Step] = []
    outputs = [_fields(call) for call in run.calls]
    seen = set()
    for at, call in enumerate(run.calls):
        if not _counts(call) or (key := (call.tool_name, as_text(call.input), as_text(call.output))) in seen:
            continue
        seen.add(key)
        step = _step(run, at, outputs)
        if steps and steps[-1].tool == step.tool and (steps[-1].text == step.text or not step.acts):
            last = steps[-1]
            last.times += 1
            if last.text != step.text and "=" in last.text + step.text:  # No one call stands for them all.
                last.text = last.tool
            last.values = {
                path: (fingerprint(*sorted([mark, step.values.get(path, ("", ""))[0]])), shown)
                for path, (mark, shown) in last.values.items()
            }
        else:
            steps.append(step)
    done = [call for call in run.calls if acts(action_of(call)) and _counts(call)]
    main = max(
        done, key=lambda call: sum(not is_prose(str(x[0])) for x in leaves(call.input).values()), default=None
    )
    last_use = {
        action_of(c): at for at, c in enumerate(run.calls) if acts(action_of(c)) and not is_an_aside(c)
    }
    in_vain = set(last_use) - {action_of(call) for call in run.calls if call.success}
    said = "\n".join(run.said_by("user"))[:20_000]
    return RunOutline(
        score=score,
        cue=cue,
        topics=_hashes(terms(gist(run.generaliser.text(said))), _MOST_TOPICS),
        opening=opening,
        task=run.task and fingerprint(*run.task.lower().split()),
        marks=_hashes([*identifiers(said), *run.generaliser.ids_in(said)], _MOST_MARKS),
        steps=steps if len(steps) <= _MOST_STEPS else _essential(steps),
        main_act=action_of(main) if main else "",
        never_worked=max(in_vain, key=last_use.__getitem__, default=""),
    )


def _hashes(words: Sequence[str], most: int) -> list[str]:
    return sorted({fingerprint(word)[:6] for word in words})[:most]


def _essential(steps: Sequence[Step]) -> list[Step]:
    """Of a long run, the last of each thing that it did."""
    last = {step.text: step for step in reversed([step for step in steps if step.acts] or steps)}
    return list(last.values())[:_MOST_STEPS][::-1]


def _counts(call: ToolCall) -> bool:
    empty = call.output in ([], {}) or _FOUND_NOTHING.fullmatch(as_text(call.output).strip()[:200])
    return bool(call.success) and not empty and not is_an_aside(call)


def _fields(call: ToolCall) -> dict[str, str]:
    """Where in the output each text stands."""
    found = leaves(call.output) if call.success and isinstance(call.output, dict | list) else {}
    return {leaf: path for path in reversed(found) for leaf in found[path] if isinstance(leaf, str)}


def _step(run: Run, at: int, outputs: Sequence[dict[str, str]]) -> Step:
    call = run.calls[at]
    action = action_of(call)
    if command := run.generaliser.text(shorten(command_of(call), 160)):
        mark = fingerprint(command)[:8]
        return Step(tool=action, text=f"`{command}`", values={"command": (mark, f"`{command}`")})
    heard = "\n".join([run.task, *(t.text for t in run.turns if t.role == "user" and t.calls_before <= at)])
    literal, values = [], {}
    sourced: dict[str, str] = {}
    for path, found in list(leaves(call.input).items())[:20]:
        value: Any = found[0]
        prose = isinstance(value, str) and len(value) > 100
        shown = "" if prose else run.generaliser.shown(path, value) or ""
        values[path] = ("" if prose else fingerprint(as_text(found))[:8], shown if len(found) == 1 else "")
        if not isinstance(value, str) or prose:
            continue
        if shown and "<" not in shown[:2] and not value.isupper() and "_<n>" not in shown:
            literal.append(f"{path}={shown}")
        elif value not in heard:
            earlier = (n for n in range(max(0, at - _REACH), at) if value in outputs[n])
            if (source := next(earlier, None)) is not None:
                sourced.setdefault(path.partition(".")[0], run.calls[source].tool_name)
    by_source = {tool: [name for name in sourced if sourced[name] == tool] for tool in sourced.values()}
    notes = [f"{', '.join(names[:3])} from {tool}" for tool, names in by_source.items()] + literal
    text = f"{action} ({'; '.join(notes[:_MOST_ARGUMENTS])})" if notes else action
    return Step(tool=action, text=shorten(text, 220), sources=sourced, values=values)
