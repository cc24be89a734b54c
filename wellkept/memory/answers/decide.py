"""From candidates to a decision: replay, restore, verify or none."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from wellkept.memory.answers import journal
from wellkept.memory.answers.candidates import ComparedAnswer, candidates
from wellkept.memory.answers.outdated import later_answer, later_note
from wellkept.memory.answers.policy import DecisionPolicy, DefaultPolicy
from wellkept.memory.answers.reuse import needs_context
from wellkept.memory.core.workspace import Workspace
from wellkept.models import clock
from wellkept.models.decisions import MemoryDecision, RetrievalResult
from wellkept.models.entries import MemoryEntry
from wellkept.models.enums import MemoryAction, MemoryKind, MemoryScope, Mode
from wellkept.models.errors import StoreError
from wellkept.models.personal import Fact


@dataclass(frozen=True)
class Decider:
    policy: DecisionPolicy
    replay_threshold: float
    restore_threshold: float
    verify_threshold: float

    def resolve(
        self,
        space: Workspace,
        query: str,
        mode: Mode,
        top_k: int,
        scopes: Sequence[MemoryScope] | None,
        enable_verify: bool,
        longest_replay: int | None,
    ) -> MemoryDecision:
        warnings: list[str] = []
        question = space.masker().text(query).strip()
        found = candidates(space, question, scopes, top_k, warnings)
        decision = MemoryDecision(
            action=MemoryAction.NONE, query=query, confidence=0, warnings=list(dict.fromkeys(warnings))
        )
        if not found:
            decision.reason = "Nothing stored is close to this question."
            decision.reasons = [decision.reason]
            return _recorded(space, question, decision)
        for result, _, _ in found:
            result.final_score = self.policy.score(result.entry, result.semantic_score, result.keyword_score)
        found.sort(key=lambda one: one.result.final_score, reverse=True)
        results = [one.result for one in found[:top_k]]
        for rank, result in enumerate(results, 1):
            result.rank = rank
        best = results[0]
        if best.same_meaning or best.decision_score >= self.restore_threshold:
            _doubt_if_outdated(space, found[0], scopes)
        chosen, decision.confidence, reason = self.policy.select_action(
            results,
            replay_threshold=self.replay_threshold,
            restore_threshold=self.restore_threshold,
            verify_threshold=self.verify_threshold,
        )
        decision.action, decision.reasons = MemoryAction(chosen), [reason]
        _apply_mode(decision, best, mode, enable_verify)
        if decision.action is MemoryAction.REPLAY and (
            veto := _veto(space, question, found[0], longest_replay)
        ):
            decision.action = MemoryAction.NONE if mode is Mode.REPLAY else MemoryAction.RESTORE
            decision.reasons.append(veto)
        return _recorded(space, question, self._complete(decision, results))

    def _complete(self, decision: MemoryDecision, results: list[RetrievalResult]) -> MemoryDecision:
        best = results[0]
        explainer = self.policy if isinstance(self.policy, DefaultPolicy) else DefaultPolicy()
        decision.scores = explainer.score_breakdown(best.entry, best.semantic_score, best.keyword_score)
        decision.scores |= {"policy_score": best.final_score, "final_score": decision.confidence}
        decision.reason = " ".join(decision.reasons)
        if decision.action is MemoryAction.NONE:
            decision.near_misses = results
            return decision
        decision.context = [best, *(r for r in results[1:] if r.decision_score >= self.restore_threshold)]
        decision.differences = best.differences
        if decision.action is MemoryAction.RESTORE:
            decision.matched = [result.entry.id for result in decision.context]
        else:
            decision.memory, decision.matched = best.entry, [best.entry.id]
        if decision.action is MemoryAction.REPLAY:
            decision.response = best.entry.response
        return decision


def _doubt_if_outdated(space: Workspace, best: ComparedAnswer, scopes: Sequence[MemoryScope] | None) -> None:
    result, answer, _ = best
    doubt = later_note(space, answer)
    if not doubt and result.same_meaning:
        doubt = later_answer(space, answer, scopes)
    if doubt and (cause := doubt.cause):
        result.outdated_by = MemoryEntry.of(cause) if cause.kind is MemoryKind.ANSWER else Fact.of(cause)
        result.caution = doubt.reason
    elif doubt:
        result.caution = result.caution or doubt.reason


def _apply_mode(decision: MemoryDecision, best: RetrievalResult, mode: Mode, enable_verify: bool) -> None:
    """A mode can make a decision more careful, never less."""
    action = decision.action
    if action is MemoryAction.NONE:
        return
    if action is MemoryAction.VERIFY and not enable_verify:
        action = MemoryAction.RESTORE if best.same_meaning else MemoryAction.NONE
        decision.reasons.append("Verification is turned off.")
    if mode is Mode.REPLAY and action is MemoryAction.RESTORE:
        action = MemoryAction.NONE
    elif mode in (Mode.RESTORE, Mode.VERIFY):
        action = MemoryAction(mode.value)
    if mode is not Mode.AUTO and action is not decision.action:
        decision.reasons.append(f"The mode is {mode}.")
    decision.action = action


def _veto(space: Workspace, question: str, best: ComparedAnswer, longest: int | None) -> str:
    """What no policy can overrule."""
    record = best.record
    if best.rejected:
        return "But this answer was reported as wrong for this question."
    if record.project and record.scope is MemoryScope.PROJECT and not space.project:
        return f"But it holds only in the project {record.project!r}."
    if not record.project and record.scope is MemoryScope.PROJECT and space.project:
        return "But it was stored for one project, and it is not known which."
    if needs_context(question, about_a_project=record.scope is MemoryScope.PROJECT and bool(record.project)):
        return "But the text depends on its conversation, so it may mean something else now."
    if longest is not None and len(record.body) > longest:
        return "But the answer is too long to return whole."
    return ""


def _recorded(space: Workspace, question: str, decision: MemoryDecision) -> MemoryDecision:
    replayed = decision.memory if decision.action is MemoryAction.REPLAY else None
    if not space.read_only and (replayed or space.engine.settings.decision_log):
        # Neither a full disk nor a long import must stop a read.
        with suppress(StoreError), space.writing(index=False, wait_briefly=True):
            # Not if one is another workspace's, or was forgotten meanwhile: forgetting could not reach it.
            if len(space.store.find(space.own(ids=decision.matched))) == len(decision.matched):
                journal.note(space, question, decision)
            if replayed and replayed.workspace == space.name:
                _count_use(space, replayed)
    return decision


def _count_use(space: Workspace, entry: MemoryEntry) -> None:
    for record in space.store.find(space.own(ids=[entry.id])):
        entry.access_count = record.access_count = record.access_count + 1
        entry.last_accessed_at = record.last_accessed_at = clock.now()
        space.store.save(record)
