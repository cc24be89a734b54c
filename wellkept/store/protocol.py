"""What the rest of Wellkept may ask of a database, by role.

A store is thread-safe, and safe beside other processes. Every method raises StoreError on a fault.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from wellkept.models.enums import MemoryKind, MemoryState, MemoryType
from wellkept.models.records import Filter, Hit, LogEntry, LogFilter, Passage, Record
from wellkept.models.tokens import Token

Vector = NDArray[np.float32]
PassageKey = Any  # Hashable, and of meaning only to the store that gave it.
BRIEF_WAIT_SECONDS = 1
BACKUP_DAYS = 7  # How long the copy is kept that an upgrade takes.


class Probe(NamedTuple):
    """A query's vector. It is ignored if the store's vectors come from another embedder."""

    embedder: str
    vector: Vector
    finds: bool = True  # If not, it need only score what the keywords find.
    wants_vectors: bool = False  # Whether each hit should carry its passage's.


class Tally(NamedTuple):
    kind: MemoryKind
    state: MemoryState
    type: MemoryType
    records: int
    accesses: int


class Overview(NamedTuple):
    location: str
    passages: int
    backlog: int  # Passages that have no vector yet.


class RecordStore(Protocol):
    def transaction(self, workspace: str, *, wait_briefly: bool = False) -> AbstractContextManager[object]:
        """Make this thread's calls atomic, and keep the workspace's other writers out. May be nested.

        A `wait_briefly` one waits no more than BRIEF_WAIT_SECONDS for its turn.
        """

    def save(self, record: Record, passages: Sequence[Passage] | None = None) -> None:
        """Insert or overwrite by workspace and id, with its links. A cycle of versions is refused.

        Without `passages`, the index stays as it is. No read sees the record while its `batch` is open.
        """

    def find(self, where: Filter, limit: int | None = None, offset: int = 0) -> list[Record]:
        """The most recently updated first."""

    def tally(self, where: Filter) -> list[Tally]: ...

    def delete(self, where: Filter) -> int:
        """The links to them go too."""

    def last_update(self, workspace: str) -> datetime | None: ...

    def speakers(self, workspaces: Sequence[str]) -> list[str]: ...

    def workspaces(self) -> list[str]: ...


class SearchIndex(Protocol):
    def search(self, where: Filter, terms: Sequence[str], probe: Probe | None, limit: int) -> list[Hit]:
        """The best `limit` records by keywords and the best by vector, unordered. Filters apply first."""

    def count_passages(self, where: Filter) -> int:
        """Of the filter, it heeds only the workspaces and the kinds."""

    def unembedded(self, limit: int, where: Filter | None = None) -> list[tuple[PassageKey, str]]:
        """Keys and texts of passages with no vector, a workspace's newest first.

        Of the filter, it heeds only the workspaces and the kinds.
        """

    def add_vectors(self, embedder: str, vectors: Iterable[tuple[PassageKey, Vector]], /) -> bool:
        """Returns False, and stores nothing, if the store's vectors come from another embedder."""

    def embedder(self) -> str | None:
        """Which one makes this store's vectors; None until there is one."""

    def change_embedder(self, embedder: str) -> None:
        """Drop every vector, and queue every passage for the new embedder."""


class LogStore(Protocol):
    def append(self, entries: Iterable[LogEntry]) -> list[LogEntry]:
        """Add to the logs, skipping ids that their topic already holds. Returns what was added."""

    def read_log(self, where: LogFilter, last: int | None = None, skip: int = 0) -> list[LogEntry]:
        """The `last` entries before the newest `skip`, oldest first."""

    def count_log(self, where: LogFilter) -> int: ...

    def waiting_workspaces(self) -> list[str]:
        """Those with any entry in the log "unchecked". A server asks this every few seconds."""

    def trim_log(self, where: LogFilter, keep: int = 0) -> int:
        """Delete all but the newest `keep` entries."""


class TokenStore(Protocol):
    def save_token(self, token: Token) -> None:
        """Insert or overwrite by digest."""

    def tokens(self, digest: str | None = None, limit: int | None = None) -> list[Token]:
        """The oldest first, revoked ones too."""


class Upkeep(Protocol):
    def scrub(self) -> list[str]:
        """Outside a transaction: wipe what deletes left on disk. Returns where copies may remain."""

    def dump(self, workspaces: Sequence[str], take: Callable[[Record | LogEntry], object]) -> None:
        """Hand over every record and log entry as of one moment, in the order of their arrival."""

    def backup(self, target: Path) -> None:
        """A copy that can be opened as a store. Safe while others write."""

    def check(self) -> list[str]:
        """How the indexes disagree with the rows. Raises DamagedStoreError if the file is unsound."""

    def clear_indexes(self) -> None:
        """Inside a transaction, which must then save every record with its passages."""

    def overview(self) -> Overview: ...

    def close(self) -> None: ...


class Store(RecordStore, SearchIndex, LogStore, TokenStore, Upkeep, Protocol):
    """All the roles, on one database: a transaction spans records, their index and the logs."""
