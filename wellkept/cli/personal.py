"""`wellkept personal`."""

from cyclopts import App

from wellkept.cli.common import DEFAULTS, File, Listed, Options, one_line, read_objects, split_commas
from wellkept.models.errors import InvalidInputError
from wellkept.models.personal import Conflict, Fact

app = App(name="personal", help="Record and recall facts about a person.")


@app.command
def record(
    *facts: str,
    messages: File = None,
    at: str | None = None,
    replaces: Listed = None,
    options: Options = DEFAULTS,
) -> None:
    """Store facts, or draw them from a conversation.

    Args:
        messages: A JSON or JSON Lines file of messages, or - for standard input.
        at: When it was said. Default: now.
        replaces: Ids of the facts that this one outdates.
    """
    if len(facts) > 1 and all(fact.isascii() and " " not in fact for fact in facts):
        raise InvalidInputError("Put each fact in quotation marks.")
    chat = read_objects(messages, "messages") if messages else None
    with options.open() as memory:
        result = memory.personal.record(list(facts), messages=chat, at=at, replaces=split_commas(replaces))
    lines = [f"Stored {_line(fact)}" for fact in result.memories]
    lines += [f"Superseded {_line(fact)}" for fact in result.superseded]
    lines += [*map(_conflict, result.conflicts), *([f"{result.new_messages} new messages"] if chat else [])]
    options.show(result, lines, result.warnings)


@app.command
def recall(
    query: str,
    /,
    *,
    top_k: int = 5,
    now: str | None = None,
    as_of: str | None = None,
    timezone: str | None = None,
    options: Options = DEFAULTS,
) -> None:
    """Recall the facts and messages that bear on a question.

    Args:
        now: What "last week" counts from.
        as_of: Recall what was true at this time.
    """
    with options.open() as memory:
        result = memory.personal.retrieve(query, top_k=top_k, now=now, as_of=as_of, timezone=timezone)
    options.show(result, [*map(_line, result.memories)] or ["Nothing is known about that."], result.warnings)


@app.command
def profile(*, options: Options = DEFAULTS) -> None:
    """Print the current facts."""
    with options.open() as memory:
        text = memory.personal.profile()
    options.show({"profile": text}, [text or "Nothing is known yet."])


@app.command
def conflicts(*, options: Options = DEFAULTS) -> None:
    """List the facts that may not both hold. `wellkept update` settles them."""
    with options.open() as memory:
        found = memory.personal.conflicts()
    options.show({"conflicts": found}, [*map(_conflict, found)] or ["No conflicts."])


def _line(fact: Fact) -> str:
    note = f"  (maybe outdated by {fact.maybe_outdated_by})" if fact.maybe_outdated_by else ""
    speaker = f"{fact.speaker}: " if fact.speaker else ""
    return f"{fact.id}  {fact.at:%Y-%m-%d}  {speaker}{one_line(fact.content, size=400)}{note}"


def _conflict(conflict: Conflict) -> str:
    return f"Possible conflict:\n  {_line(conflict.older)}\n  {_line(conflict.newer)}"
