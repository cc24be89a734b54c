"""Why a note should be checked before it is used, and confirming that it has been."""

from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects.files import changes, marked_again
from wellkept.memory.projects.registry import root_of
from wellkept.models.records import Record


def why_check(space: Workspace, record: Record) -> str:
    """Empty if nothing speaks against it."""
    root = root_of(space, record.project) if record.fact.files and record.project else None
    if root and (changed := changes(root, record.fact.files, space.engine.zone)):
        return changed
    return "it is flagged as requiring verification" if record.details.requires_verification else ""


def confirm_files(space: Workspace, record: Record) -> None:
    """Note that the record holds for its files as they are now."""
    if record.fact.files and record.project and (root := root_of(space, record.project)):
        record.fact.files = marked_again(root, record.fact.files)
