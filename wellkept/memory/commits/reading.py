"""Reading what is new in a repository's log, in parts of bounded size."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from wellkept.memory.commits.records import as_record, is_worth_keeping, key_of
from wellkept.memory.core.passages import passages
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects import registry
from wellkept.memory.projects.exclusion import Exclusions, exclusions_of
from wellkept.models import cancelling, clock
from wellkept.models.entries import Imported
from wellkept.models.enums import MemoryKind, MemoryState
from wellkept.models.errors import InvalidInputError
from wellkept.models.records import ACTIVE, LogEntry, LogFilter, Record, fingerprint
from wellkept.repository import Checkout, checkout_at, log

_AT_ONCE, _MOST_TIPS = 500, 20
_UNLESS_IMPORTED = ("--since=7.days", "--max-count=200")  # What hooks read of a log that nobody imported.


def import_commits(space: Workspace, *, dry_run: bool, progress: Callable[[int, int], None]) -> Imported:
    """Those of the branch that is checked out."""
    if not (space.project and space.project.root and (checkout := checkout_at(space.project.root))):
        raise InvalidInputError("project: no git repository was found here. Give a repository's folder.")
    reading = _Reading(space, checkout, dry_run=dry_run)
    if excluded := reading.exclusions.by:
        reading.result.warnings.append(f"Left out, as excluded: {excluded}.")
        return reading.result
    try:
        if head := log.head(checkout):
            total = log.count(checkout, [head])
            for done in reading.read([head]):
                progress(done, total)
            reading.finish(head)
    except OSError as error:
        raise InvalidInputError(f"The log of {checkout.root} cannot be read: {error}") from None
    if log.shallow_ends(checkout):
        reading.result.warnings.append("This clone is shallow. After `git fetch --unshallow`, import again.")
    return reading.result


def follow_commits(space: Workspace, deadline: float = math.inf) -> bool:
    """For hooks: those since the last reading. False if it stopped for the `deadline`."""
    if not (space.project and space.project.root and (checkout := checkout_at(space.project.root))):
        return True
    reading = _Reading(space, checkout, dry_run=False)
    if reading.exclusions.by or not (head := log.head(checkout)) or head in reading.tips:
        return True
    for _ in reading.read([head, "--not", *reading.tips] if reading.tips else [*_UNLESS_IMPORTED, head]):
        if time.monotonic() > deadline and reading.result.added:
            return False
    reading.finish(head)
    return True


class _Reading:
    def __init__(self, space: Workspace, checkout: Checkout, *, dry_run: bool) -> None:
        self._space, self._checkout, self._dry_run = space, checkout, dry_run
        self._project = space.project.name if space.project else ""
        self._masker = space.masker()
        self._bookmark = LogFilter(space.name, "seen", "commits", [fingerprint(ascii(checkout.git_dir))])
        # The commits up to which this clone has been read, the latest last.
        self.tips = [tip for entry in space.store.read_log(self._bookmark) for tip in entry.text.split()]
        self.exclusions: Exclusions = exclusions_of(space, str(checkout.root))
        self.result = Imported(
            format="git",
            workspaces=[space.name],
            added={},
            already_there=0,
            projects=[self._project],
            log_entries=0,
            dry_run=dry_run,
            warnings=[],
        )

    def read(self, revisions: Sequence[str]) -> Iterator[int]:
        """Yields how many have been gone through."""
        commits, done = log.commits(self._checkout, revisions, with_files=not self._dry_run), 0
        while part := list(islice(commits, _AT_ONCE)):
            cancelling.check()
            self._take({key_of(commit): commit for commit in part if is_worth_keeping(commit)})
            yield (done := done + len(part))

    def finish(self, head: str) -> None:
        space = self._space
        self.result.warnings += self._masker.warnings
        if self._dry_run:
            return
        dropped = self._dropped(head) if self.tips else []
        tips = " ".join([*(tip for tip in self.tips if tip != head), head][-_MOST_TIPS:])
        with space.writing():
            for record in dropped:
                record.state, record.commit.dropped = MemoryState.ARCHIVED, True
                space.store.save(record)
            space.store.trim_log(self._bookmark)
            key = (self._bookmark.ids or [""])[0]
            space.store.append(
                [LogEntry(workspace=space.name, log="seen", topic="commits", id=key, text=tips)]
            )
        self.result.archived = len(dropped)
        space.engine.worker.wake()

    def _take(self, commits: dict[str, log.Commit]) -> None:
        space, now = self._space, clock.now()
        forgotten = {
            one.id for one in space.store.read_log(LogFilter(space.name, "forgotten", "", [*commits]))
        }
        known = {one.fingerprint: one for one in self._stored([*commits])}
        self.result.already_there += len(known)
        drafts = (
            as_record(space, commit, self._project, self._masker, now)
            for key, commit in commits.items()
            if key not in known and key not in forgotten
        )
        new = [record for record in drafts if record and not self.exclusions.cover(record.at)]
        moved = [
            one for key, one in known.items() if one.commit.hash != commits[key].hash or one.commit.dropped
        ]
        if new:
            self.result.added[MemoryKind.COMMIT] = self.result.added.get(MemoryKind.COMMIT, 0) + len(new)
        if self._dry_run or not (new or moved):
            return
        cut_up = [(record, passages(record)) for record in new]
        with space.writing(index=False):
            project = registry.register(space)
            for record, its_passages in cut_up:
                record.project = project
                space.store.save(record, its_passages)
            for record in self._stored([one.fingerprint for one in moved]):
                record.state = MemoryState.ACTIVE if record.commit.dropped else record.state
                record.commit.hash, record.commit.dropped = commits[record.fingerprint].hash, False
                space.store.save(record)

    def _dropped(self, head: str) -> list[Record]:
        """Those that were read, and that no branch has any more: reworded, squashed or thrown away."""
        revisions = [*self.tips, "--not", head, "--all"]
        commits, dropped = log.commits(self._checkout, revisions, with_files=False), []
        while hashes := {key_of(commit): commit.hash for commit in islice(commits, _AT_ONCE)}:
            stored = self._stored([*hashes])
            dropped += [
                one for one in stored if one.state in ACTIVE and one.commit.hash == hashes[one.fingerprint]
            ]
        return dropped

    def _stored(self, keys: Sequence[str]) -> list[Record]:
        found = self._space.store.find(self._space.own(fingerprints=keys)) if keys else []
        return [record for record in found if record.project == self._project]
