"""`wellkept learn`."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Annotated, Literal, get_args

from cyclopts import Parameter
from filelock import FileLock, Timeout

from wellkept.cli.common import IN_PROJECT, Flag, ProjectOptions, agrees, one_line, show
from wellkept.integrations.clients import headless
from wellkept.integrations.clients.headless import Headless
from wellkept.memory.facade import Memory
from wellkept.models import clock
from wellkept.models.errors import InvalidInputError, ModelError, NotFoundError
from wellkept.models.notetaking import Assignment, Unlearnt
from wellkept.models.personal import Fact, Recorded

Writer = Literal[Headless, "llm"]
_MOST_FAILURES = 3  # In a row. Then the fault is the writer's, and going on would only spend more.
_RECENT, _IDLE = "2 days ago", timedelta(minutes=30)


@dataclass
class _Run:
    cap: int
    quiet: bool
    tokens: int = 0
    learnt: int = 0
    notes: list[Fact] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def learn(
    *,
    writer: Annotated[Writer | None, Parameter(name="--with")] = None,
    cap: int = 200_000,
    since: str | None = None,
    yes: Flag = False,
    dry_run: Flag = False,
    after: Annotated[str | None, Parameter(show=False)] = None,
    options: ProjectOptions = IN_PROJECT,
) -> None:
    """Have your own client, run headless, write notes from the conversations that it has not read yet.

    It spends your quota, so it asks first. It can be stopped at any time, and goes on from there.

    Args:
        writer: Give every conversation to this one. Default: each goes to the client that it was held in.
        cap: The most tokens to read. The latest conversations that fit are taken.
        since: Only conversations since a date, or words such as "last week".
        yes: Go ahead without asking.
        dry_run: Only say what would be read.
        after: The id of the client's conversation that has just ended. A hook gives it.
    """
    if cap < 1:
        raise InvalidInputError("--cap: must be a number of tokens above 0.")
    with options.open() as memory:
        if after is not None:
            _in_the_background(memory, after)
            return
        waiting = memory.learning.waiting(since)
        chosen = _within(cap, plan := _plan(memory, waiting, writer))
        summary = _summary(waiting, plan, chosen, cap)
        result: dict[str, object] = {"conversations": [one for one, _ in chosen], "dry_run": True}
        if dry_run or not chosen:
            options.show(result, summary)
            return
        if not options.json:
            show(False, None, summary)
        if not yes and (options.json or not sys.stdin.isatty()):
            options.show(result, ["Nothing was read. Add --yes to go ahead."])
            return
        if not yes and not agrees("This spends your quota. Go ahead?", default=False):
            return
        run = _Run(cap, options.json)
        try:
            with _lock(memory, 0):
                _work(memory, chosen, run)
        except Timeout:
            raise InvalidInputError("Another `wellkept learn` is running on this store.") from None
        except KeyboardInterrupt:
            run.failures.append("Stopped.")
        left = len(memory.learning.waiting(since))
    closing = f"Wrote {len(run.notes)} notes from {run.learnt} conversations, and read {run.tokens:,} tokens."
    closing += f" {left} conversations are left for another run." * bool(left)
    outcome = {"learnt": run.learnt, "notes": run.notes, "tokens": run.tokens, "left": left}
    options.show(outcome | {"failures": run.failures}, [closing], [*run.warnings, *run.failures])
    if run.failures:
        sys.exit(1)


def _in_the_background(memory: Memory, session_id: str) -> None:
    """Also takes the recent ones that never said that they had ended, once they have been idle a while."""
    with suppress(Timeout), _lock(memory, 900):
        memory.read_spool(60)
        ended = [
            one
            for one in memory.learning.waiting(_RECENT)
            if one.session_id == session_id or clock.now() - one.at > _IDLE
        ]
        cap = memory.settings.learn_daily - memory.learning.spent_since(clock.now() - timedelta(days=1))
        run = _Run(cap, quiet=True)
        _work(memory, _within(cap, _plan(memory, ended, None)), run, counted=True)
        show(False, None, [f"Wrote {len(run.notes)} notes."], [*run.warnings, *run.failures])


def _lock(memory: Memory, seconds: float) -> FileLock:
    memory.settings.dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(memory.settings.dir / "learn.lock", timeout=seconds)


def _plan(memory: Memory, waiting: list[Unlearnt], writer: Writer | None) -> list[tuple[Unlearnt, Writer]]:
    """A conversation goes to no other vendor than the one that it was held with, unless the user says so."""
    if writer == "llm" and not memory.llm:
        raise InvalidInputError("--with llm: set WELLKEPT_LLM_BASE_URL and WELLKEPT_LLM_MODEL first.")
    if writer and writer != "llm" and not headless.is_installed(writer):
        raise InvalidInputError(f"--with {writer}: its command is not on the PATH.")
    if writer:
        return [(one, writer) for one in waiting]
    clients: list[Headless] = [one for one in get_args(Headless) if headless.is_installed(one)]
    return [(one, client) for one in waiting for client in clients if client == one.client]


def _within(cap: int, plan: list[tuple[Unlearnt, Writer]]) -> list[tuple[Unlearnt, Writer]]:
    """The latest that fit, in their order, so that an amendment is read after what it amends."""
    chosen: list[tuple[Unlearnt, Writer]] = []
    for one, writer in reversed(plan):
        if (cap := cap - one.tokens) < 0 and chosen:  # One that is larger than the cap is read in part.
            break
        chosen.append((one, writer))
    return chosen[::-1]


def _summary(
    waiting: list[Unlearnt],
    plan: list[tuple[Unlearnt, Writer]],
    chosen: list[tuple[Unlearnt, Writer]],
    cap: int,
) -> Iterator[str]:
    if not waiting:
        yield "There is no conversation to learn from. `wellkept import --from CLIENT` brings in past ones."
    for writer, count in Counter(writer for _, writer in chosen).items():
        tokens = min(cap, sum(one.tokens for one, its in chosen if its == writer))
        name = "The configured LLM" if writer == "llm" else writer
        yield f"{name} would read {count} conversations, which is about {tokens:,} tokens."
    if over := len(plan) - len(chosen):
        yield f"{over} earlier ones are over the cap of {cap:,} tokens. --cap raises it."
    planned = {one.id for one, _ in plan}
    for client, count in Counter(one.client for one in waiting if one.id not in planned).items():
        held = f"were held in {client}, which cannot be run here" if client else "do not say their client"
        yield f"{count} conversations {held}. --with gives them to one of {', '.join(get_args(Writer))}."


def _work(memory: Memory, chosen: list[tuple[Unlearnt, Writer]], run: _Run, *, counted: bool = False) -> None:
    failed = 0
    for number, (conversation, writer) in enumerate(chosen, 1):
        if not run.quiet:
            show(False, None, [f"[{number}/{len(chosen)}] {one_line(conversation.title, size=70)}"])
        try:
            while assignment := memory.learning.assignment(conversation.id):
                if run.tokens + assignment.tokens > run.cap:
                    run.warnings.append(f"Stopped at the cap of {max(0, run.cap):,} tokens.")
                    return
                run.tokens += assignment.tokens
                if counted:  # Before the run, since one that fails has been paid for too.
                    memory.learning.note_spent(assignment.tokens)
                _report(_write(memory, assignment, writer), run)
            run.learnt, failed = run.learnt + 1, 0
        except NotFoundError:
            continue  # It has been forgotten meanwhile.
        except ModelError as error:
            run.failures.append(
                f"{writer} failed on conversation {conversation.id}: {str(error).rstrip('.')}."
            )
            if (failed := failed + 1) == _MOST_FAILURES:
                return


def _write(memory: Memory, assignment: Assignment, writer: Writer) -> Recorded:
    if writer == "llm":
        return memory.learning.with_the_llm(assignment)
    return memory.learning.accept(assignment, headless.ask(writer, assignment.prompt))


def _report(result: Recorded, run: _Run) -> None:
    run.notes += result.memories
    run.warnings += result.warnings
    lines = [f"  {'pinned' if note.pinned else 'note'}: {note.title}" for note in result.memories]
    lines += [f"  replaces: {one_line(note.title or note.content, size=70)}" for note in result.superseded]
    if not run.quiet:
        show(False, None, lines)
