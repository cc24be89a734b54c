"""Finding the stored answers that may fit a question, and comparing each with it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from wellkept.language.sameness import certainly_differ, differences, holds_every_word
from wellkept.memory.answers.reuse import caution
from wellkept.memory.core import wordings
from wellkept.memory.core.workspace import Workspace
from wellkept.models.decisions import RetrievalResult
from wellkept.models.entries import MemoryEntry
from wellkept.models.enums import MemoryKind, MemoryScope
from wellkept.models.links import Relation
from wellkept.models.records import ACTIVE, Hit, Record, fingerprint

# Scores, on the scale of the thresholds. Search alone never reaches a replay.
_RELATED, _CLOSE, _CLOSEST, _REJECTED, _ACCEPTED = 0.70, 0.80, 0.84, 0.87, 0.95
_SCORE_AT_STRENGTH = {0.0: 0.0, 0.55: _RELATED, 0.75: _CLOSE, 1.5: _CLOSEST}
_BODY_SHARE = 0.85  # A match in the response says less than one in the question.
_LEAST_CANDIDATES = 8


class ComparedAnswer(NamedTuple):
    result: RetrievalResult
    record: Record
    rejected: bool  # It was reported wrong for this question.


def candidates(
    space: Workspace,
    query: str,
    scopes: Sequence[MemoryScope] | None,
    top_k: int,
    warnings: list[str],
) -> list[ComparedAnswer]:
    where: dict[str, Any] = {"kinds": [MemoryKind.ANSWER], "states": ACTIVE, "scopes": scopes or None}
    identical = space.visible(fingerprints=[fingerprint(MemoryKind.ANSWER, query)], **where)
    accepted = space.visible(linked_to=(Relation.ANSWERS, [wordings.label_of(query)]), **where)
    warnings += [space.project.warning] if space.project and space.project.warning else []
    space.engine.embeds_well(query, warnings)  # Each is compared word by word, so a poor vector does no harm.
    count = max(top_k, _LEAST_CANDIDATES)
    near = space.load(space.search(query, space.visible(**where), count, warnings)[:count])
    hits = {(record.workspace, record.id): hit for hit, record in near}
    known = [*space.store.find(identical), *space.store.find(accepted), *(record for _, record in near)]
    records = {(record.workspace, record.id): record for record in known}
    found = []
    for key, record in records.items():
        twins = [twin for twin in records.values() if twin.body == record.body]
        never_for = {wrong for twin in twins for wrong in twin.answer.never_for}
        found.append(_candidate(space, query, record, hits.get(key), never_for))
    _outdate_earlier_answers(space, [one for one in found if one.result.same_meaning and not one.rejected])
    return found


def precedence(space: Workspace, answer: Record) -> tuple[bool, bool, datetime]:
    """This workspace's answer, then this project's, then the latest. Outside a project, a general one."""
    here = space.project.name if space.project else None
    return answer.workspace == space.name, answer.project == here, answer.at


def _candidate(
    space: Workspace, query: str, record: Record, hit: Hit | None, never_for: set[str]
) -> ComparedAnswer:
    found = differences(record.cue, query)
    same = not found or wordings.answers(record, query)
    rejected = wordings.is_rejected(record, query, never_for)
    if hit and not same:
        score = _relatedness(hit, record.cue, query)
    else:
        score = _REJECTED if rejected else _ACCEPTED if found else 1.0
    result = RetrievalResult(
        entry=MemoryEntry.of(record),
        semantic_score=score,
        keyword_score=hit.keyword if hit and not same else 1.0,
        same_meaning=same,
        differences=[] if same else found,
        look_alike=not same and certainly_differ(record.cue, query),
        caution=caution(record, space.engine.zone, query if same else ""),
        passage=hit.passage if hit and hit.passage not in record.cue else "",
    )
    return ComparedAnswer(result, record, rejected)


def _relatedness(hit: Hit, stored: str, asked: str) -> float:
    strength = hit.strength * (_BODY_SHARE if hit.part else 1)
    score = float(np.interp(strength, list(_SCORE_AT_STRENGTH), list(_SCORE_AT_STRENGTH.values())))
    # For "turn on", "turn off" is of less use than "turn on, on Linux".
    lacks_a_word = score > _CLOSE and not holds_every_word(stored, asked)
    return (score + _CLOSE) / 2 if lacks_a_word else score


def _outdate_earlier_answers(space: Workspace, same: list[ComparedAnswer]) -> None:
    """One question may have been answered twice, in other words. The earlier answer must not replay."""
    if not same:
        return
    latest = max(same, key=lambda one: precedence(space, one.record)).result
    rivals = [one.result for one in same if one.record.body != latest.entry.response]
    if any(
        r.semantic_score > latest.semantic_score and r.entry.project == latest.entry.project for r in rivals
    ):
        latest.caution = latest.caution or "an earlier answer to the same question differs from it"
    for rival in rivals:
        rival.same_meaning, rival.semantic_score = False, _CLOSEST
        rival.caution = "a later answer to the same question differs from it"
