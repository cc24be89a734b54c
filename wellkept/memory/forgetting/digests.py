"""Writing a conversation's digest again from the messages that are left."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from wellkept.language.chunks import shorten
from wellkept.language.terms import terms
from wellkept.memory.core import marks
from wellkept.memory.forgetting.plan import Holdings, Plan, Step
from wellkept.memory.transcripts.digest import as_text, note_reply, note_request
from wellkept.memory.transcripts.unsaid import drop_labels
from wellkept.models.details import Digest
from wellkept.models.enums import MemoryKind, MemoryType
from wellkept.models.records import ASSISTANT, Record

_OPENING = 100  # Characters of a request, which every digest that holds it has.


def add_digests(plan: Plan, held: Holdings) -> None:
    """A digest goes only with the last message of its conversation."""
    changed = [step.record for step in plan.steps.values() if step.record.kind is MemoryKind.MESSAGE]
    if not (changed or plan.summaries):
        return
    digests = [
        one for one in held.find(kinds=[MemoryKind.MESSAGE], types=[MemoryType.SUMMARY]) if one.is_digest
    ]
    threads = {record.thread for record in changed}
    # A conversation that resumed another begins with a copy of that one's digest.
    quoted = {_opening(one) for one in changed if not one.is_digest and one.speaker != ASSISTANT}
    replies = {_of(one).last_reply for one in digests if one.thread in threads} - {""}

    def is_forgotten(part: str) -> bool:
        return part[:_OPENING] in quoted or bool(plan.mentions and plan.mentions.in_text(part))

    def has_borrowed(record: Record) -> bool:
        return _of(record).last_reply in replies or any(one[:_OPENING] in quoted for one in _of(record).asked)

    touched = [
        record
        for record in digests
        if (record.thread in threads or record.id in plan.summaries or has_borrowed(record))
        and not plan.stays(record.id)
    ]
    said = defaultdict(list)
    for message in held.find(kinds=[MemoryKind.MESSAGE], threads=[record.thread for record in touched]):
        if not (message.is_digest or message.superseded_by):
            said[message.thread].append(message)
    for record in touched:
        before = sorted(said[record.thread], key=lambda message: message.position or 0)
        own = record.thread in threads or record.id in plan.summaries
        if own or _is_borrowed(_of(record), before, is_forgotten):
            _rebuild(plan, record, before, is_forgotten)


def _is_borrowed(digest: Digest, messages: Sequence[Record], is_forgotten: Callable[[str], bool]) -> bool:
    """Another conversation may simply have had the same request, or the same reply."""
    asked = set(map(_opening, messages))
    return any(is_forgotten(part) and part[:_OPENING] not in asked for part in digest.asked) or (
        bool(digest.last_reply) and all(message.speaker != ASSISTANT for message in messages)
    )


def _rebuild(
    plan: Plan, record: Record, before: Sequence[Record], is_forgotten: Callable[[str], bool]
) -> None:
    left = [kept for one in before if (kept := plan.steps[one.id].after if one.id in plan.steps else one)]
    after = record.model_copy(deep=True)
    old, new, asked = _of(record), _of(after), set(map(_opening, before))
    new.asked = [part for part in old.asked if part[:_OPENING] not in asked and not is_forgotten(part)]
    new.last_reply = ""
    for message in left:
        (note_reply if message.speaker == ASSISTANT else note_request)(new, message.body)
    if before and before[-1].id not in plan.steps and not is_forgotten(old.last_reply):
        new.last_reply = old.last_reply if before[-1].speaker == ASSISTANT else new.last_reply
    words = drop_labels(
        after,
        lambda label: (
            marks.of_label(record, label) in plan.marks or (plan.mentions and plan.mentions.in_text(label))
        ),
    )
    # A client writes the title from the opening request, in words of its own.
    lost = _terms(before) - _terms(left)
    lost_its_opening = bool(before) and before[0].id not in {message.id for message in left}
    if after.title and (not left or lost_its_opening or lost & set(terms(after.title))):
        words, after.title = [*words, after.title], ""
    parts = [*new.asked, new.last_reply]
    words += [part for part in [*old.asked, old.last_reply] if part and part not in parts]
    step = plan.steps.get(record.id)
    if not left:
        plan.steps[record.id] = Step(record, step.because if step else "summary", words)
        return
    after.body = as_text(new) or shorten(left[0].body, _OPENING)
    plan.steps.pop(record.id, None)
    if after != record:
        plan.steps[record.id] = Step(record, "summary", words, after)


def _of(record: Record) -> Digest:
    return record.said.digest or Digest()


def _opening(message: Record) -> str:
    note_request(digest := Digest(), message.body)
    return digest.asked[0][:_OPENING]


def _terms(messages: Sequence[Record]) -> set[str]:
    return {term for message in messages for term in terms(message.body)}
