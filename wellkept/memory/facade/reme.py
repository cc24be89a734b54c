"""A workspace's task, personal and tool memories, as ReMe's objects. Answers and projects are left alone."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from wellkept.memory.core import history
from wellkept.memory.core.access import open_workspace
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facade.views import Part
from wellkept.memory.forgetting.erase import forget
from wellkept.memory.transfer.reme_objects import KINDS, from_reme, to_reme
from wellkept.memory.transfer.restore import Item, restore
from wellkept.models.enums import MemoryKind
from wellkept.models.errors import InvalidInputError, ModelError
from wellkept.models.records import ACTIVE, Filter, LogFilter, Record

Objects = list[dict[str, Any]]
_WITH_EVIDENCE = (*KINDS, MemoryKind.MESSAGE)


class RemeObjects(Part):
    def get(self, ids: Sequence[str], query: str = "") -> Objects:
        """In that order. With a `query`, `score` is its cosine with `when_to_use`, as in ReMe's searches."""
        space = self._space
        records = {record.id: record for record in space.store.find(space.readable(ids=ids))}
        found = [to_reme(space, records[one]) for one in dict.fromkeys(ids) if one in records]
        with suppress(ModelError):
            if query and found and (embedder := space.engine.embedder.get()):
                asked, *cues = embedder.embed_all([query, *(one["when_to_use"] for one in found)])
                for one, cue in zip(found, cues, strict=True):
                    one["score"] = round(float(asked @ cue), 4)
        return found

    def all(self, *, for_a_dump: bool = False) -> Objects:
        """The oldest first. ReMe has no field for messages, so in a dump they ride on the last object."""
        space = self._space
        found = [
            to_reme(space, record) for record in space.store.find(_own(space, KINDS, states=ACTIVE))[::-1]
        ]
        if for_a_dump and (said := space.store.find(_own(space, [MemoryKind.MESSAGE]))):
            if not found:
                raise InvalidInputError(
                    f"{space.name!r} holds only messages. `wellkept export` writes those out."
                )
            found[-1]["messages"] = [message.model_dump(mode="json") for message in reversed(said)]
        return found

    def copy_from(self, workspace: str) -> int:
        """Returns how many active objects were copied."""
        space = self._space
        space.require_writable()
        source = open_workspace(space, json.dumps([workspace.replace(",", "%2C")]))
        if not (records := source.store.find(_own(source, _WITH_EVIDENCE))[::-1]):
            raise InvalidInputError(f"src_workspace_id: {source.name!r} holds nothing to copy.")
        items: list[Item] = [*records, *source.store.read_log(_calls(source))]
        with space.writing():
            space.store.delete(_own(space, _WITH_EVIDENCE, ids=[record.id for record in records]))
            restore([(space, [item.model_copy(update={"workspace": space.name}) for item in items])])
        return sum(record.kind in KINDS and record.current_state in ACTIVE for record in records)

    def load(self, dump: str, name: str, warnings: list[str]) -> int:
        """Replace the objects by those of a dump, all or none. Returns how many it held."""
        from wellkept.memory.transfer.formats import convert, json_records  # Not needed at a server's start.

        space = self._space
        masker = space.masker()
        items = [
            item
            for location, line in json_records(dump, name)
            for item in convert(from_reme, space, line, masker, f"{name}, {location}")
        ]
        if not (records := [item for item in items if isinstance(item, Record)]):
            raise InvalidInputError(f"{name} holds no memories. Nothing was changed.")
        with space.writing():
            kept = _unchanged(space, records)
            _empty(space)
            restore([(space, [*kept, *items])])
        warnings += masker.warnings + space.store.scrub()
        return sum(record.kind in KINDS for record in records)

    def delete(self, ids: Sequence[str] | None, warnings: list[str]) -> int:
        """Erase those objects, or with None all of them. Returns how many records went."""
        space = self._space
        if ids is not None:
            forgotten = forget(
                space, [record.id for record in space.store.find(space.own(kinds=_WITH_EVIDENCE, ids=ids))]
            )
            warnings += forgotten.warnings
            return len(forgotten.erased)
        with space.writing(index=False):
            count = _empty(space)
            space.store.trim_log(LogFilter(space.name, "forgotten"))  # The workspace starts afresh.
        warnings += space.store.scrub()
        return count


def _own(space: Workspace, kinds: Sequence[MemoryKind], **conditions: Any) -> Filter:
    return space.own(kinds=kinds, projects=[None], **conditions)


def _calls(space: Workspace) -> LogFilter:
    return LogFilter(space.name, "calls", causes=[""])


def _unchanged(space: Workspace, loaded: Sequence[Record]) -> list[Record]:
    """A dump has no history. Where it agrees with the store, the fuller record stays."""
    stored = {record.id: record for record in space.store.find(_own(space, KINDS[:2], states=ACTIVE))}
    kept = []
    for record in loaded:
        if (known := stored.get(record.id)) and (known.cue, known.body) == (record.cue, record.body):
            if known.kind is MemoryKind.TASK:
                known.details.frequency, known.details.utility = (
                    record.details.frequency,
                    record.details.utility,
                )
            kept += [known, *history.predecessors(space, known)]
    return kept


def _empty(space: Workspace) -> int:
    space.store.trim_log(_calls(space))
    return space.store.delete(_own(space, _WITH_EVIDENCE))
