"""Argument values that go with failure or slowness, where the counts support it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import comb
from statistics import median

from wellkept.language.arguments import Generaliser, is_quantity, leaves
from wellkept.models.tool_calls import ToolCall

_LEAST_CALLS = 3
_CHANCE = 0.05  # For all the values that are tried, taken together.
_MOST_SHOWN = 3


def patterns(calls: Sequence[ToolCall], generaliser: Generaliser) -> list[str]:
    groups, cases = _groups(calls, generaliser)
    everyone = set(range(len(calls)))
    failed = {at for at in everyone if not calls[at].success}
    lines = []
    for label, group in _telling(groups, cases, failed, everyone):
        rest = everyone - group
        lines.append(
            f"With {label}, {len(group & failed)} of {len(group)} calls failed; "
            f"otherwise {len(rest & failed)} of {len(rest)}."
        )
    seconds = {at: call.time_cost for at, call in enumerate(calls) if call.time_cost}
    worked = [cost for at, cost in seconds.items() if at not in failed]
    usual = median(worked) if worked else 0
    seconds = {at: cost for at, cost in seconds.items() if at not in failed or cost >= usual}  # Not refusals.
    quick = sorted(seconds.values())[len(seconds) // 4] if seconds else 0
    slow = {at for at, cost in seconds.items() if cost > 2 * quick}
    for label, group in _telling(groups, cases, slow, set(seconds)):
        within, outside = (median(seconds[at] for at in part) for part in (group, seconds.keys() - group))
        if within >= 2 * outside:
            lines.append(f"With {label}, calls usually took {within:.3g} s; otherwise {outside:.3g} s.")
    return lines


def _groups(
    calls: Sequence[ToolCall], generaliser: Generaliser
) -> tuple[dict[str, set[int]], list[set[int]]]:
    """The calls that share each value, and those that share each id."""
    groups: dict[str, set[int]] = defaultdict(set)
    cases: dict[str, set[int]] = defaultdict(set)
    given: dict[str, set[int]] = defaultdict(set)
    numbers: dict[str, dict[int, float]] = defaultdict(dict)
    for at, call in enumerate(calls):
        for path, values in list(leaves(call.input).items())[:30]:
            given[path].add(at)
            if len(values) > 1:
                continue
            if (shown := generaliser.shown(path, values[0])) is None:
                cases[f"{path}={values[0]}"].add(at)
            elif is_quantity(values[0]):
                numbers[path][at] = values[0]
            elif len(shown) <= 40:
                groups[f"{path}={shown}"].add(at)
    for path, amounts in numbers.items():
        steps = sorted(set(amounts.values()))
        for step in steps[1 :: max(1, len(steps) // 6)]:
            groups[f"{path} of {step:g} or more"] = {at for at in amounts if amounts[at] >= step}
            groups[f"{path} under {step:g}"] = {at for at in amounts if amounts[at] < step}
    for path, present in given.items():
        groups[f"{path} given"], groups[f"no {path}"] = present, set(range(len(calls))) - present
    return groups, [case for case in cases.values() if len(case) < len(calls)]


def _telling(
    groups: dict[str, set[int]], cases: list[set[int]], marked: set[int], everyone: set[int]
) -> Iterator[tuple[str, set[int]]]:
    tried = {
        frozenset(part): label
        for label, group in reversed(groups.items())
        if _LEAST_CALLS <= len(part := group & everyone) <= len(everyone) - _LEAST_CALLS
    }
    odds = {group: _by_chance(len(group & marked), len(group), len(marked), len(everyone)) for group in tried}
    explained: set[int] = set()
    for group in sorted(tried, key=odds.__getitem__)[:_MOST_SHOWN]:
        hits = group & marked
        if odds[group] * len(tried) > _CHANCE or 2 * len(hits - explained) < len(hits):
            continue
        # One customer's retries say nothing about the values that they happened to carry.
        if not any(2 * len(hits & case) > len(hits) for case in cases):
            explained |= hits
            yield tried[group], set(group)


def _by_chance(hits: int, drawn: int, marked: int, total: int) -> float:
    """Fisher's exact test, one-sided."""
    ways = sum(comb(marked, n) * comb(total - marked, drawn - n) for n in range(hits, min(drawn, marked) + 1))
    return ways / comb(total, drawn)
