"""Finding a memory in order to see or edit it: by its own words and meaning alone, and as it is stored."""

from wellkept.memory.core.workspace import is_relevant
from wellkept.memory.facts import evidence
from wellkept.memory.recall.candidates import Candidate
from wellkept.memory.recall.query import Query
from wellkept.models.records import ACTIVE, Filter, Hit

_LEAST_GATHERED = 30
_RELATED = 0.25  # Cosine.


def look_up(query: Query, where: Filter) -> list[Candidate]:
    space = query.space
    best: dict[object, Hit] = {}  # Of a fact and the message that it came from, only the better.
    for hit in query.search(where, max(_LEAST_GATHERED, query.top_k)):
        if is_relevant(hit, _RELATED):
            best.setdefault(hit.id if hit.position is None else (hit.thread, hit.position), hit)
    found = []
    for hit, record in space.load([*best.values()][: query.top_k]):
        facts = evidence.stated_in(space, record)
        stale = [fact for fact in facts if fact.current_state not in ACTIVE and not fact.is_suggestion]
        if text := evidence.text_without(record, stale):
            found.append(Candidate.of(hit, record, text))
    return found
