"""Bringing the store into step with a Markdown file that may have been imported before."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from difflib import SequenceMatcher

from wellkept.memory.core import history
from wellkept.memory.core.batches import Batch, is_large
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts import storing
from wellkept.memory.projects.registry import register
from wellkept.memory.transfer.documents import Document
from wellkept.memory.transfer.restore import Restored
from wellkept.models.enums import FACT_KINDS, MemoryKind, MemoryState
from wellkept.models.links import Relation
from wellkept.models.records import ACTIVE, Record

_SAME_LINE = 0.5  # How much of its wording an edited line keeps, at least.
_MOST_COMPARED = 40_000  # Pairs of lines. Beyond that the file was rewritten, not edited.
_REMOVED = "removed"  # The note of the link of a record that was archived because its line went.


def sync_all(
    space: Workspace,
    documents: Sequence[Document],
    result: Restored,
    *,
    dry_run: bool,
    advance: Callable[[int], object],
) -> list[Record]:
    """All or nothing. Returns the records that were added."""
    with Batch(space) as batch:
        large = not dry_run and is_large([record for document in documents for record in document.records])
        added = _all_new(space, documents) if large else []
        batch.add(added, advance)
        result.added.update(record.kind.value for record in added)
        with nullcontext() if dry_run else space.writing(index=False):
            batch.publish()
            for document in documents:
                if not any(record.id in batch.ids for record in document.records):
                    added += _sync(document, result, dry_run=dry_run)
                    advance(len(document.records))
    return added


def _all_new(space: Workspace, documents: Sequence[Document]) -> list[Record]:
    """The records of the files of notes that the store knows nothing of, which can go in as they are."""
    found = []
    for document in documents:
        lines = _distinct(document.records)
        keys = [line.fingerprint for line in lines]
        linked = space.own(linked_to=(Relation.IMPORTED_FROM, [document.label]))
        if not (
            document.holds_project_notes
            or space.store.find(linked, 1)
            or space.store.find(space.own(fingerprints=keys), 1)
        ):
            found += lines
    return found


def _distinct(lines: Sequence[Record]) -> list[Record]:
    return list({(_text(line), _heading(line)): line for line in lines}.values())


def _sync(document: Document, result: Restored, *, dry_run: bool) -> list[Record]:
    space, project = document.space, None
    if document.holds_project_notes and space.project:
        project = space.project.name if dry_run else register(space)
    for record in document.records:
        record.project = project
    known = space.store.find(
        space.own(linked_to=(Relation.IMPORTED_FROM, [document.label]), projects=[project])
    )
    unchanged, new, gone = _same_text(document.records, known[::-1])
    twins, new = _stored_already(space, new, project, document)
    gone = [record for record in gone if record.state is MemoryState.ACTIVE]
    edits = _edits(new, gone)
    result.already_there += len(document.records) - len(new)
    result.added.update(record.kind.value for record in new)
    result.superseded += len(edits)
    removed = [record for record in gone if record.id not in {old.id for old in edits.values()}]
    result.archived += sum(len(_files_of(record)) == 1 for record in removed)
    if dry_run:
        return new
    for line, stored in unchanged + twins:
        _refresh(space, stored, line, document.label)
    for record in new:
        space.save(record, index=True)
        if old := edits.get(record.id):
            _supersede(space, old, record, document.label)
        if record.kind in FACT_KINDS:
            storing.retire_same_subject(space, record)
        history.retire_rivals(space, record)
    for record in removed:
        let_go(space, record, document.label)
    return new


def let_go(space: Workspace, record: Record, label: str) -> None:
    """Its line is gone from that file. Unless another file has it too, it is archived."""
    if len(_files_of(record)) > 1:
        record.unlink(Relation.IMPORTED_FROM, label)
    else:
        record.state = MemoryState.ARCHIVED
        record.link(Relation.IMPORTED_FROM, label, _REMOVED)
    space.save(record)


def _same_text(
    lines: Sequence[Record], known: Sequence[Record]
) -> tuple[list[tuple[Record, Record]], list[Record], list[Record]]:
    """The pairs, and then the lines and the records that have no partner. A line may have changed heading."""
    pairs = []
    new, gone = _distinct(lines), list(known)
    for key in (lambda one: (_text(one), _heading(one)), _text):
        waiting = defaultdict(list)
        for record in sorted(gone, key=lambda record: record.state is MemoryState.ACTIVE):
            waiting[key(record)].append(record)
        unmatched = []
        for line in new:
            if waiting[key(line)]:
                pairs.append((line, waiting[key(line)].pop()))
            else:
                unmatched.append(line)
        new, gone = unmatched, [record for records in waiting.values() for record in records]
    return pairs, new, gone


def _stored_already(
    space: Workspace, lines: Sequence[Record], project: str | None, document: Document
) -> tuple[list[tuple[Record, Record]], list[Record]]:
    """Lines that an agent or another file has given before, each with its record; and then the others."""
    states = ACTIVE if document.holds_project_notes else [*ACTIVE, MemoryState.ARCHIVED]
    where = space.own(fingerprints=[line.fingerprint for line in lines], projects=[project], states=states)
    stored = defaultdict(list)
    for record in space.store.find(where) if lines else ():
        if document.label not in _files_of(record):
            stored[_text(record)].append(record)
    pairs, new = [], []
    for line in lines:
        # "Allergic to nuts" under two names is two facts, and so is a rule under "Always" and "Never".
        same = [
            x
            for x in stored[_text(line)]
            if _heading(x) in (None, _heading(line))
            or (document.holds_project_notes and not (_heading(x) and _heading(line)))
        ]
        if same:
            pairs.append((line, same[0]))
            stored[_text(line)].remove(same[0])
        else:
            new.append(line)
    return pairs, new


def _edits(new: Sequence[Record], gone: Sequence[Record]) -> dict[str, Record]:
    """By a new line's id, the record that it is an edit of. The most alike are paired first."""
    if len(new) * len(gone) > _MOST_COMPARED:
        return {}
    likenesses = [
        (SequenceMatcher(None, _text(old)[:2000].split(), _text(line)[:2000].split()).ratio(), line.id, old)
        for line in new
        for old in gone
        if old.kind is line.kind and (_heading(old) == _heading(line) or line.kind is MemoryKind.PROJECT)
    ]
    edits: dict[str, Record] = {}
    for likeness, line_id, old in sorted(likenesses, key=lambda item: -item[0]):
        if likeness >= _SAME_LINE and line_id not in edits and old not in edits.values():
            edits[line_id] = old
    return edits


