"""`wellkept recall`, `wellkept project` and `wellkept projects`."""

from cyclopts import App

from wellkept.cli.common import DEFAULTS, IN_PROJECT, Flag, Listed, Options, ProjectOptions, split_commas
from wellkept.cli.facts import conflict_lines, fact_line, recorded_lines, require_sentences
from wellkept.models.errors import InvalidInputError
from wellkept.models.projects import merge_advice

notes = App(name="project", help="Record and recall notes about a repository.")
projects = App(name="projects", help="List, rename, merge and forget projects.")


def recall(
    query: str = "",
    /,
    *,
    kinds: Listed = None,
    since: str | None = None,
    until: str | None = None,
    top_k: int | None = None,
    tokens: int | None = None,
    now: str | None = None,
    options: ProjectOptions = IN_PROJECT,
) -> None:
    """Recall what matters for a task or a question, of every kind. With no query, print a briefing.

    Args:
        since: A date, or words such as "3 days ago".
        tokens: The budget, at 3.5 bytes a token. Default: 800, or 2,400 for a briefing.
        now: What "last week" counts from.
    """
    with options.open() as memory:
        found = memory.recall(
            query.strip() or None,
            kinds=split_commas(kinds),
            since=since,
            until=until,
            top_k=top_k,
            tokens=tokens,
            now=now,
        )
    nothing = "Nothing is known about that." if query.strip() else "Nothing is known yet."
    options.show(found, [found.prompt_context or nothing], found.warnings)


@notes.command
def record(
    *content: str,
    title: str | None = None,
    about: str | None = None,
    files: Listed = None,
    pinned: bool | None = None,
    replaces: Listed = None,
    avoid: Listed = None,
    at: str | None = None,
    options: ProjectOptions = IN_PROJECT,
) -> None:
    """Store conventions, decisions, gotchas, commands or owners. Recording a note again confirms it.

    Args:
        title: For one note, about eight words. The contents of a briefing list it.
        about: A subject that has one value, such as "release owner".
        files: Paths from the project's root. When one changes, recall asks for the note to be checked.
        pinned: Open every conversation in the project with it.
        replaces: Ids of the notes that this one outdates.
        avoid: The beginning of a command that it forbids, such as "git add -A".
    """
    require_sentences(content)
    # The second value of an option would be taken for another note.
    if avoid and content[1:]:
        raise InvalidInputError("--avoid is for one note. Give it again before each further command.")
    if files and (path := next((one for one in content[1:] if len(one.split()) == 1), None)):
        raise InvalidInputError(f"{path!r} is no note. Give --files again before each further path.")
    with options.open() as memory:
        result = memory.project.record(
            list(content),
            title=title,
            about=about,
            files=split_commas(files),
            pinned=pinned,
            replaces=split_commas(replaces),
            avoid=avoid,
            at=at,
        )
    options.show(result, recorded_lines(result), result.warnings)


@notes.command(name="recall")
def recall_notes(
    query: str, /, *, top_k: int = 5, as_of: str | None = None, options: ProjectOptions = IN_PROJECT
) -> None:
    """Recall only notes, with their ids.

    Args:
        as_of: Recall what held at this time.
    """
    with options.open() as memory:
        result = memory.project.retrieve(query, top_k=top_k, as_of=as_of)
    options.show(
        result, [*map(fact_line, result.memories)] or ["Nothing is known about that."], result.warnings
    )


@notes.command
def conflicts(*, options: ProjectOptions = IN_PROJECT) -> None:
    """List the notes that may not both hold. `wellkept update` settles them."""
    with options.open() as memory:
        found = memory.project.conflicts()
    options.show({"conflicts": found}, [*map(conflict_lines, found)] or ["No conflicts."])


@projects.command(name="list")
@projects.default
def list_projects(*, options: Options = DEFAULTS) -> None:
    """List the projects, the last changed first. A * marks the one that you are in."""
    with options.open() as memory:
        found, here = memory.projects.all(), memory.project.name
    lines = []
    for project in found:
        counts = ", ".join(f"{count} {kind}" for kind, count in project.counts.items()) or "empty"
        counts += "; excluded from capture" if project.excluded else ""
        mark = "*" if project.name == here else " "
        lines.append("  ".join([f"{mark} {project.name}", f"({counts})", *project.locations]))
    pairs = {frozenset([one.name, other]): (one.name, other) for one in found for other in one.maybe_same_as}
    doubts = [merge_advice(*pair) for pair in pairs.values()]
    options.show({"projects": found}, lines or ["No projects yet."], doubts)


@projects.command
def rename(project: str, name: str, /, *, options: Options = DEFAULTS) -> None:
    """Give a project another name. The old one keeps working."""
    with options.open() as memory:
        memory.projects.rename(project, name)
    options.show({"name": name}, [f"Renamed {project} to {name}"])


@projects.command
def merge(project: str, into: str, /, *, options: Options = DEFAULTS) -> None:
    """Make two projects one, where Wellkept could not tell that they are."""
    with options.open() as memory:
        memory.projects.merge(project, into)
    options.show({"name": into}, [f"Merged {project} into {into}"])


@projects.command
def exclude(project: str, /, *, undo: Flag = False, options: Options = DEFAULTS) -> None:
    """Keep nothing from the transcripts and hooks of a project, or of any folder in it. What is stored stays.

    Args:
        undo: Capture it again. What was said in the meantime stays out.
    """
    with options.open() as memory:
        name = memory.projects.exclude(project, not undo)
    options.show(
        {"name": name, "excluded": not undo}, [f"{name} is {'captured again' if undo else 'excluded'}"]
    )


@projects.command
def forget(project: str, /, *, yes: Flag = False, options: Options = DEFAULTS) -> None:
    """Erase a project and everything that belongs to it, for good.

    Args:
        yes: Go ahead. Without it, the command only says what would go.
    """
    with options.open() as memory:
        if not yes:
            found = memory.projects.get(project)
            raise InvalidInputError(
                f"That would erase {found.name}, with {sum(found.counts.values())} memories and their "
                "history. Add --yes to go ahead."
            )
        forgotten = memory.projects.forget(project)
    options.show(forgotten, [f"Erased {len(forgotten.erased)} memories"], forgotten.warnings)
