"""The cures of an error that the query holds."""

from dataclasses import dataclass

from wellkept.language.signatures import signatures_in
from wellkept.memory.recall.candidates import Candidate
from wellkept.memory.recall.query import Query
from wellkept.memory.tool_use.cures import stored_cures
from wellkept.models.enums import MemoryKind

_MOST = 2
_EXACT = 3.0  # Above any match by meaning and keywords.


@dataclass(frozen=True)
class Cures:
    def rank(self, query: Query) -> list[Candidate]:
        found = stored_cures(query.space, query.where([MemoryKind.TASK]), signatures_in(query.text))
        return [Candidate(record, record.body, _EXACT) for record in found[: min(_MOST, query.top_k)]]
