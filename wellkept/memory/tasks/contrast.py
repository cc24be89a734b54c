"""Where a better and a worse run of one task parted."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from wellkept.memory.tasks.drafts import LONGEST, Draft
from wellkept.models.outlines import RunOutline, Step
from wellkept.models.records import fingerprint


class Difference(NamedTuple):
    kind: str
    tool: str
    text: str


def where_they_parted(better: RunOutline, worse: RunOutline) -> Draft | None:
    """None if nothing that the runs show tells them apart."""
    if not (found := list(_differences(better, worse))[:2]):
        return None
    told = [
        f"Runs of this task scored {better.score:g} and {worse.score:g}.",
        *(f"- {x.text}" for x in found),
    ]
    text, path = "\n".join(told), f"\nThe better run's calls: {' → '.join(better.tools[:10])}."
    if len(better.tools) > 1 and len(text + path) <= LONGEST:
        text += path
    key = fingerprint("contrast", found[0].kind, found[0].tool)
    # The better run gives the cue: the worse may never have got to what the task was about.
    return Draft(better.cue, text, "failure", "contrast", key, outlines=[better, worse])


def _differences(better: RunOutline, worse: RunOutline) -> Iterator[Difference]:
    """The weightiest first."""
    good, bad = _counts(better), _counts(worse)
    ours, theirs = ({step.tool: step for step in outline.steps} for outline in (better, worse))

    def counts(tool: str) -> str:
        return f"the better run called {tool} {_times(good[tool])}, the worse {_times(bad[tool])}."

    if extra := [step for tool, step in theirs.items() if step.acts and tool not in good]:
        named = " or ".join(step.text if step.text.startswith("`") else step.tool for step in extra[:2])
        yield Difference("extra", extra[0].tool, f"Think twice before {named}: only the worse run called it.")
    missed = [step for tool, step in ours.items() if tool not in bad]
    if acted := [step for step in missed if step.acts]:
        named = " and ".join(step.text for step in acted[:2])
        yield Difference("missed", acted[0].tool, f"Only the better run called {named}.")
    for tool in [tool for tool in ours if tool in bad and ours[tool].acts]:
        ran, ran_instead = (_commands(outline, tool) for outline in (better, worse))
        if own := [command for command in ran_instead if command not in ran]:
            text = f"Think twice before {own[0]}: the better run had {' and '.join(ran[:2])} in its place."
            yield Difference(own[0], tool, text)
        elif good[tool] > bad[tool]:
            yield Difference("fewer", tool, f"Go through every item that is concerned: {counts(tool)}")
        elif good[tool] < bad[tool]:
            yield Difference("more", tool, f"Check that each call is called for: {counts(tool)}")
        elif differences := _arguments(ours[tool], theirs[tool]):
            text = f"Both called {tool}, so check its arguments: they differed in {differences}."
            yield Difference("arguments", tool, text)
    first, second = (
        [tool for tool in one.tools if tool in ours and tool in theirs] for one in (better, worse)
    )
    for early, late in zip(first, second, strict=True):
        if early != late and ours[late].acts:
            yield Difference(
                "order", late, f"Call {early} before {late}: the worse run did it the other way round."
            )
            break
    if looked := [step.text for step in missed if not step.acts]:
        yield Difference("looked", "", f"Only the better run looked at {' and '.join(looked[:2])}.")
    for tool in [tool for tool in ours if tool in bad and not ours[tool].acts and good[tool] > 2 * bad[tool]]:
        yield Difference("looked", tool, f"Look at them all before you choose: {counts(tool)}")


def _commands(outline: RunOutline, tool: str) -> list[str]:
    return [step.text for step in outline.steps if step.tool == tool and step.text.startswith("`")]


def _arguments(better: Step, worse: Step) -> str:
    differences = []
    for path in {**better.values, **worse.values}:
        (mark, good), (other, bad) = (step.values.get(path, ("none", "none")) for step in (better, worse))
        if mark == other:
            continue
        source, other_source = (step.sources.get(path.partition(".")[0]) for step in (better, worse))
        if good and bad and good != bad:
            differences.append(f"{path} ({good} in the better, {bad} in the worse)")
        else:
            differences.append(
                path + (f" (the better took it from {source})" if source and source != other_source else "")
            )
    return ", ".join(differences[:4])


def _counts(outline: RunOutline) -> Counter[str]:
    return Counter(step.tool for step in outline.steps for _ in range(step.times))


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
