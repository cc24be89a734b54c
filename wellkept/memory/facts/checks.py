"""Why a note should be checked before it is used, and confirming that it has been."""

from contextlib import suppress
from pathlib import Path

from wellkept.language.code_names import names_in
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects.files import changes, marked_again
from wellkept.memory.projects.registry import last_root_of, root_of
from wellkept.memory.projects.rule_files import folder_of_rules
from wellkept.memory.projects.watching import what_existed, what_exists, what_is_gone
from wellkept.models.enums import MemoryKind
from wellkept.models.records import ACTIVE, Record
from wellkept.repository import checkout_at


def why_check(space: Workspace, record: Record) -> str:
    """Empty if nothing speaks against it."""
    if why := why_stale(space, record):
        return why
    root = root_of(space, record.project) if record.fact.files and record.project else None
    if root and (changed := changes(root, record.fact.files, space.engine.zone)):
        return changed
    return "it is flagged as requiring verification" if record.details.requires_verification else ""


def why_stale(space: Workspace, record: Record) -> str:
    """What it names that is gone."""
    if not (record.project and (record.fact.watched or record.fact.files)):
        return ""
    if (root := root_of(space, record.project)) and root.is_dir():
        return what_is_gone(root, record.fact.watched or {})
    gone = root or last_root_of(space, record.project)
    return f"the project's folder {gone} is gone" if gone else ""


def confirm_files(space: Workspace, record: Record) -> None:
    """Note that the record holds for its files as they are now."""
    if record.fact.files and record.project and (root := root_of(space, record.project)):
        record.fact.files = marked_again(root, record.fact.files)


def watched_now(space: Workspace, record: Record, text: str) -> dict[str, str] | None:
    """Outside a transaction: what a note would watch if it were written now, with that text."""
    return what_exists(root_of(space, record.project) if record.project else None, text)


def watch_the_unwatched(space: Workspace, seconds: float = 1.5) -> None:
    """The notes that were imported, written elsewhere, or stored by an earlier release.

    `seconds` is for each question about the history, which may be long.
    """
    if not (space.project and space.project.root and (checkout := checkout_at(space.project.root))):
        return
    where = space.own(kinds=[MemoryKind.PROJECT], projects=[space.project.name], states=ACTIVE)
    notes = [note for note in space.store.find(where) if note.fact.watched is None]
    if not notes:
        return
    with suppress(OSError):
        found = what_existed(checkout, [(names_in(note.body), _folder_of(note)) for note in notes], seconds)
        watched = {(note.id, note.body): names for note, names in zip(notes, found, strict=True)}
        with space.writing(index=False, wait_briefly=True):
            for note in space.store.find(space.own(ids=[note.id for note in notes]))[::-1]:
                if note.fact.watched is None:
                    note.fact.watched = watched.get((note.id, note.body))
                    space.store.save(note)  # This does not make it newer.


def _folder_of(note: Record) -> str:
    file = Path(note.fact.origin.file if note.fact.origin else "")
    return "" if file.is_absolute() or not file.name else folder_of_rules(file).as_posix()
