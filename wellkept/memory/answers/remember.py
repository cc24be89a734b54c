"""Storing an answer."""

from wellkept.memory.core import history
from wellkept.memory.core.identity import identify
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects.registry import register
from wellkept.models.enums import MemoryScope, MemoryType
from wellkept.models.records import ACTIVE, Record


def remember(space: Workspace, new: Record, replaces: str | None) -> Record:
    """Store the answer once, and supersede what it replaces. Returns the record that now holds it."""
    space = space.preparing([identify(new)])
    with space.writing():
        new.project = register(space, only_if_named=new.scope is not MemoryScope.PROJECT)
        repeats = [old for old in space.twins(new) if (old.body, old.scope) == (new.body, new.scope)]
        if current := next((old for old in repeats if old.current_state in ACTIVE), None):
            new = _confirm(space, current, new)
        else:  # A version that comes back is still wrong where it was reported so.
            new.answer.never_for = sorted({key for old in repeats for key in old.answer.never_for})
            space.save(new, index=True)
        if replaces:
            history.replace(space, replaces, new)
        history.retire_rivals(space, new)
    return new


def _confirm(space: Workspace, stored: Record, repeat: Record) -> Record:
    """Saying it again makes it fresh. What the repeat leaves out stays as it was."""
    indexed = (stored.tags, stored.details.content)
    stored.at, stored.confidence = repeat.at, repeat.confidence
    stored.tags = list(dict.fromkeys(stored.tags + repeat.tags))
    stored.expires_at = repeat.expires_at or stored.expires_at
    stored.metadata |= repeat.metadata
    stored.details.content = repeat.details.content or stored.details.content
    stored.details.requires_verification |= repeat.details.requires_verification
    if repeat.type is not MemoryType.CONVERSATION:
        stored.type = repeat.type
    return space.save(stored, index=indexed != (stored.tags, stored.details.content))
