"""`wellkept personal`."""

from cyclopts import App

from wellkept.cli.common import DEFAULTS, File, Listed, Options, read_objects, split_commas
from wellkept.cli.facts import conflict_lines, fact_line, recorded_lines, require_sentences

app = App(name="personal", help="Record and recall facts about a person.")


@app.command
def record(
    *facts: str,
    messages: File = None,
    at: str | None = None,
    replaces: Listed = None,
    about: str | None = None,
    pinned: bool | None = None,
    options: Options = DEFAULTS,
) -> None:
    """Store facts, or draw them from a conversation.

    Args:
        messages: A JSON or JSON Lines file of messages, or - for standard input.
        at: When it was said. Default: now.
        replaces: Ids of the facts that this one outdates.
        about: A subject that has one value, such as "home town".
        pinned: Open every conversation with it.
    """
    require_sentences(facts)
    chat = read_objects(messages, "messages") if messages else None
    with options.open() as memory:
        result = memory.personal.record(
            list(facts), messages=chat, at=at, replaces=split_commas(replaces), about=about, pinned=pinned
        )
    lines = recorded_lines(result) + ([f"{result.new_messages} new messages"] if chat else [])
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
    options.show(
        result, [*map(fact_line, result.memories)] or ["Nothing is known about that."], result.warnings
    )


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
    options.show({"conflicts": found}, [*map(conflict_lines, found)] or ["No conflicts."])
