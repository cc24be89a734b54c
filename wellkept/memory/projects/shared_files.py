"""What forgetting does to a shared note's file."""

from wellkept import spool
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects.registry import root_of
from wellkept.models.errors import InvalidInputError
from wellkept.models.records import Record
from wellkept.repository.shared_notes import FOLDER, path_of


def remove_file(space: Workspace, note: Record) -> list[str]:
    """For a shared note that is forgotten, and would else come back. Returns what may remain of it."""
    if not (note.project and (shared := note.fact.shared)) or note.superseded_by or shared.is_absent:
        return []
    if space.engine.spool:
        spool.drop_shared_rules(space.engine.spool)
    try:
        if not (root := root_of(space, note.project)):
            raise InvalidInputError("its checkout is not on this machine")
        path_of(root, shared.file).unlink()
    except FileNotFoundError:
        return [f"{FOLDER}/{shared.file} is not in this checkout. On a branch that has it, it comes back."]
    except (OSError, InvalidInputError):
        return [f"{FOLDER}/{shared.file} could not be deleted, so that shared note will come back."]
    return [f"{FOLDER}/{shared.file} was deleted. If it was committed, git's history still has it."]
