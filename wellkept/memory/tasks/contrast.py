"""Where a better and a worse run of one task parted."""

from collections import Counter
from collections.abc import Iterator

from wellkept.memory.tasks.course import Course, Step


def where_they_parted(better: Course, worse: Course) -> str:
    """Empty if nothing that the runs show tells them apart."""
    findings = list(_findings(better, worse))[:2]
    overstepped = any(step.acts and step.tool not in better.tools for step in worse.steps)
    if better.rule and (overstepped or not (findings or worse.rule)):
        findings.append(f'The better run told the user: "{better.rule}"')
    if not findings:
        return ""
    heading = f"Runs of this task scored {better.score:g} and {worse.score:g}."
    path = [f"The better run's calls: {' → '.join(better.tools[:10])}."] if len(better.tools) > 1 else []
    # If the same tools were called, the fault lies in what was chosen.
    checklist = (worse.checklist or better.checklist) if set(better.tools) == set(worse.tools) else []
    return "\n".join([heading, *(f"- {finding}" for finding in findings), *path, *checklist])


def _findings(better: Course, worse: Course) -> Iterator[str]:
    """The weightiest first."""
    good, bad = _counts(better), _counts(worse)
    ours, theirs = ({step.tool: step for step in course.steps} for course in (better, worse))
    if worse.stuck_on and not better.stuck_on:
        yield f"Do not keep asking for the {worse.stuck_on}: the worse run stalled on it."
    if extra := [step for tool, step in theirs.items() if step.acts and tool not in good]:
        named = " or ".join(step.text if step.text.startswith("`") else step.tool for step in extra[:2])
        yield f"Think twice before {named}: only the worse run called it.{_why(extra[0])}"
    missed = [step for tool, step in ours.items() if tool not in bad]
    if acted := [step for step in missed if step.acts]:
        yield f"Only the better run called {' and '.join(step.text for step in acted[:2])}.{_why(acted[0])}"
    for tool in [tool for tool in ours if tool in bad and ours[tool].acts]:
        if good[tool] != bad[tool]:
            yield f"The better run called {tool} {_times(good[tool])}, the worse {_times(bad[tool])}."
        elif differences := _arguments(ours[tool], theirs[tool]):
            yield f"Both called {tool}, so check its arguments: they differed in {differences}."
    if looked := [step.text for step in missed if not step.acts]:
        yield f"Only the better run looked at {' and '.join(looked[:2])}."
    for tool in [tool for tool in ours if tool in bad and not ours[tool].acts and good[tool] > 2 * bad[tool]]:
        yield f"The better run called {tool} {_times(good[tool])}, the worse {_times(bad[tool])}."


def _why(step: Step) -> str:
    return f' What led to it: "{step.occasion}"' if step.occasion else ""


def _arguments(better: Step, worse: Step) -> str:
    differences = []
    for path in {**better.values, **worse.values}:
        (mark, good), (other, bad) = (step.values.get(path, ("none", "none")) for step in (better, worse))
        if mark != other:
            differences.append(
                f"{path} ({good} in the better, {bad} in the worse)" if good and bad and good != bad else path
            )
    return ", ".join(differences[:4])


def _counts(course: Course) -> Counter[str]:
    return Counter(step.tool for step in course.steps for _ in range(step.times))


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
