"""The step before a read. It costs a look at one folder, unless something has changed."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from wellkept import repository
from wellkept.memory.checkout import sharing
from wellkept.memory.core.engine import Engine
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.checks import watch_the_unwatched
from wellkept.models.errors import StoreError
from wellkept.repository.shared_notes import files_in

_BETWEEN_SCANS = 30  # Seconds. Looking for notes that are not watched yet means reading them all.


@dataclass
class _Followed:
    files: object = None
    head: object = None
    last_update: object = None
    scanned_at: float = -math.inf
    warnings: list[str] = field(default_factory=list)


_followed: WeakKeyDictionary[Engine, dict[tuple[str, str], _Followed]] = WeakKeyDictionary()


def follow_checkout(space: Workspace) -> list[str]:
    """Takes in its shared notes, and finds what new notes name in it. Returns warnings."""
    if space.read_only or space.remote or not (space.project and (root := space.project.root)):
        return []
    if not ((root / ".git").exists() and (checkout := repository.checkout_at(root))):
        return []
    project = space.project.name
    known = _followed.setdefault(space.engine, {}).setdefault((space.name, project), _Followed())
    files = (root, repository.versions(*files_in(root)))
    # A merge may bring both an own note's file and its deletion, and so leave the folder as it was.
    head = repository.versions(checkout.own_git_dir / "logs/HEAD")
    if (files, head, space.store.last_update(space.name)) != (known.files, known.head, known.last_update):
        with suppress(StoreError):  # Neither a full disk nor a busy writer must stop a read.
            known.warnings = sharing.write_back(space, project) + sharing.read_in(space, project, root)
            known.warnings += sharing.write_back(space, project)  # A file may have just come back.
            if files != known.files or time.monotonic() > known.scanned_at + _BETWEEN_SCANS:
                known.scanned_at = time.monotonic()
                watch_the_unwatched(space)
            known.files, known.head, known.last_update = files, head, space.store.last_update(space.name)
    return known.warnings
