"""`wellkept about`."""

from wellkept.cli.common import IN_PROJECT, Flag, ProjectOptions, one_line
from wellkept.models.entries import MemoryEntry


def about(
    name: str, /, *, same_as: str | None = None, apart: Flag = False, options: ProjectOptions = IN_PROJECT
) -> None:
    """Show what is known of a subject now, its history, and the subjects that are named beside it.

    Args:
        same_as: First merge it with this other name.
        apart: First make exactly this spelling a subject by itself.
    """
    with options.open() as memory:
        if apart:
            memory.subjects.part(name)
        if same_as:
            memory.subjects.merge(same_as, name)
        subject = memory.about(name)
    others = [spelling for spelling in subject.spellings if spelling != name]
    sections = {
        "Also written": [", ".join(others)] if others else [],
        "Now": [*map(_line, subject.memories)],
        "Before": [*map(_line, subject.history)],
        "Linked to": [", ".join(one.name for one in subject.neighbours)] if subject.neighbours else [],
    }
    lines = [
        line
        for title, items in sections.items()
        if items
        for line in (f"{title}:", *(f"  {x}" for x in items))
    ]
    options.show(subject, lines or ["Nothing is known about that."])


def _line(entry: MemoryEntry) -> str:
    text = one_line(entry.query or entry.about or "", entry.response, size=300)
    return f"{entry.id}  {entry.at:%Y-%m-%d}  {text}"
