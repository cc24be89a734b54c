"""What repeats the words of an erased record: messages, quotations, digests, guidelines and logs."""

from collections import defaultdict
from collections.abc import Sequence

from wellkept.language.chunks import sentences
from wellkept.language.terms import terms
from wellkept.memory.answers import journal
from wellkept.memory.core import marks
from wellkept.memory.facts.evidence import without
from wellkept.memory.forgetting.belonging import replies_to
from wellkept.memory.forgetting.digests import add_digests
from wellkept.memory.forgetting.plan import Holdings, Plan, Step
from wellkept.memory.tool_use.cures.lookup import remedy_of
from wellkept.models.enums import MemoryKind
from wellkept.models.links import Relation
from wellkept.models.records import Record


def add_copies(plan: Plan, held: Holdings) -> None:
    """Once the plan has all that goes whole."""
    _cut_quotes(plan, held)
    add_digests(plan, held)
    _add_guidelines(plan, held)
    erased = plan.erased
    rests_on_them = journal.goes_with(erased.values(), by_their_words=not plan.mentions)
    plan.erase_entries(list(filter(rests_on_them, held.log("decisions"))) if erased else [])
    plan.erase_entries(held.log("activity", causes=list(erased)))
    for digest in (record for record in erased.values() if record.is_digest):
        plan.erase_entries(held.log("activity", digest.thread))


def _cut_quotes(plan: Plan, held: Holdings) -> None:
    """From the messages that a fact was drawn from, the replies to them, and other facts' quotations."""
    quotes: dict[str, list[str]] = defaultdict(list)
    erased = plan.erased
    for fact in erased.values():
        for message_id, quote in fact.targets(Relation.DRAWN_FROM).items():
            quotes[message_id] += [quote] if quote and message_id not in erased else []
    messages = [one for one in held.find(ids=list(quotes)) if quotes[one.id] and not one.is_digest]
    replies = replies_to(held, messages)
    for message in messages:
        cut = list(dict.fromkeys(quotes[message.id]))
        _cut(plan, message, cut)
        telling = set(terms(" ".join(cut))) - set(terms(without(message.body, cut)))
        if reply := replies.get(message.id):
            _cut(plan, reply, [one for one in sentences(reply.body) if telling & set(terms(one))])
    for other in held.find(linked_to=(Relation.DRAWN_FROM, [message.id for message in messages])):
        after, cut = other.model_copy(deep=True), []
        for message_id, own in other.targets(Relation.DRAWN_FROM).items():
            if shared := [quote for quote in quotes.get(message_id, ()) if quote in own]:
                after.link(Relation.DRAWN_FROM, message_id, without(own, shared) or other.body)
                cut += shared
        if after.targets(Relation.DRAWN_FROM) != other.targets(Relation.DRAWN_FROM):
            _put(plan, Step(other, "quotes", cut, after))


def _cut(plan: Plan, message: Record, quotes: Sequence[str]) -> None:
    if (rest := without(message.body, quotes)) != message.body:
        after = message.model_copy(deep=True, update={"body": rest}) if rest else None
        _put(plan, Step(message, "quotes", list(quotes), after))


def _put(plan: Plan, step: Step) -> None:
    if not plan.stays(step.record.id):
        plan.steps.setdefault(step.record.id, step)


def _add_guidelines(plan: Plan, held: Holdings) -> None:
    """A guideline is written from its tool's calls. It takes them with it, and goes with the last of them."""
    erased = plan.erased.values()
    for record in (record for record in erased if record.kind is MemoryKind.TOOL):
        plan.erase_entries(held.log("calls", record.cue, [record.project or ""]))
    # A shell's call is entered once more under each program that it ran.
    if calls := [entry for entry in plan.entries.values() if entry.log == "calls"]:
        keys, projects = set(map(marks.of, calls)), list({entry.cause_by for entry in calls})
        plan.erase_entries([one for one in held.log("calls", causes=projects) if marks.of(one) in keys])
    touched = {(entry.topic, entry.cause_by) for entry in plan.entries.values() if entry.log == "calls"}
    remedies = [remedy_of(record) for record in erased if record.targets(Relation.CURES)]
    for record in held.find(kinds=[MemoryKind.TOOL]) if touched or remedies or plan.summaries else ():
        tool, project = record.cue, record.project or ""
        words = [remedy for remedy in remedies if remedy in record.body]
        if not (words or (tool, project) in touched or record.id in plan.summaries) or plan.stays(record.id):
            continue
        after = record.model_copy(deep=True)
        if plan.mentions and record.id in plan.summaries:
            words += plan.mentions.in_text(f"{record.body}\n{record.guideline.advice}")
            if plan.mentions.in_text(record.guideline.advice):
                after.guideline.advice = ""
        left = any(("calls", tool, one.id) not in plan.entries for one in held.log("calls", tool, [project]))
        plan.steps[record.id] = Step(record, "summary", words, after if left else None)
    for step in [
        step for step in plan.steps.values() if step.record.kind is MemoryKind.TOOL and not step.after
    ]:
        calls = held.log("calls", step.record.cue, [step.record.project or ""])
        if any(("calls", one.topic, one.id) not in plan.entries for one in calls):  # Spared, or new.
            step.after = step.record.model_copy(deep=True)
            step.after.guideline.advice = ""
