"""Reading records of format 2, in which a small model's findings in a transcript became notes unasked.

They are suggestions now, unless somebody has confirmed, edited, pinned or rated them. A stated note that
such a finding had retired comes back, flagged to be verified.
"""

from collections.abc import Sequence
from datetime import timedelta

from wellkept.models.enums import FACT_KINDS, MemoryState
from wellkept.models.links import Relation
from wellkept.models.records import Record

UNTOUCHED = timedelta(seconds=0.1)  # From its making to its first save. Any later save was somebody's act.


def demote_if_drawn(record: Record) -> None:
    is_drawn = record.kind in FACT_KINDS and record.details.session_id and record.state is MemoryState.ACTIVE
    touched = record.pinned or record.details.utility or record.updated_at - record.created_at > UNTOUCHED
    if is_drawn and not touched:
        record.state = MemoryState.SUGGESTED


def revive_those_retired_by_suggestions(records: Sequence[Record]) -> None:
    suggestions = {record.id for record in records if record.is_suggestion}
    for record in records:
        details = record.details
        was_stated = record.pinned or not details.session_id
        if was_stated and record.superseded_by in suggestions and details.superseded_because == "inferred":
            record.state, record.valid_until = MemoryState.ACTIVE, None
            details.superseded_because, details.requires_verification = None, True
            record.unlink(Relation.REPLACED_BY)
