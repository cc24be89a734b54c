"""Tool memory: each tool's recent calls, and the guideline drawn from them."""

from wellkept.memory.core.assist import Assistant
from wellkept.memory.facade.threads import in_thread
from wellkept.memory.facade.views import Part
from wellkept.memory.recall import budget
from wellkept.memory.recall.cures import TOKENS_OF_CURES, for_a_failure
from wellkept.memory.tasks.calls import record_kept
from wellkept.memory.tool_use import assisted, upkeep
from wellkept.memory.tool_use.intake import kept_calls
from wellkept.memory.tool_use.log import read_calls
from wellkept.models.arguments import Name, Names, checked
from wellkept.models.enums import MemoryKind
from wellkept.models.recollection import Recollection
from wellkept.models.records import ACTIVE, Record, fingerprint
from wellkept.models.tool_calls import CallsRecorded, Guideline, ToolCall, ToolCalls


class ToolMemory(Part):
    @checked
    def record(self, calls: ToolCalls) -> CallsRecorded:
        """Log the calls, learn cures from them, and bring their tools' guidelines up to date.

        Give them in the order in which they were made, at once or one at a time. Identical repeats count,
        unless they have the same `call_id`. A call that was denied or interrupted is left out.
        """
        space = self._space
        warnings: list[str] = []
        kept = kept_calls(space, map(ToolCall.model_validate, calls), warnings)
        advice = assisted.review(Assistant(space, warnings), space, kept)
        stored = record_kept(space, kept)
        upkeep.catch_up(space, stored.guidelines, advice)
        return CallsRecorded(recorded=stored.counts.total(), tools=dict(stored.counts), warnings=warnings)

    @checked
    def guidelines(self, tool_names: Names[Name] | None = None) -> list[Guideline]:
        """One for each tool or shell program that is named, or for every known tool, the last used first.

        A project's own guideline goes before the general one.
        """
        space = self._space
        keys = [fingerprint(MemoryKind.TOOL, name) for name in tool_names] if tool_names else None
        found = space.store.find(space.visible(kinds=[MemoryKind.TOOL], fingerprints=keys, states=ACTIVE))
        here = space.project.name if space.project else None
        known = {record.cue: record for record in found}
        for record in sorted(
            found, key=lambda one: (one.workspace == space.name, one.project == here, one.updated_at)
        ):
            known[record.cue] = record
        return [
            _guideline(upkeep.up_to_date(space, known[name]))
            if name in known
            else Guideline(tool_name=name, text=f"There is no history for {name}.")
            for name in dict.fromkeys(tool_names or known)
        ]

    @checked
    def calls(self, tool_name: Name) -> list[ToolCall]:
        """The calls that a tool's guideline is drawn from, oldest first."""
        return read_calls(self._space, tool_name, self.guidelines([tool_name])[0].project)

    @checked
    def cures(self, error: str) -> Recollection:
        """What made the same command pass when it last failed for this cause, the likeliest to work first.

        `error` is a failed call's whole output. Only sure cures are given, so the result can go into a prompt
        unasked. No model is loaded.
        """
        space = self._space
        return budget.fit(space, for_a_failure(space, error), TOKENS_OF_CURES)

    arecord = in_thread(record)
    aguidelines = in_thread(guidelines)


def _guideline(record: Record) -> Guideline:
    statistics = record.guideline.statistics
    return Guideline(
        id=record.id, tool_name=record.cue, text=record.body, statistics=statistics, project=record.project
    )
