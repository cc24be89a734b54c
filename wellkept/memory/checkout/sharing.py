"""Shared notes. A change to one goes to its file, and a change to a file comes to its note.

They are never set against the user's own notes, so the repository can neither retire nor alter one of those.
"""

from pathlib import Path

from wellkept.files import replacing
from wellkept.language.credentials import Masker
from wellkept.language.own_text import NOT_READ
from wellkept.memory.checkout import note_files
from wellkept.memory.checkout.note_files import NoteFile
from wellkept.memory.core import editing, history
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.records import new_fact
from wellkept.memory.projects.avoided import set_avoid
from wellkept.memory.projects.registry import register, root_of
from wellkept.models.details import Shared
from wellkept.models.enums import MemoryKind, MemoryState
from wellkept.models.errors import InvalidInputError
from wellkept.models.links import MARK, Relation
from wellkept.models.records import ACTIVE, Record, fingerprint
from wellkept.repository.shared_notes import FOLDER, path_of, was_committed


def share(space: Workspace, memory_id: str) -> Path:
    with space.writing(index=False):
        note = space.get_own(memory_id)
        if note.kind is not MemoryKind.PROJECT or note.current_state not in ACTIVE:
            raise InvalidInputError(
                f"{memory_id} is no active project note, and nothing else is ever shared."
            )
        if not (note.project and (root := root_of(space, note.project)) and (root / ".git").exists()):
            raise InvalidInputError(f"{memory_id} belongs to no repository on this machine.")
        note.fact.shared = note.fact.shared or Shared(file=note_files.name_for(note), is_own=True)
        note.link(Relation.SHARED, MARK)
        return _write(space, root, note)


def write_back(space: Workspace, project: str | None) -> list[str]:
    """Gives the project's files the changes that were made in the store. Returns a warning for each."""
    if not (
        project and any(map(_has_changed, _shared(space, project))) and (root := root_of(space, project))
    ):
        return []
    warnings = []
    with space.writing(index=False):
        for note in _shared(space, project):
            if note.superseded_by:
                _hand_on(space, note)
        for note in filter(_has_changed, _shared(space, project)):
            try:
                warnings.append(_settle(space, project, root, note))
            except (InvalidInputError, OSError) as error:
                warnings.append(f"The file of the shared note {note.id} was not changed: {error}")
    return warnings


def not_here(note: Record | None) -> list[str]:
    """The warning for a change that must wait for a checkout that has the note's file."""
    if not (note and (shared := note.fact.shared) and shared.is_elsewhere):
        return []
    return [f"It is shared on another branch. {FOLDER}/{shared.file} will follow when you are next on that."]


def _settle(space: Workspace, project: str, root: Path, note: Record) -> str:
    """If the file has changed too, it wins. The note's text stays as history, and the file's would not."""
    shared = note.fact.shared or Shared(file="")
    if path_of(root, shared.file).exists():
        file = note_files.read(root, shared.file, masking=space.engine.settings.mask_credentials)
        if file.digest != shared.digest:
            _take(space, project, shared.file, note, file)
            return f"{FOLDER}/{shared.file} has changed too, so the note follows it, and not your change."
    done = "now has the new version" if _write(space, root, note).exists() else "was deleted"
    return f"It is shared, so {FOLDER}/{shared.file} {done}. Look before you commit."


def read_in(space: Workspace, project: str, root: Path) -> list[str]:
    """Gives the store what the files say now. Returns a warning for each that is broken, whose note stays."""
    files, broken = note_files.read_all(root, masking=space.engine.settings.mask_credentials)

    def differences() -> list[tuple[str, Record | None, NoteFile | None]]:
        notes = {note.fact.shared.file: note for note in _shared(space, project) if note.fact.shared}
        pairs = (
            (name, notes.get(name), files.get(name)) for name in sorted({*notes, *files} - broken.keys())
        )
        return [(name, note, file) for name, note, file in pairs if _differs(note, file, root)]

    if differences():
        with space.writing():
            project = register(space) or project
            for name, note, file in differences():
                if note and not file and _stays_the_users_own(note, root):
                    _set_elsewhere(space, note, True)
                    continue
                if note and note.fact.shared and note.fact.shared.is_elsewhere:
                    _set_elsewhere(space, note, False)
                if not (note and _has_changed(note)):  # What was changed meanwhile is written back.
                    _take(space, project, name, note, file)
    return [f"{NOT_READ} {why}" for why in broken.values()]


