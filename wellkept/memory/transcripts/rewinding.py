"""Taking back the turns that the user has rewound. They are archived, since they were really said."""

from wellkept.memory.core.workspace import Workspace
from wellkept.memory.transcripts import digest as digests
from wellkept.models.enums import MemoryKind, MemoryState
from wellkept.models.links import Relation
from wellkept.models.records import ACTIVE, Record


def take_back(space: Workspace, message_id: str) -> None:
    """That prompt, all that has followed it in its conversation, and what was suggested from them."""
    with space.writing(index=False):
        if not (found := space.store.find(space.own(ids=[message_id]))):
            return
        start = found[0].position or 0
        thread = space.own(kinds=[MemoryKind.MESSAGE], threads=[found[0].thread or ""], states=ACTIVE)
        records = sorted(space.store.find(thread), key=lambda one: one.position or 0)
        said = [one for one in records if not one.is_digest]
        gone = [one for one in said if (one.position or 0) >= start]
        drawn = (Relation.DRAWN_FROM, [one.id for one in gone])
        space.store.delete(space.own(linked_to=drawn, states=[MemoryState.SUGGESTED]))
        for message in gone:
            message.state = MemoryState.ARCHIVED
            space.save(message)
        for record in records:
            _retell(space, record, said[: len(said) - len(gone)])


def _retell(space: Workspace, record: Record, kept: list[Record]) -> None:
    if digest := record.said.digest:
        digest.asked, digest.last_reply = [], ""
        for message in kept:
            (digests.note_reply if message.speaker else digests.note_request)(digest, message.body)
        record.body = digests.as_text(digest) or record.body
        space.save(record, index=True)
