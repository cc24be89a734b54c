"""What goes whole with a record: messages, calls, replies, drawn facts and earlier versions."""

from collections.abc import Sequence

from wellkept.memory.forgetting.mentions import words_of
from wellkept.memory.forgetting.plan import Holdings, Plan
from wellkept.models.details import Cause
from wellkept.models.enums import MemoryKind
from wellkept.models.links import Relation
from wellkept.models.records import ASSISTANT, Record

# A fact that was only inferred to be outdated is another memory, and may be true after all.
SAME_MEMORY: tuple[Cause, ...] = ("replaced", "edited", "merged")


def add_what_belongs(plan: Plan, held: Holdings, causes: Sequence[Cause] = SAME_MEMORY) -> None:
    named = [step.record for step in plan.steps.values() if step.because == "named"]
    threads = [record.thread for record in named if record.is_digest]
    for message in held.find(kinds=[MemoryKind.MESSAGE], threads=threads):
        plan.erase(message, "conversation")
    if sessions := {record.details.session_id for record in named if record.is_digest}:
        plan.erase_entries([call for call in held.log("calls") if call.role in sessions])
    if plan.mentions:  # What the assistant answered is about the same, in whatever words.
        asked = [message for message in _messages(plan) if message.speaker != ASSISTANT]
        for reply in filter(plan.in_reach, replies_to(held, asked).values()):
            plan.erase(reply, "reply")
    add_drawn_facts(plan, held)
    _add_earlier_versions(plan, held, causes)


def _add_earlier_versions(plan: Plan, held: Holdings, causes: Sequence[Cause]) -> None:
    level = list(plan.erased)
    while level:
        replaced = held.find(linked_to=(Relation.REPLACED_BY, level))
        earlier = [old for old in replaced if _is_a_version(old, causes) and old.id not in plan.steps]
        for old in filter(plan.in_reach, earlier):
            plan.erase(old, "earlier version")
        level = [old.id for old in earlier if old.id in plan.steps]


def _is_a_version(old: Record, causes: Sequence[Cause]) -> bool:
    """A note is often forgotten because it was a slip, so the note that it replaced must outlive it."""
    cause = old.details.superseded_because
    is_another_note = old.kind is MemoryKind.PROJECT and cause == "replaced" and not old.fact.origin
    return cause in causes and not is_another_note


def add_drawn_facts(plan: Plan, held: Holdings) -> None:
    """Those that have no other source than the messages that go."""
    messages = {message.id: message for message in _messages(plan)}
    for fact in held.find(linked_to=(Relation.DRAWN_FROM, list(messages))):
        sources = fact.targets(Relation.DRAWN_FROM)
        words = plan.mentions.in_text(words_of(fact)) if plan.mentions else []
        if not (sources.keys() <= messages.keys() and plan.in_reach(fact)) or (plan.mentions and not words):
            continue
        times = {messages[key].at for key in sources}
        if not fact.fact.confirmed or {fact.at, fact.fact.confirmed} <= times:  # Else it was recorded too.
            plan.erase(fact, "drawn", words)


def replies_to(held: Holdings, messages: Sequence[Record]) -> dict[str, Record]:
    """By the id of the message that each one answers."""
    places = {(one.thread, (one.position or 0) + 1): one.id for one in messages if one.thread}
    found = held.find(kinds=[MemoryKind.MESSAGE], positions=list(places)) if places else []
    return {
        places[reply.thread or "", reply.position or 0]: reply
        for reply in found
        if reply.speaker == ASSISTANT and not reply.superseded_by
    }


def _messages(plan: Plan) -> list[Record]:
    return [one for one in plan.erased.values() if one.kind is MemoryKind.MESSAGE and not one.is_digest]
