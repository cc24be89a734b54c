"""Looking after a store: its health, its indexes, its tokens, and moving it in and out."""

import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

from wellkept import repository
from wellkept.inference.endpoint import Endpoint
from wellkept.memory.checkout.note_files import rules_in
from wellkept.memory.conversations.backlog import read_the_backlog
from wellkept.memory.core import doctor, export
from wellkept.memory.core.batches import sweep_everywhere
from wellkept.memory.core.engine import lazy_embedder, lazy_judge
from wellkept.memory.core.status import import_offers, status
from wellkept.memory.core.tokens import Tokens
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facade.views import Views
from wellkept.memory.facts.waiting import Shift
from wellkept.memory.projects.exclusion import tell_hooks
from wellkept.memory.transcripts.spooled import drain
from wellkept.memory.unasked.activity import note_told_ahead
from wellkept.models import clock
from wellkept.models.entries import Finding, Imported, Status
from wellkept.models.errors import InvalidInputError, ModelError
from wellkept.models.folders import expand
from wellkept.models.projects import FilesChecked
from wellkept.models.settings import Settings

Progress = Callable[[int, int], None]  # It is called with the number done, and the total.


class Upkeep(Views):
    @property
    def settings(self) -> Settings:
        return self._base.engine.settings

    @property
    def llm(self) -> Endpoint | None:
        """The optional chat model, if one is configured."""
        return self._base.engine.chat

    @property
    def tokens(self) -> Tokens:
        """The bearer tokens of the HTTP server."""
        if self.token:
            raise InvalidInputError("A token's bearer cannot manage tokens.")
        return Tokens(self._base.store)

    def status(self) -> Status:
        """`ready` is true once the model files are there and nothing waits to be indexed or read."""
        return status(self._space)

    def ping(self) -> None:
        """Raises StoreError if the store cannot be reached."""
        self._base.store.embedder()

    def import_offers(self) -> list[str]:
        """A sentence for each store of agent-memory-sdk that lies beside this one and could be imported."""
        return import_offers(self._base)

    def reindex(self, embedder: str | None = None, progress: Progress | None = None) -> None:
        """Give every workspace's passages their vectors, from another embedder if one is named or set.

        It can be interrupted and run again.
        """
        self._base.engine.reindex(embedder, progress or _quietly)

    def finish_indexing(self, progress: Progress | None = None) -> None:
        """Embed what is waiting now, and do not leave it to a thread or to the next search."""
        if not self._base.read_only:
            sweep_everywhere(self._base)  # What a failed import has left needs no vectors.
        self._base.engine.finish_indexing(progress or _quietly)

    def start_indexing(self) -> None:
        """Have a thread embed what is waiting, while this one does other work."""
        self._base.engine.indexer.wake()

    def read_spool(self, seconds: float = 5, *, first_of: str | None = None) -> None:
        """Take in what hooks have queued. A server does this by itself.

        With `first_of`, a folder, its latest transcripts go first.
        """
        tell_hooks(self._base)  # An import, or another machine, may have changed what is excluded.
        note_told_ahead(self._base)
        drain(self._base.engine, seconds, first_of=first_of)

    def finish_reading(self) -> None:
        """Draw facts from the messages that wait for it, and look for changes, now."""
        for name in self._base.store.waiting_workspaces() if not self.token else [self.workspace]:
            shift = Shift(math.inf, wait_for_models=True)
            if not read_the_backlog(Workspace(self._base.engine, name), shift):
                raise ModelError(shift.problem)

    def export(self, file: TextIO, *, markdown: bool = False, all_workspaces: bool = False) -> int:
        """Write JSON Lines that `import_file` restores, or Markdown to read. Returns how many memories."""
        write = export.write_markdown if markdown else export.write_json_lines
        return write(self._base.store, self.workspaces() if all_workspaces else [self.workspace], file)

    def import_file(
        self,
        path: str | os.PathLike[str],
        *,
        workspace: str | None = None,
        dry_run: bool = False,
        only_here: bool = False,
        progress: Progress | None = None,
    ) -> Imported:
        """Add what the file or the folder holds and the store lacks, all or none of it.

        Wellkept's own exports go back to their workspaces, and other files to this one, unless `workspace`
        names one. Rule files become notes of the repository that they are in, or of the view's project.

        Transcripts and exported conversations are stored part by part, and a second import adds the rest.
        With `only_here`, a client's transcripts and memory files of other projects are passed over.
        """
        # Imported here, so that a server's start does not pay for them.
        from wellkept.memory.transcripts import importing, sources
        from wellkept.memory.transfer.importing import import_path

        space = (self.in_workspace(workspace) if workspace else self)._space
        if found := sources.find(expand(path)):
            return importing.import_sources(
                space, found, only_here=only_here, dry_run=dry_run, progress=progress or _quietly
            )
        return import_path(
            space,
            expand(path),
            into_one=bool(workspace),
            only_here=only_here,
            dry_run=dry_run,
            progress=progress or _quietly,
        )

    def import_commits(self, *, dry_run: bool = False, progress: Progress | None = None) -> Imported:
        """Add the commits of the project's checked-out branch that the store lacks, part by part."""
        from wellkept.memory.commits.reading import import_commits

        return import_commits(self._space, dry_run=dry_run, progress=progress or _quietly)

    def backup(self, path: str | os.PathLike[str]) -> Path:
        """Copy the whole store to a new file, safely while others write. A folder gets a dated name."""
        if (target := expand(path).absolute()).is_dir() or os.fspath(path).endswith(("/", os.sep)):
            target /= f"wellkept-{clock.now():%Y%m%d-%H%M%S}.db"
        if target.exists():
            raise InvalidInputError(f"{target} exists already. Name a new file.")
        self._base.store.backup(target)
        return target

    @staticmethod
    def examine(settings: Settings, *, mend: bool = False, progress: Progress | None = None) -> list[Finding]:
        """Check a store, which may be too damaged to open, and the models. `mend` rebuilds what can be."""
        return doctor.examine(settings, drain, mend=mend, progress=progress or _quietly)

    @staticmethod
    def shared_rules(root: Path) -> list[dict[str, Any]]:
        """What a checkout's shared notes say to avoid, for the hook before a command."""
        return rules_in(root)

    @staticmethod
    def check_files(folder: str | os.PathLike[str]) -> FilesChecked:
        """The lines of a repository's rule files and shared notes that name something which is gone."""
        from wellkept.memory.checkout.stale_lines import stale_lines

        if not (checkout := repository.checkout_at(expand(folder).resolve())):
            raise InvalidInputError(f"{expand(folder).resolve()} is in no git repository.")
        shallow = "This clone is shallow, so what went before its first commit is not noticed."
        try:
            return FilesChecked(
                stale=stale_lines(checkout), warnings=[shallow] * (checkout.git_dir / "shallow").exists()
            )
        except OSError as error:
            raise InvalidInputError(f"git could not be asked about {checkout.root}: {error}") from None

    @staticmethod
    def download_models(settings: Settings, embedder: str | None = None) -> dict[str, Path]:
        """Fetch the models ahead of use, and replace any damaged file. Returns each one's folder."""
        folders = {}
        for files in (lazy_embedder(settings, embedder).files, lazy_judge(settings).files):
            files.download(progress=True)
            folders[files.name] = files.folder
        return folders


def _quietly(done: int, total: int) -> None:
    """For a caller who wants no word of progress."""
