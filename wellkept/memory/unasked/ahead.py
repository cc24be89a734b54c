"""Making a briefing ahead of its conversation, with all that it depends on."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

from wellkept import ready
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.unasked.page import Block
from wellkept.models.enums import FACT_KINDS
from wellkept.repository import checkout_at, shared_notes
from wellkept.store import SqliteStore

_GOOD_FOR = 4 * 24 * 3600  # Seconds, which outlast a weekend. Age alone changes a briefing only slowly.
_SETTLED = 0.02  # Seconds. A file's time comes from a coarse clock.


def made_ahead(space: Workspace, make: Callable[[], Block | None]) -> ready.ReadyBriefing | None:
    """None if anything changed meanwhile, or if there are no files by which a hook could tell a change."""
    if not (isinstance(space.store, SqliteStore) and (of_the_store := space.store.files_at_rest())):
        return None
    before, began = ready.versions(of_the_store), time.time()
    if not (page := make()):
        return None
    others = ready.versions([__file__, *_in_the_checkout(space, page)])  # This file changes with a release.
    if any(version and version[0] / 1e9 > began - _SETTLED for version in others.values()):
        return None
    ends = [line.record.expires_at.timestamp() for line in page.lines if line.record.expires_at]
    shown: list[tuple[str, str]] = [(line.record.id, line.form) for line in page.lines]
    return ready.ReadyBriefing(str(page), shown, before | others, min([began + _GOOD_FOR, *ends]))


def _in_the_checkout(space: Workspace, page: Block) -> Iterator[Path]:
    if not (space.project and (root := space.project.root)):
        return
    yield from (root / shared_notes.FOLDER, *shared_notes.files_in(root))
    if checkout := checkout_at(root):
        yield from (
            checkout.git_dir / "config",
            checkout.own_git_dir / "HEAD",
            checkout.own_git_dir / "logs/HEAD",
        )
    else:
        yield root / ".git"
    for note in (line.record.fact for line in page.lines if line.record.kind in FACT_KINDS):
        yield from (root / file for file in (*note.files, *(note.watched or {}).values()))
