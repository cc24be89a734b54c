"""Finding the stored answers that may fit a question, and comparing each with it."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from wellkept.inference.judge import Judge
from wellkept.language.wording import plain_form, split
from wellkept.memory.answers.compare import Comparison, compare
from wellkept.memory.answers.reuse import caution
from wellkept.memory.core.workspace import Workspace
from wellkept.models.decisions import RetrievalResult
from wellkept.models.entries import MemoryEntry
from wellkept.models.enums import MemoryKind, MemoryScope
from wellkept.models.records import ACTIVE, Hit, Record, fingerprint

# Scores, on the scale of the thresholds. Search alone never reaches a replay.
_RELATED, _CLOSE, _CLOSEST, _SAME = 0.70, 0.80, 0.84, 0.87
_SCORE_AT_STRENGTH = {0.0: 0.0, 0.55: _RELATED, 0.75: _CLOSE, 1.5: _CLOSEST}
_BODY_SHARE = 0.85  # A match in the response says less than one in the question.
_JUDGED_FROM = 0.65  # Cosine. Below it the judge has nothing but mistakes to add.
_MOST_JUDGED = 2
_LEAST_CANDIDATES = 8


# Takes the question, how many answers are wanted, and a list for warnings.
Search = Callable[[str, int, list[str]], list[tuple[Hit, Record]]]


class Candidate(NamedTuple):
    result: RetrievalResult
    record: Record


def candidates(
    space: Workspace,
    search: Search,
    query: str,
    scopes: Sequence[MemoryScope] | None,
    top_k: int,
    warnings: list[str],
) -> list[Candidate]:
    where: dict[str, Any] = {"kinds": [MemoryKind.ANSWER], "states": ACTIVE, "scopes": scopes or None}
    near = search(query, max(top_k, _LEAST_CANDIDATES), warnings)
    near = near[:top_k] + [(hit, record) for hit, record in near[top_k:] if _relatedness(hit) >= _CLOSE]
    identical = space.store.find(space.visible(fingerprints=[fingerprint(MemoryKind.ANSWER, query)], **where))

    def get_judge() -> Judge | None:
        if not (judge := space.engine.judge.get(wait=space.engine.wait_for_models)):
            warnings.append(f"Only the same wording can replay: {space.engine.judge.problem}.")
        return judge

    found = [_candidate(space, query, record, None, Comparison(1.0)) for record in identical]
    judged = 0
    for hit, record in near:
        if record.cue == query:
            continue
        # Once one question has matched, only a later answer can still matter.
        settled = any(
            result.same_meaning and other.at >= record.at and other.project == record.project
            for result, other in found
        )
        worth_judging = judged < _MOST_JUDGED and not settled and (hit.similarity or 0) >= _JUDGED_FROM
        comparison = compare(
            record.cue, query, get_judge if worth_judging else lambda: None, hit.similarity or 0
        )
        if comparison.judged:
            judged += 1
        found.append(_candidate(space, query, record, hit, comparison))
    _outdate_earlier_answers(space, [result for result, _ in found if result.same_meaning])
    if all(hit.similarity is None for hit, _ in near):  # Without models, only an identical question replays.
        for result, record in found:
            result.same_meaning &= record.cue == query
    return found


def _relatedness(hit: Hit) -> float:
    strength = hit.strength * (_BODY_SHARE if hit.part else 1)
    return float(np.interp(strength, list(_SCORE_AT_STRENGTH), list(_SCORE_AT_STRENGTH.values())))


def _candidate(
    space: Workspace, query: str, record: Record, hit: Hit | None, comparison: Comparison
) -> Candidate:
    same = comparison.sameness > 0
    score = _SAME + (1 - _SAME) * comparison.sameness if same or hit is None else _relatedness(hit)
    differs = comparison.look_alike or comparison.opposite
    if differs and score > _CLOSE:  # A rewording, even an unproven one, is of more use.
        score = (score + _CLOSE) / 2
        if not _holds_every_word(record.cue, query):
            score = (score + _CLOSE) / 2  # For "turn on", "turn off" is of less use than "turn on, on Linux".
    result = RetrievalResult(
        entry=MemoryEntry.of(record),
        semantic_score=score,
        keyword_score=hit.keyword if hit else 1.0,
        same_meaning=same,
        differences=list(comparison.differences),
        look_alike=comparison.look_alike,
        caution=caution(record, space.engine.zone),
        passage=hit.passage if hit and hit.passage not in record.cue else "",
    )
    return Candidate(result, record)


def _outdate_earlier_answers(space: Workspace, same: list[RetrievalResult]) -> None:
    """One question may have been answered twice, in other words. The earlier answer must not replay."""
    if not same:
        return
    latest = max(same, key=lambda result: _precedence(space, result.entry))
    rivals = [result for result in same if result.entry.response != latest.entry.response]
    if any(
        r.semantic_score > latest.semantic_score and r.entry.project == latest.entry.project for r in rivals
    ):
        latest.caution = latest.caution or "an earlier answer to the same question differs from it"
    for rival in rivals:
        rival.same_meaning, rival.semantic_score = False, _CLOSEST
        rival.caution = "a later answer to the same question differs from it"


def _precedence(space: Workspace, entry: MemoryEntry) -> tuple[bool, bool, datetime]:
    """This workspace's answer, then this project's, then the latest. Outside a project, a general one."""
    here = space.project.name if space.project else None
    return entry.workspace == space.name, entry.project == here, entry.at


def _holds_every_word(stored: str, asked: str) -> bool:
    held, wanted = ({word.root for word in split(plain_form(text[:1500]))} for text in (stored, asked))
    return wanted <= held
