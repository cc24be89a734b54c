"""One workspace's view of the engine. Every kind of memory reads and writes through it."""

import re
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from wellkept.language.credentials import Masker
from wellkept.language.identifiers import exact_names, exact_terms, share_named
from wellkept.language.terms import query_terms
from wellkept.memory.core.engine import Engine
from wellkept.memory.core.passages import passages
from wellkept.models import cancelling, clock
from wellkept.models.enums import FACT_KINDS, MemoryKind, MemoryState
from wellkept.models.errors import AccessError, InvalidInputError, NotFoundError, StoreError
from wellkept.models.projects import CurrentProject
from wellkept.models.records import EXACT_BONUS, SHORT_ID, Filter, Hit, Passage, Record
from wellkept.models.tokens import Token
from wellkept.store.protocol import Probe, Store, Vector

_is_writing = ContextVar("is_writing", default=False)
_RRF_CONSTANT = 60
_LONGEST_STEP = timedelta(days=7)  # Beyond it, the last write had the wrong time.


@dataclass(frozen=True)
class Workspace:
    engine: Engine
    name: str
    also_read: Sequence[str] = ()
    read_only: str = ""  # Why it may not be written to, if it may not.
    author: str | None = None
    token: Token | None = None  # What limits the caller, if anything does.
    client: str | None = None  # The program that the agent runs in, as it names itself.
    remote: bool = False  # The caller is on another machine, so its paths are only names.
    reads_known_folders: bool = False  # Even so, the folders that projects have on record may be read.
    project: CurrentProject | None = None
    prepared: dict[str, list[Passage]] = field(default_factory=dict)  # By a new record's id.

    @property
    def store(self) -> Store:
        return self.engine.store

    @property
    def named_project(self) -> str | None:
        """The project that an ordinary write carries: only one that the call gave."""
        return self.project.name if self.project and self.project.named else None

    def own(self, **conditions: Any) -> Filter:
        return Filter([self.name], **conditions)

    def readable(self, **conditions: Any) -> Filter:
        return Filter([self.name, *self.also_read], **conditions)

    def visible(self, **conditions: Any) -> Filter:
        """What a read sees: in a project, that project's memories and those with none."""
        return self.readable(projects=[self.project.name, None] if self.project else None, **conditions)

    def beside(self, record: Record, **conditions: Any) -> Filter:
        """In the record's own workspace, which its links never leave."""
        return Filter([record.workspace], **conditions)

    def twins(
        self, record: Record, states: Sequence[MemoryState] | None = None, limit: int | None = None
    ) -> list[Record]:
        """The stored records of its project that have its fingerprint."""
        same = self.own(fingerprints=[record.fingerprint], projects=[record.project], states=states)
        return self.store.find(same, limit)

    def masker(self) -> Masker:
        return Masker(self.engine.settings.mask_credentials)

    def present(self) -> datetime:
        """Now, but never before the last write: if the clock steps back, the newer must still come later."""
        now = clock.now()
        last = self.store.last_update(self.name) or now
        return last + timedelta(microseconds=1) if now < last < now + _LONGEST_STEP else now

    def new(self, **fields: Any) -> Record:
        # Each kind has ids like those of the API that it stands in for.
        if fields["kind"] is not MemoryKind.ANSWER:
            fields.setdefault("id", uuid.uuid4().hex)
        return Record(workspace=self.name, author=self.author, **fields)

    def require_writable(self) -> None:
        if self.token and self.token.read_only:
            raise AccessError("This token is read-only.")
        if self.read_only:
            raise InvalidInputError(f"workspace: {self.read_only}.")

    @contextmanager
    def writing(self, *, index: bool = True, wait_briefly: bool = False) -> Iterator[None]:
        """A transaction. Run no model inside it: every other writer waits."""
        self.require_writable()
        outer = _is_writing.set(True)
        try:
            with self.store.transaction(self.name, wait_briefly=wait_briefly):
                yield
                cancelling.check()
        finally:
            _is_writing.reset(outer)
        if not _is_writing.get():
            with suppress(OSError, StoreError):  # The write itself has succeeded.
                self.engine.after_a_write(self)
        if index:
            self.engine.index_soon()

    def preparing(self, records: Iterable[Record]) -> "Workspace":
        """Before a transaction: a view that has cut these new records up already, so the lock is held
        briefly.
        """
        return replace(self, prepared={record.id: passages(record) for record in records})

    def save(self, record: Record, *, index: bool = False) -> Record:
        """Store it as changed now. `index` is for a new record, or one whose text or tags changed."""
        record.updated_at = self.present()
        self.store.save(record, self.prepared.pop(record.id, None) or passages(record) if index else None)
        return record

    def get(self, memory_id: str) -> Record | None:
        """A note, a conversation or a commit is also found by its short id."""
        found = self.store.find(self.readable(ids=[memory_id]))
        if not found and re.fullmatch(rf"[0-9a-f]{{{SHORT_ID},23}}", memory_id):
            begun = self.store.find(self.readable(id_start=memory_id))
            found = [one for one in begun if one.kind in (*FACT_KINDS, MemoryKind.COMMIT) or one.is_digest]
            if len(ids := sorted({one.id for one in found})) > 1:
                raise InvalidInputError(f"{memory_id} begins more than one id. Give one of {', '.join(ids)}.")
        return min(found, key=lambda record: record.workspace != self.name, default=None)

    def get_own(self, memory_id: str) -> Record:
        """A record that may be changed from here."""
        if not (record := self.get(memory_id)):
            raise NotFoundError(memory_id)
        if record.workspace != self.name:
            raise InvalidInputError(
                f"Memory {memory_id} is in the workspace {record.workspace!r}, which is only read from here."
            )
        return record

    def search(
        self,
        query: str,
        where: Filter,
        limit: int,
        warnings: list[str],
        *,
        keywords: str | None = None,
        for_write: bool = False,
        by_meaning: bool = True,
        needs_a_keyword: bool = False,
        with_vectors: bool = False,
        move: Callable[[Vector], Vector] | None = None,
    ) -> list[Hit]:
        """Up to `limit` hits from each channel, best first. The caller decides which are good enough."""
        probe = self.engine.probe(query, where, warnings, for_write=for_write) if by_meaning else None
        if probe:
            vector = move(probe.vector) if move else probe.vector
            probe = Probe(probe.embedder, vector, finds=not needs_a_keyword, wants_vectors=with_vectors)
        keywords = query if keywords is None else keywords
        hits = self.store.search(where, query_terms(keywords) + exact_terms(keywords), probe, limit)
        if self.engine.settings.fusion == "rrf":
            _fuse_ranks(hits)
        else:
            for hit in hits:
                hit.score = hit.strength
        if names := exact_names(keywords):
            for hit in hits:
                hit.exact = share_named(names, hit.passage) if hit.keyword else 0.0
                hit.score += EXACT_BONUS * hit.exact
        return sorted(hits, key=lambda hit: (hit.score, hit.at), reverse=True)

    def load(self, hits: Sequence[Hit]) -> list[tuple[Hit, Record]]:
        """Each hit with its record, leaving out any that another process has just deleted."""
        if not hits:
            return []
        found = self.store.find(self.readable(ids=[hit.id for hit in hits]))
        records = {(record.workspace, record.id): record for record in found}
        return [(hit, record) for hit in hits if (record := records.get((hit.workspace, hit.id)))]


def is_relevant(hit: Hit, floor: float) -> bool:
    """Whether a hit bears on the query at all. A word or two in common is not enough by itself."""
    if hit.similarity is None:
        return hit.keyword > 0.1
    return hit.similarity >= floor or hit.keyword >= 0.45 or hit.exact == 1


def _fuse_ranks(hits: list[Hit]) -> None:
    """Reciprocal-rank fusion, scaled so that first place in both channels is 1."""
    by_vector = sorted(
        (hit for hit in hits if hit.similarity is not None), key=lambda h: -(h.similarity or 0)
    )
    by_keyword = sorted((hit for hit in hits if hit.keyword), key=lambda hit: -hit.keyword)
    for ranking in (by_vector, by_keyword):
        for rank, hit in enumerate(ranking, 1):
            hit.score += (_RRF_CONSTANT + 1) / (_RRF_CONSTANT + rank) / 2
