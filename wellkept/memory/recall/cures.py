"""The cures of an error that the query holds."""

import re
from dataclasses import dataclass

from wellkept.language.errors import Weight, telling_line, weigh
from wellkept.language.signatures import signature, signatures_in
from wellkept.memory.recall.candidates import Candidate
from wellkept.memory.recall.query import Query
from wellkept.memory.tool_use.cure_lookup import stored_cures
from wellkept.models.enums import MemoryKind
from wellkept.models.records import Record

_QUOTED_ERROR = re.compile(r'(?m)(?:^- |failed with )"(.+?)"(?: \(\d+×\))?\.')
_MOST = 2
_EXACT = 3.0  # Above any match by meaning and keywords.


def is_about_another_error(query: Query, record: Record) -> bool:
    """Errors that read alike have different cures, so a pasted one must not bring up its look-alikes."""
    if weigh(telling_line(query.text)) is not Weight.CAUSE:
        return False
    return not {signature(error) for error in _QUOTED_ERROR.findall(record.body)} & {
        *signatures_in(query.text)
    }


@dataclass(frozen=True)
class Cures:
    def rank(self, query: Query) -> list[Candidate]:
        found = stored_cures(query.space, query.where([MemoryKind.TASK]), signatures_in(query.text))
        return [Candidate(record, record.body, _EXACT) for record in found[: min(_MOST, query.top_k)]]
