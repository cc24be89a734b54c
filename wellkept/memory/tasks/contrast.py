"""Where a better and a worse run of one task parted."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from wellkept.memory.tasks.dialogue import says_as_much
from wellkept.memory.tasks.drafts import Draft, as_much_as_fits
from wellkept.models.outlines import RunOutline, Step
from wellkept.models.records import fingerprint


class Finding(NamedTuple):
    kind: str
    tool: str
    text: str


def where_they_parted(better: RunOutline, worse: RunOutline) -> Draft | None:
    """None if nothing that the runs show tells them apart."""
    findings = list(_findings(better, worse))[:2]
    kinds = {finding.kind for finding in findings}
    if better.rule and (kinds & {"extra", "more"} or not (findings or worse.rule)):
        findings.append(Finding("told", "", f'The better run told the user: "{better.rule}"'))
    elif better.decision and "extra" in kinds and not any(step.acts for step in better.steps):
        findings.append(
            Finding("left", "", f'The better run changed nothing, as the user said: "{better.decision}"')
        )
    if not findings:
        return None
    kind, tool, _ = findings[0]
    told = [
        f"Runs of this task scored {better.score:g} and {worse.score:g}.",
        *(f"- {f.text}" for f in findings),
    ]
    rules = [] if kind == "fewer" else (better if kind == "missed" else worse).rules_for(tool)
    wishes = (worse.wishes or better.wishes) if "arguments" in kinds else []
    path = [f"The better run's calls: {' → '.join(better.tools[:10])}."] if len(better.tools) > 1 else []
    key = fingerprint("contrast", kind, tool, *rules[1:2])
    text = as_much_as_fits(told, wishes, rules, path)
    # The better run gives the cue: the worse may never have got to what the task was about.
    return Draft(better.cue, text, "failure", "contrast", key, outlines=[better, worse])


def _findings(better: RunOutline, worse: RunOutline) -> Iterator[Finding]:
    """The weightiest first."""
    good, bad = _counts(better), _counts(worse)
    ours, theirs = ({step.tool: step for step in outline.steps} for outline in (better, worse))

    def counts(tool: str) -> str:
        return f"the better run called {tool} {_times(good[tool])}, the worse {_times(bad[tool])}."

    def why(step: Step, label: str) -> str:
        telling = step.occasion and not says_as_much(better.cue, step.occasion)
        return f' {label}: "{step.occasion}"' if telling else ""

    if worse.stuck_on and not better.stuck_on:
        instead = f" The better run went on with {better.tools[0]}." if better.tools else ""
        text = f"Do not keep asking for the {worse.stuck_on}: the worse run stalled on it.{instead}"
        yield Finding("stalled", "", text)
    if extra := [step for tool, step in theirs.items() if step.acts and tool not in good]:
        named = " or ".join(step.text if step.text.startswith("`") else step.tool for step in extra[:2])
        grounds = why(extra[0], "What led it astray")
        yield Finding(
            "extra", extra[0].tool, f"Think twice before {named}: only the worse run called it.{grounds}"
        )
    missed = [step for tool, step in ours.items() if tool not in bad]
    if acted := [step for step in missed if step.acts]:
        named = " and ".join(step.text for step in acted[:2])
        yield Finding(
            "missed", acted[0].tool, f"Only the better run called {named}.{why(acted[0], 'What led to it')}"
        )
    for tool in [tool for tool in ours if tool in bad and ours[tool].acts]:
        ran, ran_instead = (_commands(outline, tool) for outline in (better, worse))
        if own := [command for command in ran_instead if command not in ran]:
            text = f"Think twice before {own[0]}: the better run had {' and '.join(ran[:2])} in its place."
            yield Finding(own[0], tool, text)
        elif good[tool] > bad[tool]:
            yield Finding("fewer", tool, f"Go through every item that is concerned: {counts(tool)}")
        elif good[tool] < bad[tool]:
            yield Finding("more", tool, f"Check that each call is called for: {counts(tool)}")
        elif differences := _arguments(ours[tool], theirs[tool]):
            text = f"Both called {tool}, so check its arguments: they differed in {differences}."
            yield Finding("arguments", tool, text)
    first, second = (
        [tool for tool in one.tools if tool in ours and tool in theirs] for one in (better, worse)
    )
    for early, late in zip(first, second, strict=True):
        if early != late and ours[late].acts:
            yield Finding(
                "order", late, f"Call {early} before {late}: the worse run did it the other way round."
            )
            break
    if looked := [step.text for step in missed if not step.acts]:
        yield Finding("looked", "", f"Only the better run looked at {' and '.join(looked[:2])}.")
    for tool in [tool for tool in ours if tool in bad and not ours[tool].acts and good[tool] > 2 * bad[tool]]:
        yield Finding("looked", tool, f"Look at them all before you choose: {counts(tool)}")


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