def _refresh(space: Workspace, stored: Record, line: Record, label: str) -> None:
    """What a person has archived or superseded stays so. What the file had dropped comes back."""
    before, heading = stored.model_copy(deep=True), _heading(stored)
    if stored.state is MemoryState.ARCHIVED and _files_of(stored).get(label) == _REMOVED:
        stored.state = MemoryState.ACTIVE
    if _files_of(stored).get(label) != "":
        stored.link(Relation.IMPORTED_FROM, label)
    if stored.kind in FACT_KINDS and next(iter(sorted(_files_of(stored)))) == label:
        stored.fact.origin, stored.title = line.fact.origin, line.title or stored.title
    if stored != before:
        space.save(stored, index=(_heading(stored), stored.title) != (heading, before.title))


def _supersede(space: Workspace, old: Record, new: Record, label: str) -> None:
    old.unlink(Relation.IMPORTED_FROM, label)  # If the edit is taken back, that is a new version too.
    if old.kind in FACT_KINDS:
        storing.retire(space, old, new, "replaced")
    else:
        history.supersede(space, old, new, "replaced")


def _files_of(record: Record) -> dict[str, str]:
    return record.targets(Relation.IMPORTED_FROM)


def _text(record: Record) -> str:
    return " ".join(f"{record.cue} {record.body}".split())


def _heading(record: Record) -> str | None:
    return record.fact.origin.heading if record.kind in FACT_KINDS and record.fact.origin else None
