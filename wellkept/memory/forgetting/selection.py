"""Choosing what to forget, and narrowing a plan that was shown to what is confirmed."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from wellkept.memory.core import marks
from wellkept.memory.core.batches import is_under_way
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.forgetting.belonging import add_drawn_facts, add_what_belongs
from wellkept.memory.forgetting.copies import add_copies
from wellkept.memory.forgetting.mentions import Mentions, words_of
from wellkept.memory.forgetting.plan import InStore, Plan
from wellkept.memory.forgetting.remains import add_what_stays, listed
from wellkept.memory.subjects.graph import Graph
from wellkept.memory.transcripts.unsaid import labels_of
from wellkept.models import cancelling
from wellkept.models.enums import MemoryKind
from wellkept.models.errors import InvalidInputError
from wellkept.models.records import DIGEST_POSITION, LogEntry, Record, fingerprint

# What a person decides by. Being read or being compared with other facts changes none of these.
_SHOWN = {"title", "cue", "body", "tags", "metadata", "project", "pinned", "state"}


@dataclass(frozen=True)
class Request:
    """Given `ids`, those are what goes. Otherwise it is what passes every filter, in any state."""

    ids: tuple[str, ...] = ()
    about: str | None = None
    tags: tuple[str, ...] = ()
    kinds: tuple[MemoryKind, ...] = ()
    projects: tuple[str | None, ...] | None = None  # A None among them stands for no project.

    def allows(self, item: Record | LogEntry) -> bool:
        if isinstance(item, Record):
            fits = item.kind in (self.kinds or MemoryKind) and set(self.tags) <= set(item.tags)
        else:
            fits = not self.tags and (
                not self.kinds or (item.log == "calls" and MemoryKind.TOOL in self.kinds)
            )
        return fits and (self.projects is None or _project_of(item) in self.projects)


def select(space: Workspace, request: Request) -> Plan:
    held = InStore(space)
    plan = Plan(mentions=Mentions(Graph(space).spellings(request.about)) if request.about else None)
    for record in map(space.get_own, request.ids):
        if not request.allows(record):
            raise InvalidInputError(
                f"memory_ids: {record.id} is not of the project, kinds or tags that were given."
            )
        plan.erase(record, "named")
    if not request.ids and plan.mentions:
        _scan(space, request, plan, plan.mentions)
    elif not request.ids:
        for record in held.find(kinds=request.kinds or None, tags=request.tags, projects=request.projects):
            plan.erase(record, "filter")
        plan.erase_entries(list(filter(request.allows, held.log("activity"))))
    plan.in_reach = replace(request, tags=()).allows
    add_what_belongs(plan, held)
    add_copies(plan, held)
    add_what_stays(space, plan)
    if is_under_way(space):
        plan.remains.append(
            "An import is under way, and what it holds is not reached. Try again when it ends."
        )
    if space.also_read:
        plan.remains.append(
            f"Workspaces that are only read from here are not changed: {', '.join(space.also_read)}."
        )
    return plan


def _scan(space: Workspace, request: Request, plan: Plan, mentions: Mentions) -> None:
    anywhere, elsewhere, near, paths = replace(request, projects=None), set(), [], set()

    def consider(item: Record | LogEntry) -> None:
        cancelling.check()
        if not anywhere.allows(item):
            return
        is_digest = isinstance(item, Record) and item.is_digest
        text = words_of(item) + "\n".join(
            ["", *labels_of(item)] if isinstance(item, Record) and is_digest else []
        )
        if not (words := mentions.in_text(text)):
            if (
                isinstance(item, Record)
                and not is_digest
                and request.allows(item)
                and mentions.nearly_in(text)
            ):
                near.append(item.id)
        elif isinstance(item, LogEntry) and item.log == "projects":
            paths.add(item.topic)
        elif not request.allows(item):
            elsewhere.add(_project_of(item) or "no project")
        elif isinstance(item, LogEntry):
            plan.erase_entries([item])
        elif is_digest or (item.kind is MemoryKind.TOOL and not mentions.in_text(item.cue)):
            plan.summaries.append(item.id)
        else:
            plan.erase(item, "words", words)

    space.store.dump([space.name], consider)
    plan.near = near
    if elsewhere:
        plan.remains.append(
            f"It is also named outside this project, and stays there: {listed(elsewhere)}. "
            "Give the project * to reach all."
        )
    if paths:
        plan.remains.append(
            f"It is in the name or path of a project: {listed(paths)}. See `wellkept projects`."
        )


def narrow(space: Workspace, shown: Plan, spare: Collection[str], *, with_entries: bool = True) -> Plan:
    """What was shown and is not spared, as the store now has it. Refuses if one of those has changed."""
    held = InStore(space)
    allowed = {*shown.steps, *map(marks.of, shown.entries.values())}.difference(spare)
    now = {record.id: record for record in held.find(ids=[key for key in shown.steps if key in allowed])}
    if changed := [key for key, record in now.items() if version(record) != version(shown.steps[key].record)]:
        raise InvalidInputError(
            f"Nothing was erased, as these have changed since they were shown: {listed(changed)}. Look again."
        )
    plan = Plan(mentions=shown.mentions, summaries=shown.summaries, in_reach=shown.in_reach)
    plan.spared = {*shown.spared, *spare}
    for key, step in shown.steps.items():
        if key in now and not step.after and step.because not in ("quotes", "summary"):
            plan.erase(now[key], step.because, step.words)
    plan.erase_entries([one for one in shown.entries.values() if with_entries and _goes(one, plan)])
    # A fact that was drawn in the meantime has only the words of a message that was shown.
    add_drawn_facts(plan, held)
    # A conversation that was captured in the meantime may have a digest by now.
    threads = [record.thread for record in now.values() if record.kind is MemoryKind.MESSAGE]
    allowed.update(
        one.id for one in held.find(positions=[(thread, DIGEST_POSITION) for thread in {*threads} if thread])
    )
    plan.shown = allowed
    add_copies(plan, held)
    return plan


def _goes(entry: LogEntry, plan: Plan) -> bool:
    """What a memory was used for goes or stays with that memory."""
    return entry.log != "activity" or entry.cause_by not in plan.spared


def version(record: Record) -> str:
    """Digests and guidelines change with every turn, and are written again from whatever is left."""
    is_summary = record.is_digest or record.kind is MemoryKind.TOOL
    return fingerprint(record.id, "" if is_summary else record.model_dump_json(include=_SHOWN))


def _project_of(item: Record | LogEntry) -> str | None:
    if isinstance(item, Record):
        return item.project
    return item.cause_by or None if item.log == "calls" else item.data.get("project")
