"""Tool memory: each tool's recent calls, and the guideline drawn from them."""

from wellkept.memory.core.assist import Assistant
from wellkept.memory.facade.threads import in_thread
from wellkept.memory.facade.views import Part
from wellkept.memory.tool_use import assisted
from wellkept.memory.tool_use.log import as_kept, log_calls, read_calls
from wellkept.models.arguments import Name, Names, checked
from wellkept.models.enums import MemoryKind
from wellkept.models.recollection import Recollection
from wellkept.models.records import ACTIVE, Record, fingerprint
from wellkept.models.tool_calls import CallsRecorded, Guideline, ToolCall, ToolCalls


class ToolMemory(Part):
    @checked
    def record(self, calls: ToolCalls) -> CallsRecorded:
        """Log the calls and bring their tools' guidelines up to date. Identical repeats count."""
        space = self._space
        masker = space.masker()
        kept = [as_kept(space, ToolCall.model_validate(call), masker) for call in calls]
        warnings = masker.warnings
        advice = assisted.review(Assistant(space, warnings), space, kept)
        with space.writing():
            counts = log_calls(space, kept, advice)
        return CallsRecorded(recorded=counts.total(), tools=dict(counts), warnings=warnings)

    @checked
    def guidelines(self, tool_names: Names[Name] | None = None) -> list[Guideline]:
        """One for each tool that is named, or for every known tool, the last used first.

        A project's own guideline goes before the general one.
        """
        space = self._space
        keys = [fingerprint(MemoryKind.TOOL, name) for name in tool_names] if tool_names else None
        found = space.store.find(space.visible(kinds=[MemoryKind.TOOL], fingerprints=keys, states=ACTIVE))
        here = space.project.name if space.project else None
        known: dict[str, Guideline | None] = dict.fromkeys(record.cue for record in found)
        for record in sorted(
            found, key=lambda one: (one.workspace == space.name, one.project == here, one.updated_at)
        ):
            known[record.cue] = _guideline(record)
        return [
            known.get(name) or Guideline(tool_name=name, text=f"There is no history for {name}.")
            for name in dict.fromkeys(tool_names or known)
        ]

    @checked
    def calls(self, tool_name: Name) -> list[ToolCall]:
        """The calls that a tool's guideline is drawn from, oldest first."""
        return read_calls(self._space, tool_name, self.guidelines([tool_name])[0].project)

    @checked
    def cures(self, error: str) -> Recollection:
        """What got past this error before. Empty for a new one. It needs no model."""
        return Recollection()

    arecord = in_thread(record)
    aguidelines = in_thread(guidelines)


def _guideline(record: Record) -> Guideline:
    statistics = record.guideline.statistics
    return Guideline(
        id=record.id, tool_name=record.cue, text=record.body, statistics=statistics, project=record.project
    )
