"""`wellkept activity`."""

from collections.abc import Iterator

from wellkept.cli.common import IN_PROJECT, ProjectOptions, one_line
from wellkept.models.activity import Activity, ConversationActivity
from wellkept.models.records import short_id

_FORMS = {"whole": "given", "pointer": "pointed to", "suggestion": "asked about"}


def activity(*, since: str = "7 days ago", options: ProjectOptions = IN_PROJECT) -> None:
    """Show what agents were told unasked, in which conversations, at what cost, and which notes they opened.

    Args:
        since: A date, or words such as "last month".
    """
    with options.open() as memory:
        found = memory.activity(since)
    options.show(found, _lines(found))


def _lines(found: Activity) -> Iterator[str]:
    count = len(found.conversations)
    yield f"Since {found.since:%Y-%m-%d}, {found.tokens:,} tokens were added to {count} conversations."
    for conversation in found.conversations:
        yield from _conversation(conversation, found)
    yield "\nOpened:" if found.opened else "\nNo note was opened."
    yield from (f"  {one.times:3}×  {short_id(one.id)}  {one_line(one.title)}" for one in found.opened)


def _conversation(held: ConversationActivity, found: Activity) -> Iterator[str]:
    name = held.title or held.session_id or "A briefing that was asked for"
    where = ", ".join(filter(None, [held.project, held.client, f"{held.tokens:,} tokens"]))
    yield f"\n{held.at.astimezone(found.since.tzinfo):%a %d %b %H:%M}  {one_line(name, size=70)}  ({where})"
    if titles := {one.id for one in held.told if one.form == "title"}:
        yield f"  briefing: the titles of {len(titles)} notes"
    for one in held.told:
        if one.form != "title":
            yield f"  {one.occasion}: {_FORMS[one.form]} {short_id(one.id)}  {one_line(one.title, size=70)}"
    if held.tokens and not held.told:
        yield "  briefing: when to record a note"
