"""Forgetting many memories at once: by id, subject, tag, kind or project."""

from collections import Counter

from wellkept.memory.core.batches import sweep
from wellkept.memory.facade.threads import in_thread
from wellkept.memory.facade.views import Views
from wellkept.memory.forgetting.selection import Selection, forget, select
from wellkept.memory.projects.manage import existing
from wellkept.memory.transcripts.spooled import drain
from wellkept.models.arguments import Kinds, Name, Names, Tags, checked
from wellkept.models.entries import Erasure, MemoryEntry
from wellkept.models.enums import MemoryKind
from wellkept.models.errors import InvalidInputError

_MOST_PREVIEWS = 10
_OUT_OF_REACH = (
    "Clients' own transcripts, your exports and backups, and files that were imported are not changed."
)
_ONLY_THESE = "Only these ids go. Logs and other memories that name the subject stay."
_NOT_SHOWN = "Nothing was erased, as this had not been shown yet. Send the same call again to erase it."


class Forgetting(Views):
    _previews: dict[object, Selection]  # In memory only, since they hold what is to be forgotten.

    @checked
    def forget_memories(
        self,
        memory_ids: Names[Name] | None = None,
        *,
        about: Name | None = None,
        tags: Tags | None = None,
        kinds: Kinds | None = None,
        dry_run: bool | None = None,
    ) -> Erasure:
        """Erase memories in any state, for good. In a view from `in_project`, only that project's.

        Without ids it only shows what would go. To confirm, give the ids that it showed, or make the same
        call with `dry_run=False`. What was stored in between stays.

        Args:
            about: A subject, or any words. It reaches every memory, message and log entry that names it.
            tags: A memory has all of them.
        """
        space = self._space
        if not (memory_ids or about or tags or kinds or space.named_project):
            raise InvalidInputError("Say what to forget: give memory_ids, about, tags, kinds or project.")
        if space.named_project:
            existing(space, space.named_project)
        if not space.read_only:
            drain(space.engine)
            sweep(space)
        wanted = [MemoryKind(kind) for kind in kinds or ()]
        key = (space.name, space.author, about, tuple(tags or ()), tuple(wanted), space.named_project)
        erasing = bool(memory_ids) if dry_run is None else not dry_run
        if memory_ids:
            chosen = select(space, memory_ids, about, tags or (), wanted or None)
            shown = self._shown_with(memory_ids)
            if shown and len(shown.records) == len(set(memory_ids)):
                chosen = shown  # Its log entries were shown too, and go with them.
            elif about or (shown and shown.entries):
                chosen.remains.append(_ONLY_THESE)
        elif erasing and key in self._previews:
            chosen = self._previews[key]
        else:
            chosen = self._previews[key] = select(space, (), about, tags or (), wanted or None)
            for old in list(self._previews)[:-_MOST_PREVIEWS]:
                self._previews.pop(old, None)
            return _erasure(chosen, None, [*chosen.remains, *([_NOT_SHOWN] if erasing else [])])
        if not erasing:
            return _erasure(chosen, None, chosen.remains)
        erased, remains = forget(space, chosen)
        for stale in [
            one
            for one, preview in list(self._previews.items())
            if preview is chosen or preview.records.keys() & erased
        ]:
            self._previews.pop(stale, None)
        return _erasure(chosen, erased, remains)

    aforget_memories = in_thread(forget_memories)

    def _shown_with(self, ids: list[str]) -> Selection | None:
        """The latest preview that had all of these memories."""
        for shown in reversed(list(self._previews.values())):
            if shown.records.keys() >= set(ids) and shown.records[ids[0]].workspace == self.workspace:
                return shown
        return None


def _erasure(chosen: Selection, erased: list[str] | None, remains: list[str]) -> Erasure:
    return Erasure(
        dry_run=erased is None,
        memories=[MemoryEntry.of(record) for record in chosen.records.values()] if erased is None else [],
        memory_ids=list(chosen.records) if erased is None else erased,
        log_entries=dict(Counter(entry.log for entry in chosen.entries)),
        remains=[*remains, _OUT_OF_REACH],
    )
