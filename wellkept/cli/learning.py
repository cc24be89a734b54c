"""`wellkept tasks` and `wellkept tools`."""

from cyclopts import App

from wellkept.cli.common import (
    DEFAULTS,
    IN_PROJECT,
    File,
    Flag,
    Options,
    ProjectOptions,
    one_line,
    read_objects,
    split_commas,
)
from wellkept.models.errors import InvalidInputError
from wellkept.models.tasks import Lesson

tasks = App(name="tasks", help="Learn lessons from runs, and recall them.")
tools = App(name="tools", help="Log tool calls, and read their guidelines.")


@tasks.command
def record(
    *,
    messages: File = None,
    score: float | None = None,
    task: str | None = None,
    when: str | None = None,
    lesson: str | None = None,
    options: ProjectOptions = IN_PROJECT,
) -> None:
    """Learn from a run, or store a lesson of your own.

    Args:
        messages: A JSON or JSON Lines file of the run's messages, or - for standard input.
        score: From 0, failed, to 1, succeeded.
        task: What was to be done. Runs of one task are compared.
        when: When to use your lesson.
        lesson: Your lesson.
    """
    if bool(when) != bool(lesson):
        raise InvalidInputError("Give --when and --lesson together.")
    run = read_objects(messages, "messages") if messages else None
    own = [{"when_to_use": when, "content": lesson}] if lesson else None
    with options.open() as memory:
        learnt = memory.tasks.record(run, score, task=task, lessons=own)
    options.show(learnt, map(_block, learnt.memories), learnt.warnings)


@tasks.command
def recall(
    query: str | None = None,
    /,
    *,
    messages: File = None,
    top_k: int = 5,
    options: ProjectOptions = IN_PROJECT,
) -> None:
    """Print the lessons for a task, as a block for a prompt.

    Args:
        messages: The conversation so far, in place of a query.
    """
    chat = read_objects(messages, "messages") if messages else None
    with options.open() as memory:
        advice = memory.tasks.retrieve(query, messages=chat, top_k=top_k)
    options.show(advice, [advice.prompt_context or "No lesson bears on that."], advice.warnings)


@tasks.command
def prune(
    *, min_uses: int = 5, min_utility: float = 0.5, dry_run: Flag = False, options: Options = DEFAULTS
) -> None:
    """Erase the lessons that are often used and seldom help."""
    with options.open() as memory:
        pruned = memory.tasks.prune(min_uses, min_utility, dry_run=dry_run)
    lines = [f"{x.id}  helped {x.utility} of {x.frequency}  {one_line(x.when_to_use)}" for x in pruned]
    options.show(
        {"memories": pruned}, [*lines, f"{len(pruned)} {'would be erased' if dry_run else 'erased'}"]
    )


@tools.command(name="record")
def record_calls(file: File, /, *, options: ProjectOptions = IN_PROJECT) -> None:
    """Log the calls in a JSON or JSON Lines file, or - for standard input."""
    calls = read_objects(file or "-", "calls")
    with options.open() as memory:
        result = memory.tools.record(calls)
    options.show(result, [f"Recorded {result.recorded}"], result.warnings)


@tools.command
def guidelines(*tool_names: str, options: ProjectOptions = IN_PROJECT) -> None:
    """Print the guidelines of these tools, or of all."""
    with options.open() as memory:
        found = memory.tools.guidelines(split_commas(list(tool_names)))
    options.show({"guidelines": found}, ["\n\n".join(one.text for one in found) or "No tool has a history."])


def _block(lesson: Lesson) -> str:
    return f"{lesson.id}  {lesson.outcome}\n{lesson.when_to_use}\n{lesson.content}\n"
