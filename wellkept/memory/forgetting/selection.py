"""Choosing what to forget, and then forgetting exactly that."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from wellkept.memory.core.batches import is_under_way
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.forgetting import erase
from wellkept.memory.forgetting.mentions import Mentions
from wellkept.memory.subjects.graph import Graph
from wellkept.memory.tool_use.log import calls_of
from wellkept.memory.tool_use.upkeep import refresh
from wellkept.models import cancelling
from wellkept.models.enums import MemoryKind
from wellkept.models.errors import InvalidInputError
from wellkept.models.records import ASSISTANT, LogEntry, LogFilter, Record


@dataclass
class Selection:
    records: dict[str, Record] = field(default_factory=dict)
    entries: list[LogEntry] = field(default_factory=list)
    about: str | None = None
    remains: list[str] = field(default_factory=list)


def select(
    space: Workspace,
    ids: Sequence[str],
    about: str | None,
    tags: Sequence[str],
    kinds: Sequence[MemoryKind] | None,
) -> Selection:
    """Given `ids`, those are what goes. Otherwise it is what passes every filter, in any state."""
    chosen = Selection(about=about)
    mentions = Mentions(Graph(space).spellings(about)) if about else None
    project = space.named_project
    only_about = not (tags or kinds or project)

    def fits(record: Record) -> bool:
        return (
            record.kind in (kinds or MemoryKind)
            and set(tags) <= set(record.tags)
            and project in (None, record.project)
        )

    def consider(item: Record | LogEntry) -> None:
        cancelling.check()
        if isinstance(item, Record):
            if fits(item) and mentions and _names_it(item, mentions):
                chosen.records[item.id] = item
        elif mentions and _is_in_reach(item, kinds, tags, project) and mentions.in_entry(item):
            if item.log != "projects":
                chosen.entries.append(item)
            elif only_about:
                chosen.remains.append(
                    f"The project {item.topic!r} has it in its name or path. See `wellkept projects`."
                )

    if mentions and not ids:
        space.store.dump([space.name], consider)
        chosen.records |= _replies(space, list(chosen.records.values()))
    elif not ids:
        where = space.own(kinds=kinds, tags=tags, projects=[project] if project else None)
        chosen.records = {record.id: record for record in space.store.find(where)}
    named = [space.get_own(memory_id) for memory_id in ids]
    if stray := [record.id for record in named if not fits(record)]:
        raise InvalidInputError(
            f"memory_ids: {stray[0]} is not of the project, kinds or tags that were given."
        )
    if is_under_way(space):
        chosen.remains.append(
            "An import is under way, and what it holds is not reached. Try again when it ends."
        )
    if space.also_read:
        chosen.remains.append(
            f"Workspaces that are only read from here are not changed: {', '.join(space.also_read)}."
        )
    chosen.records = erase.with_what_goes_too(
        space, [*named, *chosen.records.values()], with_facts=bool(named) and not about
    )
    chosen.remains = list(dict.fromkeys(chosen.remains))
    return chosen


def forget(space: Workspace, chosen: Selection) -> tuple[list[str], list[str]]:
    """Returns the ids that were erased, and where copies may remain."""
    with space.writing():
        present = {record.id: record for record in space.store.find(space.own(ids=list(chosen.records)))}
        mentions = Mentions(Graph(space).spellings(chosen.about)) if chosen.about else None
        forgotten = erase.delete_exactly(space, present, spare_the_rest=bool(mentions))
        by_topic: dict[LogFilter, list[str]] = {}
        for entry in chosen.entries:
            by_topic.setdefault(LogFilter(space.name, entry.log, entry.topic), []).append(entry.id)
        for where, ids in by_topic.items():
            space.store.trim_log(LogFilter(where.workspace, where.log, where.topic, ids))
        _refresh_guidelines(space, chosen.entries)
    return forgotten.erased, forgotten.warnings + chosen.remains + space.store.scrub()


def _names_it(record: Record, mentions: Mentions) -> bool:
    if record.kind is MemoryKind.TOOL:  # A guideline is written again from the calls that are left.
        return mentions.in_text(f"{record.cue}\n{record.guideline.advice}")
    return mentions.in_record(record) or any(
        mentions.in_text(link.note) for link in record.links if link.note
    )


def _is_in_reach(
    entry: LogEntry, kinds: Sequence[MemoryKind] | None, tags: Sequence[str], project: str | None
) -> bool:
    if entry.log == "calls":
        return MemoryKind.TOOL in (kinds or MemoryKind) and not tags and project in (None, entry.cause_by)
    return not (kinds or tags or project)


def _replies(space: Workspace, records: Sequence[Record]) -> dict[str, Record]:
    """What the assistant answered to a message is about the same, in whatever words."""
    asked = [
        one
        for one in records
        if one.kind is MemoryKind.MESSAGE and one.speaker != ASSISTANT and not one.said.digest
    ]
    positions = [(one.thread, (one.position or 0) + 1) for one in asked if one.thread]
    found = space.store.find(space.own(kinds=[MemoryKind.MESSAGE], positions=positions)) if positions else []
    return {reply.id: reply for reply in found if reply.speaker == ASSISTANT}


def _refresh_guidelines(space: Workspace, erased: Sequence[LogEntry]) -> None:
    for tool, project in {(entry.topic, entry.cause_by or None) for entry in erased if entry.log == "calls"}:
        if space.store.count_log(calls_of(space, tool, project)):
            refresh(space, tool, project)
        else:
            guidelines = space.store.find(space.own(kinds=[MemoryKind.TOOL], projects=[project]))
            space.store.delete(space.own(ids=[record.id for record in guidelines if record.cue == tool]))
