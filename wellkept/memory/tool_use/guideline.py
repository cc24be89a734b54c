"""A tool's calls, put into a few lines."""

from collections.abc import Sequence
from statistics import mean, median

from wellkept.models.tool_calls import Statistics, ToolCall


def measure(calls: Sequence[ToolCall]) -> Statistics:
    seconds = [call.time_cost for call in calls if call.time_cost]
    return Statistics(
        calls=len(calls),
        success_rate=round(mean(call.success for call in calls), 4),
        median_seconds=round(median(seconds), 4) if seconds else None,
        worst_seconds=max(seconds, default=None),
        mean_tokens=round(mean(call.token_cost or 0 for call in calls)),
    )


def write_guideline(name: str, calls: Sequence[ToolCall]) -> str:
    figures = measure(calls)
    worked = sum(call.success for call in calls)
    text = f"{name}: {worked} of {len(calls)} calls succeeded ({figures.success_rate:.0%})."
    if figures.median_seconds is not None:
        text += f" Usually {figures.median_seconds:g} s, at worst {figures.worst_seconds:g} s."
    return f"{text} About {figures.mean_tokens} tokens a call."
