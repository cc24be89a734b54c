"""`wellkept messages`: the short-term log."""

from typing import Any

from cyclopts import App

from wellkept.cli.common import DEFAULTS, File, Listed, Options, read_objects, split_commas
from wellkept.models.errors import InvalidInputError
from wellkept.models.messages import EVERYONE, Message

app = App(name="messages", help="Add to and read the short-term log.")


@app.command
def add(
    content: str | None = None,
    /,
    *,
    file: File = None,
    thread: str = "default",
    role: str = "user",
    sent_from: str | None = None,
    send_to: Listed = None,
    cause_by: str | None = None,
    options: Options = DEFAULTS,
) -> None:
    """Append one message, or a file of them.

    Args:
        file: A JSON or JSON Lines file of messages, or - for standard input.
    """
    if (content is None) == (file is None):
        raise InvalidInputError("Give either a message or --file.")
    one: dict[str, Any] = {"content": content, "role": role, "sent_from": sent_from, "cause_by": cause_by}
    batch = read_objects(file, "messages") if file else [one | {"send_to": split_commas(send_to)}]
    with options.open() as memory:
        log = memory.short_term(thread)
        added = log.add_batch(batch)
    options.show({"messages": added}, [f"Added {len(added)}"], log.warnings)


@app.command
def get(
    *,
    thread: str = "default",
    last: int = 20,
    role: str | None = None,
    cause_by: str | None = None,
    contains: str | None = None,
    sent_from: str | None = None,
    send_to: str | None = None,
    options: Options = DEFAULTS,
) -> None:
    """Print the end of a thread, oldest first.

    Args:
        last: How many; 0 for all.
    """
    with options.open() as memory:
        found = memory.short_term(thread).get(
            last, role=role, cause_by=cause_by, contains=contains, sent_from=sent_from, send_to=send_to
        )
    options.show({"messages": found}, map(_line, found))


@app.command
def clear(thread: str, /, *, options: Options = DEFAULTS) -> None:
    """Erase a thread for good."""
    with options.open() as memory:
        log = memory.short_term(thread)
        count = log.count()
        log.clear()
    options.show({"erased": count}, [f"Erased {count}"], log.warnings)


def _line(message: Message) -> str:
    recipients = ", ".join(sorted(message.send_to - {EVERYONE}))
    return f"{message.sent_from or message.role}{recipients and f' to {recipients}'}: {message.text}"