def _shared(space: Workspace, project: str) -> list[Record]:
    return space.store.find(space.own(linked_to=(Relation.SHARED, [MARK]), projects=[project]))


def _has_changed(note: Record) -> bool:
    """Since it was last in step with its file."""
    if not (shared := note.fact.shared) or note.superseded_by:
        return True
    if shared.is_elsewhere:
        return False
    if note.state is not MemoryState.ACTIVE:
        return not shared.is_absent
    return shared.is_absent or shared.digest != NoteFile.of(note).digest


def _differs(note: Record | None, file: NoteFile | None, root: Path) -> bool:
    if not (note and (shared := note.fact.shared)):
        return bool(file)
    if shared.is_elsewhere:
        return bool(file) or was_committed(root, shared.file)
    return not _has_changed(note) and (None if shared.is_absent else shared.digest) != (file and file.digest)


def _stays_the_users_own(note: Record, root: Path) -> bool:
    """Only a deletion takes it away, and not a branch that never had its file, or `git clean`."""
    shared = note.fact.shared
    return bool(shared and shared.is_own and not was_committed(root, shared.file))


def _set_elsewhere(space: Workspace, note: Record, is_elsewhere: bool) -> None:
    if note.fact.shared:
        note.fact.shared.is_elsewhere = is_elsewhere
    space.save(note)


def _hand_on(space: Workspace, old: Record) -> None:
    """The note that has replaced it takes over its file."""
    for new in history.successors(space, old)[-1:]:
        if old.fact.shared and not new.fact.shared:
            new.fact.shared = old.fact.shared
            new.link(Relation.SHARED, MARK)
            space.store.save(new)
        elif old.fact.shared and new.fact.shared and new.fact.shared.file != old.fact.shared.file:
            root = root_of(space, old.project or "")
            path_of(root, old.fact.shared.file).unlink(missing_ok=True) if root else None
    old.fact.shared = None
    old.unlink(Relation.SHARED)
    space.store.save(old)


def _write(space: Workspace, root: Path, note: Record) -> Path:
    """The file of one that was archived is deleted."""
    shared, file = note.fact.shared or Shared(file=""), NoteFile.of(note)
    path, is_absent = path_of(root, shared.file), note.state is not MemoryState.ACTIVE
    if is_absent:
        path.unlink(missing_ok=True)
    elif Masker(True).text(text := file.written()) != text:  # The store may have been told not to mask.
        raise InvalidInputError(
            f"{note.id} holds what looks like a secret, so it is not written to {FOLDER}."
        )
    else:
        if path.exists():  # A conflict that a person is settling must not be written over.
            file = file._replace(replaces=note_files.read(root, shared.file).replaces)
        with replacing(path, mode=0o644) as target:
            target.write(file.written())
    note.fact.shared = Shared(file=shared.file, digest=file.digest, is_absent=is_absent, is_own=shared.is_own)
    space.save(note)
    return path


def _take(space: Workspace, project: str, name: str, note: Record | None, file: NoteFile | None) -> None:
    if file and not note:
        key = fingerprint("shared", project, name, file.digest)
        note = new_fact(space, file.text, space.present(), MemoryKind.PROJECT, project=project)
        note.id = note.id if space.get(key) else key  # The same on each machine, for an export.
    if not note:
        return
    is_the_same = bool(file and note.fact.shared and note.fact.shared.digest == file.digest)
    is_own = bool(note.fact.shared and note.fact.shared.is_own)
    if file and not is_the_same:
        shared, note.fact.shared = note.fact.shared, None  # The earlier text is only history.
        note.unlink(Relation.SHARED)
        editing.edit_text(space, note, None, file.text) if shared else None
        note.title, note.pinned = file.title, file.pinned
        set_avoid(note, file.avoid)
    note.state = MemoryState.ACTIVE if file else MemoryState.ARCHIVED
    note.fact.shared = Shared(file=name, digest=NoteFile.of(note).digest, is_absent=not file, is_own=is_own)
    note.link(Relation.SHARED, MARK)
    space.save(note, index=bool(file) and not is_the_same)
