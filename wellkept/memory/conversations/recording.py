"""Messages that a caller hands over, with any facts that come with them."""

from collections.abc import Collection, Sequence

from wellkept.memory.conversations import turns as conversation
from wellkept.memory.conversations.drawing import draw
from wellkept.memory.core.batches import is_large
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts import waiting, writing
from wellkept.memory.facts.comparing import compare
from wellkept.models.links import Relation
from wellkept.models.messages import Message
from wellkept.models.personal import Recorded
from wellkept.models.records import Record

_MOST_LINKED = 200


def record(space: Workspace, stated: writing.Stated, messages: Sequence[Message]) -> Recorded:
    masker = space.masker()
    drafts = writing.masked(space, stated, masker)
    turns = conversation.read_turns(space, messages, stated.at, masker)
    new, known = conversation.as_messages(space, turns)
    result = Recorded(warnings=masker.warnings, new_messages=len(new))
    if in_bulk := is_large(new) and space.engine.settings.keep_messages:
        conversation.give_positions(space, new, known)

    def store_the_messages(space: Workspace, facts: list[Record], stored: Collection[str]) -> None:
        if new and not in_bulk:
            conversation.give_positions(space, new, known)
        conversation.store_messages(space, new, stored, claim=True)
        if linked := [fact.id for fact in facts[:_MOST_LINKED]]:
            conversation.link_to_messages(space, space.store.find(space.own(ids=linked)), turns)

    facts = writing.commit(space, stated, drafts, result, new if in_bulk else (), store_the_messages)
    space.engine.index_soon()
    shift = waiting.Shift.after_a_write(space)
    facts += draw(space, [message.id for message in new], result, shift)
    compare(space, facts, result, shift)
    if known:
        facts += space.store.find(space.own(linked_to=(Relation.DRAWN_FROM, [one.id for one in known])))[::-1]
    return writing.reply(space, list({fact.id: fact for fact in facts}.values()), result, new)
