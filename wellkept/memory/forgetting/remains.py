"""Saying what stays that a user may have expected to go."""

from collections.abc import Collection

from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facts.evidence import subject_terms
from wellkept.memory.forgetting.plan import Plan
from wellkept.models import cancelling
from wellkept.models.enums import FACT_KINDS, MemoryKind
from wellkept.models.links import Relation

_MOST_LISTED = 20
_MUCH_THE_SAME = 0.45  # Of a fact's keywords.


def add_what_stays(space: Workspace, plan: Plan) -> None:
    erased = plan.erased
    drawn = space.store.find(space.own(linked_to=(Relation.DRAWN_FROM, list(erased))))
    kinds = {
        "These have its words in another form, or far apart, and stay": plan.near,
        "These facts were said in a message that goes, and stay": [fact.id for fact in drawn],
        "These messages use much the same words, and stay": [] if plan.mentions else _echoes(space, plan),
    }
    for sentence, ids in kinds.items():
        if staying := set(ids) - plan.steps.keys():
            plan.remains.append(f"{sentence}: {listed(staying)}.")
    if files := {
        one.fact.origin.file for one in erased.values() if one.kind in FACT_KINDS and one.fact.origin
    }:
        plan.remains.append(f"These files still have the words: {listed(files)}.")


def _echoes(space: Workspace, plan: Plan) -> list[str]:
    found = []
    for fact in (record for record in plan.erased.values() if record.kind in FACT_KINDS):
        cancelling.check()
        where = space.own(kinds=[MemoryKind.MESSAGE], projects=[fact.project] if fact.project else None)
        hits = space.store.search(where, subject_terms(fact.body), None, _MOST_LISTED)
        found += [hit.id for hit in hits if hit.keyword >= _MUCH_THE_SAME]
    return found


def listed(names: Collection[str]) -> str:
    others = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(sorted(names)[:_MOST_LISTED]) + others
