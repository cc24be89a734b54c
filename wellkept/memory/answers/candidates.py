"""Finding the stored answers that may fit a question, and comparing each with it."""

from collections.abc import Sequence

import numpy as np

from wellkept.inference.judge import Judge
from wellkept.memory.answers.compare import Comparison, compare
from wellkept.memory.answers.reuse import caution
from wellkept.memory.workspace import Workspace
from wellkept.models.decisions import RetrievalResult
from wellkept.models.entries import MemoryEntry
from wellkept.models.enums import MemoryKind, MemoryScope
from wellkept.models.records import ACTIVE, Hit, Record, fingerprint

# Search strength to the scale of the thresholds. Search alone never reaches a replay.
_STRENGTHS, _SCORES = (0.0, 0.55, 0.75, 1.5), (0.0, 0.70, 0.80, 0.84)
_BODY_SHARE = 0.85  # A match in the response says less than one in the question.
_JUDGED_FROM = 0.65  # Cosine. Below it the judge has nothing but mistakes to add.
_MOST_JUDGED = 2
_LEAST_CANDIDATES = 8


def candidates(
    space: Workspace, query: str, scopes: Sequence[MemoryScope] | None, top_k: int, warnings: list[str]
) -> list[tuple[RetrievalResult, Record]]:
    where = {"kinds": [MemoryKind.ANSWER], "states": ACTIVE, "scopes": scopes or None}
    wanted = max(top_k, _LEAST_CANDIDATES)
    hits = space.search(query, space.readable(**where), wanted, warnings)
    found: list[tuple[Hit | None, Record]] = list(space.load(hits[:wanted]))
    identical = space.store.find(
        space.readable(fingerprints=[fingerprint(MemoryKind.ANSWER, query)], **where)
    )
    found = [(None, record) for record in identical] + [pair for pair in found if pair[1].cue != query]

    def get_judge() -> Judge | None:
        if not (judge := space.engine.judge.get(wait=space.engine.patient)):
            warnings.append(f"Only the same wording can replay: {space.engine.judge.problem}.")
        return judge

    results: list[tuple[RetrievalResult, Record]] = []
    judged = 0
    for hit, record in found:
        if hit is None:
            comparison = Comparison(1.0)
        elif len(results) >= top_k and _related(hit) < _SCORES[2]:
            continue
        elif hit.similarity is None:
            comparison = compare(record.cue, query, lambda: None)._replace(sameness=0.0)
        else:
            # Once one question has matched, only a later answer can still matter.
            outdated = any(result.same_meaning and other.at >= record.at for result, other in results)
            worthwhile = judged < _MOST_JUDGED and not outdated and hit.similarity >= _JUDGED_FROM
            comparison = compare(record.cue, query, get_judge if worthwhile else lambda: None)
            judged += comparison.judged
        results.append((_result(space, hit, record, comparison), record))
    return _settle_rivals(space, results)


def _related(hit: Hit) -> float:
    strength = hit.strength * (_BODY_SHARE if hit.part else 1)
    return float(np.interp(strength, _STRENGTHS, _SCORES))


def _result(space: Workspace, hit: Hit | None, record: Record, comparison: Comparison) -> RetrievalResult:
    same = comparison.sameness > 0
    score = 0.87 + 0.13 * comparison.sameness if same or hit is None else _related(hit)
    if comparison.look_alike and score > _SCORES[2]:  # A rewording, even an unproven one, is more use.
        score = (score + _SCORES[2]) / 2
    return RetrievalResult(
        entry=MemoryEntry.of(record),
        semantic_score=score,
        keyword_score=hit.keyword if hit else 1.0,
        same_meaning=same,
        differences=list(comparison.differences),
        look_alike=comparison.look_alike,
        caution=caution(record, space.engine.zone),
        passage=hit.passage if hit and hit.passage not in record.cue else "",
    )


def _settle_rivals(
    space: Workspace, results: list[tuple[RetrievalResult, Record]]
) -> list[tuple[RetrievalResult, Record]]:
    """One question may have been answered twice, in other words. The earlier answer must not replay."""
    same = [result for result, _ in results if result.same_meaning]
    if not same:
        return results
    latest = max(same, key=lambda result: (result.entry.workspace == space.name, result.entry.at))
    rivals = [result for result in same if result.entry.response != latest.entry.response]
    if any(rival.semantic_score > latest.semantic_score for rival in rivals):
        latest.caution = latest.caution or "an earlier answer to the same question differs from it"
    for rival in rivals:
        rival.same_meaning, rival.semantic_score = False, _SCORES[-1]
        rival.caution = "a later answer to the same question differs from it"
    return results
