"""The one way in for a project note or a personal fact: mask, commit, index, compare."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from wellkept.language.credentials import Masker
from wellkept.memory.core.batches import Batch, is_large
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts import waiting
from wellkept.memory.facts.comparing import compare
from wellkept.memory.facts.records import link_to_conversation, stated_facts
from wellkept.memory.facts.similar import similar
from wellkept.memory.facts.storing import store_stated
from wellkept.memory.facts.subjects import near_subjects
from wellkept.memory.projects.avoided import set_avoid
from wellkept.memory.projects.files import mark_files
from wellkept.memory.projects.registry import branch_of, register
from wellkept.memory.projects.watching import what_exists
from wellkept.models.enums import MemoryKind
from wellkept.models.personal import Fact, Recorded
from wellkept.models.records import Record

_NOT_ENGLISH = (
    "Text that is not in English is stored and searchable, but the local models draw no facts from it and "
    "notice no changes in it. Use `replaces` or `about`."
)
# More for the same transaction. It is given the stored facts, and the ids that the batch holds.
Alongside = Callable[[Workspace, list[Record], Collection[str]], None]


@dataclass(frozen=True)
class Stated:
    """What a caller has said, as `ProjectMemory.record` describes it."""

    kind: MemoryKind
    texts: Sequence[str]
    at: datetime
    title: str = ""
    about: str | None = None
    files: Sequence[str] = ()
    pinned: bool | None = None
    replaces: Sequence[str] = ()
    conversation: Record | None = None  # Its digest.
    avoid: Sequence[str] = ()


def write(space: Workspace, stated: Stated) -> Recorded:
    masker = space.masker()
    drafts = masked(space, stated, masker)
    result = Recorded(warnings=masker.warnings)
    facts = commit(space, stated, drafts, result)  # From here on nothing is lost, whatever the models do.
    compare(space, facts, result, waiting.Shift.after_a_write(space))  # Its search indexes them first.
    space.engine.index_soon()  # Whatever that had no time or no model for.
    return reply(space, facts, result)


def masked(space: Workspace, stated: Stated, masker: Masker) -> list[Record]:
    """The records that would hold it."""
    drafts = stated_facts(space, stated.kind, stated.texts, stated.at, stated.about, stated.replaces, masker)
    if stated.kind is MemoryKind.PROJECT:
        title, branch = " ".join(masker.text(stated.title).split()), branch_of(space)
        files = mark_files(root := space.project.root if space.project else None, stated.files)
        is_current = not (is_large(drafts) or stated.conversation)  # Else what they name is looked up later.
        for draft in drafts:
            draft.fact.files, draft.fact.branch, draft.title = dict(files), branch, title
            draft.fact.watched = what_exists(root, draft.body) if is_current else None
            set_avoid(draft, [masker.text(one) for one in stated.avoid])
            if stated.conversation:
                link_to_conversation(draft, stated.conversation)
    return drafts


def commit(
    space: Workspace,
    stated: Stated,
    drafts: Sequence[Record],
    result: Recorded,
    bulk: Sequence[Record] = (),
    alongside: Alongside | None = None,
) -> list[Record]:
    """All or nothing. Returns the records that hold the drafts. `bulk` is more for its batch."""
    space.require_writable()
    with Batch(space) as batch:
        batch.add([*(_plainly_new(space, stated, drafts) if is_large(drafts) else ()), *bulk])
        rest = [draft for draft in drafts if draft.id not in batch.ids]
        space = space.preparing(rest)
        with space.writing(index=False):
            batch.publish()
            project = register(space) if stated.kind is MemoryKind.PROJECT else None
            for draft in rest:
                draft.project = project
            stored = store_stated(space, rest, stated.replaces, stated.pinned, result)
            holders = {draft.id: record for draft, record in zip(rest, stored, strict=True)}
            facts = list({(fact := holders.get(draft.id, draft)).id: fact for draft in drafts}.values())
            waiting.add(space, waiting.FACTS, facts, claim=True)
            if alongside:
                alongside(space, facts, batch.ids)
    return facts


def reply(
    space: Workspace, facts: Sequence[Record], result: Recorded, read: Sequence[Record] = ()
) -> Recorded:
    """Adds the facts, and what lies near them. `read` has the other texts that the call brought."""
    retired = {fact.id: fact for fact in result.superseded}
    kept = [fact for fact in facts if not fact.is_suggestion]
    result.memories = [retired.get(fact.id) or Fact.of(fact) for fact in kept]
    result.suggestions = [Fact.of(fact) for fact in facts if fact.is_suggestion] or None
    result.similar = similar(space, kept, [conflict.older.id for conflict in result.conflicts])
    if kept and not result.superseded:
        result.near_subjects = near_subjects(space, kept[0]) or None
    if not space.engine.chat and not all(
        space.engine.reads_as_english(one.body) for one in [*kept, *read][:20]
    ):
        result.warnings.append(_NOT_ENGLISH)
    return result


def _plainly_new(space: Workspace, stated: Stated, drafts: Sequence[Record]) -> list[Record]:
    """The drafts that touch no stored fact, ready for a batch."""
    if stated.replaces or stated.about:
        return []
    with space.writing(index=False):
        project = register(space) if stated.kind is MemoryKind.PROJECT else None
    same = space.own(fingerprints=[draft.fingerprint for draft in drafts], projects=[project])
    taken, plain = {record.fingerprint for record in space.store.find(same)}, []
    for draft in drafts:
        if draft.fingerprint not in taken:
            taken.add(draft.fingerprint)
            draft.project, draft.pinned = project, bool(stated.pinned)
            plain.append(draft)
    return plain
