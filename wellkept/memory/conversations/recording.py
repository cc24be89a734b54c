"""One write of facts, of a conversation, or of both."""

from collections.abc import Sequence

from wellkept.memory.conversations import assisted
from wellkept.memory.conversations.turns import Turn, link_to_messages, store_turns
from wellkept.memory.core.assist import Assistant
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts import reconcile
from wellkept.memory.facts.extract import observations
from wellkept.memory.facts.storing import store_stated
from wellkept.memory.facts.subjects import near_subjects
from wellkept.memory.projects.registry import register
from wellkept.models.enums import MemoryKind
from wellkept.models.personal import Recorded
from wellkept.models.records import ASSISTANT, Record


def record(
    space: Workspace,
    drafts: Sequence[Record],
    turns: Sequence[Turn],
    replaces: Sequence[str],
    pinned: bool | None,
    warnings: list[str],
) -> Recorded:
    result = Recorded(warnings=warnings)
    assistant = Assistant(space, result.warnings)
    for turn in (spoken := [turn for turn in turns if turn.speaker != ASSISTANT]):
        turn.observations = observations(turn.text, turn.said.date())
    assisted.observe(assistant, space, spoken)
    space.engine.embedder.get()
    missing = space.engine.embedder.problem or space.engine.readers.problem
    with space.writing(index=False):
        for draft in drafts:
            draft.project = register(space) if draft.kind is MemoryKind.PROJECT else None
        facts = store_stated(space, drafts, replaces, pinned, result)
        if turns:
            drawn, result.new_messages = store_turns(space, turns)
            link_to_messages(space, space.store.find(space.own(ids=[fact.id for fact in facts])), turns)
            facts += drawn
        facts = list({fact.id: fact for fact in facts}.values())
        if missing:
            reconcile.check_later(space, facts)
    reconcile.finish(space, facts, result, assistant, missing)
    if drafts and drafts[0].fact.about and not result.superseded:
        result.near_subjects = near_subjects(space, facts[0]) or None
    return result
