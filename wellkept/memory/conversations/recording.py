"""One write of facts, of a conversation, or of both. The text is committed first, and read afterwards."""

from collections.abc import Sequence

from wellkept.memory.conversations import turns as conversation
from wellkept.memory.conversations.reading import read_after_a_write
from wellkept.memory.core.batches import Batch, is_large
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts import waiting
from wellkept.memory.facts.similar import similar
from wellkept.memory.facts.storing import store_stated
from wellkept.memory.facts.subjects import near_subjects
from wellkept.memory.projects.registry import register
from wellkept.models.enums import MemoryKind
from wellkept.models.links import Relation
from wellkept.models.personal import Fact, Recorded
from wellkept.models.records import Record

_NOT_ENGLISH = (
    "Text that is not in English is stored and searchable, but the local models draw no facts from it and "
    "notice no changes in it. Use `replaces` or `about`."
)


def record(
    space: Workspace,
    drafts: Sequence[Record],
    turns: Sequence[conversation.Turn],
    replaces: Sequence[str],
    pinned: bool | None,
    warnings: list[str],
) -> Recorded:
    space.require_writable()
    new, known = conversation.as_messages(space, turns) if turns else ([], [])
    result = Recorded(warnings=warnings, new_messages=len(new))
    stated = _store(space, drafts, new, known, turns, replaces, pinned, result)
    drawn = read_after_a_write(space, [message.id for message in new], [fact.id for fact in stated], result)
    if known:
        drawn += space.store.find(space.own(linked_to=(Relation.DRAWN_FROM, [one.id for one in known])))[::-1]
    space.engine.index_soon()
    facts = list({fact.id: fact for fact in stated + drawn}.values())
    retired = {fact.id: fact for fact in result.superseded}
    kept = [fact for fact in facts if not fact.is_suggestion]
    result.memories = [retired.get(fact.id) or Fact.of(fact) for fact in kept]
    result.suggestions = [Fact.of(fact) for fact in facts if fact.is_suggestion] or None
    result.similar = similar(space, kept, [conflict.older.id for conflict in result.conflicts])
    if drafts and drafts[0].fact.about and not result.superseded:
        result.near_subjects = near_subjects(space, stated[0]) or None
    if not space.engine.chat and not all(
        map(space.engine.english.reads, [one.body for one in [*drafts, *new][:20]])
    ):
        result.warnings.append(_NOT_ENGLISH)
    return result


def _store(
    space: Workspace,
    drafts: Sequence[Record],
    new: Sequence[Record],
    known: Sequence[Record],
    turns: Sequence[conversation.Turn],
    replaces: Sequence[str],
    pinned: bool | None,
    result: Recorded,
) -> list[Record]:
    """All or nothing. Returns the records that hold the drafts."""
    with Batch(space) as batch:
        if is_large([*drafts, *new]):
            conversation.give_positions(space, new, known)
            batch.add(
                [
                    *_plainly_new(space, drafts, replaces, pinned),
                    *(new if space.engine.settings.keep_messages else ()),
                ]
            )
        space = space.preparing(record for record in [*drafts, *new] if record.id not in batch.ids)
        with space.writing(index=False):
            batch.publish()
            rest = [draft for draft in drafts if draft.id not in batch.ids]
            project = register(space) if drafts and drafts[0].kind is MemoryKind.PROJECT else None
            for draft in rest:
                draft.project = project
            holders = dict(
                zip(
                    (draft.id for draft in rest),
                    store_stated(space, rest, replaces, pinned, result),
                    strict=True,
                )
            )
            stated = list(
                {fact.id: fact for fact in (holders.get(draft.id, draft) for draft in drafts)}.values()
            )
            if new and new[0].thread is None:
                conversation.give_positions(space, new, known)
            conversation.store_messages(space, new, batch.ids, claim=True)
            if turns and stated:
                conversation.link_to_messages(
                    space, space.store.find(space.own(ids=[one.id for one in stated[:200]])), turns
                )
            waiting.add(space, waiting.FACTS, stated, claim=True)
    return stated


def _plainly_new(
    space: Workspace, drafts: Sequence[Record], replaces: Sequence[str], pinned: bool | None
) -> list[Record]:
    """The drafts that touch no stored fact, ready for a batch."""
    if not drafts or replaces or drafts[0].fact.about:
        return []
    with space.writing(index=False):
        project = register(space) if drafts[0].kind is MemoryKind.PROJECT else None
    same = space.own(fingerprints=[draft.fingerprint for draft in drafts], projects=[project])
    taken, plain = {record.fingerprint for record in space.store.find(same)}, []
    for draft in drafts:
        if draft.fingerprint not in taken:
            taken.add(draft.fingerprint)
            draft.project, draft.pinned = project, bool(pinned)
            plain.append(draft)
    return plain
