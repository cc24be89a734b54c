"""The cures of an error that the query holds."""

import re

from wellkept.language.errors import Weight, telling_line, weigh
from wellkept.language.signatures import signature, signatures_in
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.recall.candidates import Candidate
from wellkept.memory.recall.query import Query
from wellkept.memory.tool_use.cures.causes import cause_of
from wellkept.memory.tool_use.cures.lookup import is_for_another_cause, stored_cures, sure_cures
from wellkept.models.enums import MemoryKind
from wellkept.models.records import ACTIVE, Record

_QUOTED_ERROR = re.compile(r'(?m)(?:^- |failed with )"(.+?)"(?: \(\d+×\))?\.')
_MOST, TOKENS_OF_CURES = 2, 400
_ENDS = 50_000  # Characters that are read at each end of an output.


def is_about_another_error(query: Query, record: Record) -> bool:
    """Errors that read alike have different cures, so a pasted one must not bring up its look-alikes."""
    if weigh(telling_line(query.text)) is not Weight.CAUSE:
        return False
    return not {signature(error) for error in _QUOTED_ERROR.findall(record.body)} & {
        *signatures_in(query.text)
    }


def cures_for(query: Query) -> list[Candidate]:
    found = stored_cures(query.space, query.where([MemoryKind.TASK]), signatures_in(query.text))
    if found and "\n" in query.text:
        cause = cause_of(query.text)
        found = [record for record in found if not is_for_another_cause(record, cause)]
    return [Candidate(record, record.body) for record in found[:_MOST]]


def for_a_failure(space: Workspace, output: str) -> list[Candidate]:
    """For a failed call's whole output. Nobody has asked, so only a sure cure will do."""
    ends = output if len(output) <= 2 * _ENDS else f"{output[:_ENDS]}\n{output[-_ENDS:]}"
    where = space.visible(kinds=[MemoryKind.TASK], states=ACTIVE)
    return [Candidate(one, one.body) for one in sure_cures(space, where, space.masker().text(ends))[:_MOST]]
