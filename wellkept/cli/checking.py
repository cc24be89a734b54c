"""`wellkept check` and `wellkept share`."""

import sys
from pathlib import Path

from wellkept.cli.common import IN_PROJECT, ProjectOptions, one_line
from wellkept.memory.facade import Memory
from wellkept.models.errors import InvalidInputError
from wellkept.models.folders import expand
from wellkept.models.projects import Stale
from wellkept.models.records import short_id


def check(*, options: ProjectOptions = IN_PROJECT) -> None:
    """List the notes, and the lines of rule files, that name something which is gone. Exits with 1 if any do.

    It needs no model and no earlier import, so it serves in CI and as a pre-commit hook.
    """
    settings = options.settings().model_copy(update={"offline": True})
    folder, notes = expand(options.project or "."), list[Stale]()
    if settings.database_url or (settings.dir / "wellkept.db").exists():
        with Memory(settings=settings, workspace=options.workspace, role="hook") as memory:
            project = memory.in_project(options.project or Path.cwd()).project
            folder, notes = project.folder or folder, project.stale()
    if not folder.is_dir() and not notes:
        raise InvalidInputError(f"--project: {folder} is no folder, and no project that has one.")
    found = Memory.check_files(folder) if folder.is_dir() else None
    stale, warnings = [*(found.stale if found else ()), *notes], found.warnings if found else []
    lines = [f"{one.file}:{one.line}: {one.why}" if one.file else _of_a_note(one) for one in stale]
    options.show(
        {"stale": stale, "warnings": warnings}, lines or ["Nothing that they name is gone."], warnings
    )
    if stale:
        sys.exit(1)


def _of_a_note(note: Stale) -> str:
    return f'note {short_id(note.id or "")} "{one_line(note.title or "", size=60)}": {note.why}'


def share(*memory_ids: str, options: ProjectOptions = IN_PROJECT) -> None:
    """Write project notes to .wellkept/notes, so that whoever has the repository and Wellkept gets them."""
    if not memory_ids:
        raise InvalidInputError("Give the id of a note. `wellkept list --kind project` shows them.")
    with options.open() as memory:
        paths = [memory.project.share(one) for one in memory_ids]
    options.show({"paths": paths}, [*(f"Wrote {path}" for path in paths), "Commit it to share it."])
