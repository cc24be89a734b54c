"""Forgetting many memories at once: by id, subject, tag, kind or project."""

from collections.abc import Collection
from dataclasses import replace

from wellkept.memory.core import marks
from wellkept.memory.core.batches import sweep
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facade.threads import in_thread
from wellkept.memory.facade.views import Views
from wellkept.memory.forgetting.erase import carry_out
from wellkept.memory.forgetting.plan import Plan
from wellkept.memory.forgetting.preview import described
from wellkept.memory.forgetting.remains import listed
from wellkept.memory.forgetting.selection import Request, narrow, select
from wellkept.memory.projects.manage import existing
from wellkept.memory.transcripts.spooled import drain
from wellkept.models.arguments import Kinds, Name, Names, Tags, checked
from wellkept.models.enums import MemoryKind
from wellkept.models.erasure import Erasure
from wellkept.models.errors import InvalidInputError

_MOST_PREVIEWS = 10
_ONLY_THESE = "Only these ids go. Logs and other memories that name the subject stay."
_NOT_SHOWN = "Nothing was erased, as this had not been shown yet. Send the same call again to erase it."


class Forgetting(Views):
    # By workspace, author and request. In memory only, since they hold what is to be forgotten.
    _previews: dict[tuple[str, str | None, Request], Plan]

    @checked
    def forget_memories(
        self,
        memory_ids: Names[Name] | None = None,
        *,
        about: Name | None = None,
        tags: Tags | None = None,
        kinds: Kinds | None = None,
        dry_run: bool | None = None,
        spare: Names[Name] | None = None,
    ) -> Erasure:
        """Erase memories in any state, for good. In a view from `in_project`, only that project's.

        Without ids it only shows what would go or be cut. To confirm, give the ids that it showed, or make
        the same call with `dry_run=False`. It refuses if one of them has changed. What is new stays.

        Args:
            about: A subject, or any words. It reaches every memory, message and log entry that names it.
            tags: A memory has all of them.
            spare: The ids of changes in the preview that are not to be made.
        """
        space = self._space
        if not (memory_ids or about or tags or kinds or space.named_project):
            raise InvalidInputError("Say what to forget: give memory_ids, about, tags, kinds or project.")
        if space.named_project:
            existing(space, space.named_project)
        if not space.read_only:
            drain(space.engine)
            sweep(space)
        ids = tuple(one.id if (one := space.get(key)) else key for key in memory_ids or ())
        wanted = tuple(MemoryKind(kind) for kind in kinds or ())
        request = Request(ids, about, tuple(tags or ()), wanted, _projects(space, by_ids=bool(ids)))
        erasing = bool(ids) if dry_run is None else not dry_run
        if erasing and (shown := self._shown(space, request)):
            return self._erase(space, request, *shown, spare or [])
        plan = select(space, request)
        if erasing and ids:
            plan.remains += [_ONLY_THESE] if about else []
            return self._erase(space, request, request, plan, spare or [])
        if spare:
            plan = replace(narrow(space, plan, _spared(space, plan, spare)), remains=plan.remains)
        self._previews.pop(key := (space.name, space.author, request), None)
        self._previews[key] = plan
        for old in list(self._previews)[:-_MOST_PREVIEWS]:
            self._previews.pop(old, None)
        return described(plan, [*plan.remains, *([_NOT_SHOWN] if erasing else [])], dry_run=True)

    aforget_memories = in_thread(forget_memories)

    def _shown(self, space: Workspace, request: Request) -> tuple[Request, Plan] | None:
        """The latest preview of this same call, or else the latest in which all of its ids would go."""
        if plan := self._previews.get((space.name, space.author, request)):
            return request, plan
        for (name, author, asked), plan in reversed(list(self._previews.items())) if request.ids else ():
            erased = plan.erased
            if (name, author) == (space.name, space.author) and all(
                key in erased and request.allows(erased[key]) for key in request.ids
            ):
                return asked, plan
        return None

    def _erase(
        self, space: Workspace, request: Request, asked: Request, shown: Plan, spare: Collection[str]
    ) -> Erasure:
        left_out = shown.erased.keys() - request.ids if request != asked else set()
        spared = _spared(space, shown, spare) | {
            key for key in left_out if shown.steps[key].because != "summary"
        }
        self._previews.pop((space.name, space.author, asked), None)  # After a refusal too.
        with space.writing():
            plan = narrow(space, shown, spared, with_entries=not left_out)
            remains = [*shown.remains, *carry_out(space, plan).warnings]
        for key, other in list(self._previews.items()):
            if other.steps.keys() & plan.steps.keys():
                self._previews.pop(key, None)
        if left_out:
            remains.append(_ONLY_THESE)
        elif not asked.ids and (new := _since(select(space, asked), shown, spared)):
            remains.append(f"These were stored after the preview, and stay: {listed(new)}. Look again.")
        return described(plan, remains + space.store.scrub(), dry_run=False)


def _projects(space: Workspace, *, by_ids: bool) -> tuple[str | None, ...] | None:
    """In a project that nobody named, a filter reaches what a read there would see."""
    if space.named_project:
        return (space.named_project,)
    return (space.project.name, None) if space.project and not by_ids else None


def _spared(space: Workspace, plan: Plan, spare: Collection[str]) -> set[str]:
    known = {*plan.steps, *map(marks.of, plan.entries.values())}
    ids = {key if key in known or not (record := space.get(key)) else record.id for key in spare}
    if unknown := ids - known - plan.spared:
        raise InvalidInputError(f"spare: the preview has no {listed(unknown)}. Nothing was erased.")
    return ids


def _since(now: Plan, shown: Plan, spared: Collection[str]) -> set[str]:
    new = {key for key, step in now.steps.items() if step.because in ("words", "filter", "summary")}
    logged = (entry for key, entry in now.entries.items() if key not in shown.entries)
    new.update(marks.of(entry) for entry in logged if entry.log != "activity")
    return new.difference(shown.steps, spared, shown.spared)
