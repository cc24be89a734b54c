"""Where a better and a worse run of one task parted."""

from collections import Counter
from collections.abc import Iterator

from wellkept.memory.tasks.course import Course, Step


def where_they_parted(better: Course, worse: Course) -> str:
    """Empty if nothing that the runs show tells them apart."""
    findings = list(_findings(better, worse))[:3]
    if better.rule and (not worse.rule or set(worse.tools) - set(better.tools)):
        findings.append(f'The better run told the user: "{better.rule}"')
    if not findings:
        return ""
    heading = f"Runs of this task scored {better.score:g} and {worse.score:g}."
    path = [f"The better run's calls: {' → '.join(better.tools[:10])}."] if len(better.tools) > 1 else []
    # The same tools were called, so the fault lies in what was chosen.
    checklist = (worse.checklist or better.checklist) if set(better.tools) == set(worse.tools) else []
    return "\n".join([heading, *(f"- {finding}" for finding in findings), *path, *checklist])


def _findings(better: Course, worse: Course) -> Iterator[str]:
    good, bad = _counts(better), _counts(worse)
    ours, theirs = ({step.tool: step for step in course.steps} for course in (better, worse))
    if worse.stuck_on and not better.stuck_on:
        yield f"Do not keep asking for the {worse.stuck_on}: the worse run stalled on it."
    if extra := [tool for tool, step in theirs.items() if step.acts and tool not in good]:
        yield f"Think twice before {' or '.join(extra[:3])}: only the worse run called it."
    if missed := sorted((step for tool, step in ours.items() if tool not in bad), key=lambda s: not s.acts):
        yield f"Do not skip {' or '.join(step.text for step in missed[:2])}: only the better run called it."
    for tool in [tool for tool in ours if tool in bad]:
        if (
            ours[tool].acts
            and good[tool] == bad[tool]
            and (differences := _arguments(ours[tool], theirs[tool]))
        ):
            yield f"Both called {tool}, so check its arguments: they differed in {differences}."
        elif good[tool] != bad[tool] and (ours[tool].acts or good[tool] >= 2 * bad[tool] + 1):
            yield f"The better run called {tool} {_times(good[tool])}, the worse {_times(bad[tool])}."


def _arguments(better: Step, worse: Step) -> str:
    differences = []
    for path in {**better.values, **worse.values}:
        (mark, good), (other, bad) = (step.values.get(path, ("none", "none")) for step in (better, worse))
        if mark != other:
            differences.append(
                f"{path} ({good} worked, {bad} did not)" if good and bad and good != bad else path
            )
    return ", ".join(differences[:4])


def _counts(course: Course) -> Counter[str]:
    return Counter(step.tool for step in course.steps for _ in range(step.times))


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
