"""A tool's calls, put into a few lines."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import mean, median

from wellkept.language.arguments import Generaliser
from wellkept.language.chunks import shorten
from wellkept.memory.tool_use import programs
from wellkept.memory.tool_use.commands import script_of
from wellkept.memory.tool_use.failures import Setback, changed, describe_cure, kind_of, setbacks
from wellkept.memory.tool_use.patterns import patterns
from wellkept.models.tool_calls import Statistics, ToolCall

MOST_WORDS = 250
_MOST_KINDS = 15


def measure(calls: Sequence[ToolCall]) -> Statistics:
    seconds = [call.time_cost for call in calls if call.time_cost]
    return Statistics(
        calls=len(calls),
        success_rate=round(mean(bool(call.success) for call in calls), 4),
        median_seconds=round(median(seconds), 4) if seconds else None,
        worst_seconds=max(seconds, default=None),
        mean_tokens=round(mean(call.token_cost or 0 for call in calls)),
    )


def write_guideline(
    name: str, calls: Sequence[ToolCall], advice: str = "", cure_of: Callable[[ToolCall], str] = lambda _: ""
) -> str:
    """The figures, then as much of the rest as fits, the most useful first.

    `cure_of` gives what is known to get past a command's error, which may lie in another program's calls.
    """
    if all(map(script_of, calls)):
        errors, closing = programs.errors(calls, cure_of), programs.usual_commands(name, calls)
    else:
        generaliser = Generaliser(call.input for call in calls)
        errors = programs.errors(calls, cure_of) + _errors(calls, generaliser)
        closing = [*patterns(calls, generaliser), *_example(calls, generaliser)]
    opening = [figures_of(name, calls), *([advice] if advice else [])]
    if poor := sum(bool(call.success) and call.useful is False for call in calls):
        opening.append(f"{poor} of those that succeeded returned nothing of use.")

    def compose(shown: int, explained: int) -> str:
        lines = [
            f"- {error} {cures if n < explained else ''}".strip() for n, (error, cures) in enumerate(errors)
        ]
        rest = [f"- {len(errors) - shown} rarer kinds."] if shown < len(errors) else []
        return "\n".join([*opening, *(["Errors:"] if errors else []), *lines[:shown], *rest, *closing])

    shown = explained = min(len(errors), _MOST_KINDS)
    while len((text := compose(shown, explained)).split()) > MOST_WORDS:
        if explained > 3:
            explained -= 1
        elif shown > 3 or (shown and not closing):
            shown -= 1
        else:
            (closing or opening).pop()
    return text


def figures_of(name: str, calls: Sequence[ToolCall]) -> str:
    figures = measure(calls)
    worked = sum(bool(call.success) for call in calls)
    text = f"{name}: {worked} of {len(calls)} calls succeeded ({figures.success_rate:.0%})."
    if figures.median_seconds is not None:
        text += (
            f" Usually {_brief(figures.median_seconds)} s, at worst {_brief(figures.worst_seconds or 0)} s."
        )
    return f"{text} About {figures.mean_tokens} tokens a call."


def _brief(seconds: float) -> str:
    return f"{seconds:.3g}" if seconds < 100 else f"{seconds:.0f}"


def _errors(calls: Sequence[ToolCall], generaliser: Generaliser) -> list[tuple[str, str]]:
    """Each kind with its count, and what became of it. The commonest first."""
    kinds: dict[str, list[Setback]] = defaultdict(list)
    for setback in setbacks(calls, generaliser):
        kinds[kind_of(setback.kind)].append(setback)
    counted = [(sum(len(one.attempts) for one in group), group) for group in kinds.values()]
    return [
        (f'"{group[-1].kind}" ({count}×).', _cures(group, generaliser))
        for count, group in sorted(counted, key=lambda pair: -pair[0])
    ]


def _cures(group: Sequence[Setback], generaliser: Generaliser) -> str:
    cures = Counter(
        describe_cure(one.attempts[-1], one.cure, one.between, generaliser) for one in group if one.cure
    )
    futile = sum(not changed(*pair) for one in group for pair in pairwise(one.attempts))
    told = ", or ".join(f"{shorten(cure, 160)} ({count}×)" for cure, count in cures.most_common(2))
    text = f"Cured by {told}." if cures else "No cure seen."
    return f"{text} A plain retry failed {futile}×." if futile else text


def _example(calls: Sequence[ToolCall], generaliser: Generaliser) -> list[str]:
    worked = [call for call in calls if call.success and call.useful is not False]
    if not worked:
        return []
    best = next((call for call in reversed(worked) if call.output not in ("", "[]", "{}")), worked[-1])
    arguments = json.dumps(generaliser.value("", best.input), ensure_ascii=False, separators=(",", ":"))
    return [f"A call that worked: {shorten(arguments, 500) if best.input else 'no arguments'}"]
