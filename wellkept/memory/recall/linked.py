"""Following one link: from the best result, by a subject that it names, to a memory that the query missed."""

from collections.abc import Callable

from wellkept.memory.recall.candidates import Candidate
from wellkept.memory.recall.query import Query
from wellkept.memory.subjects.graph import Graph
from wellkept.models.enums import MemoryKind
from wellkept.models.links import Relation
from wellkept.store.protocol import Vector

_LEADS, _MOST_SUBJECTS, _GATHERED = 2, 12, 20
_CLEAR_LEAD = 0.5  # The relevance from which a result is worth following.
_MOST_NAMING = 4  # A subject that more memories name does not say which of them is meant.
_POSITION = 3  # A linked memory is put no further down than this.


def follow_links(
    query: Query, ranked: list[Candidate], kind: MemoryKind, move: Callable[[Vector], Vector] | None = None
) -> list[Candidate]:
    """The same list, with the linked memory that best fits the query moved up or put in."""
    leads = [one for one in ranked[:_LEADS] if one.record.kind is kind and one.relevance >= _CLEAR_LEAD]
    leads = [lead for lead in leads if lead.relevance >= 0.8 * ranked[0].relevance]
    if not leads or query.top_k <= _LEADS or query.as_of:
        return ranked
    graph = Graph(query.space)
    asked = graph.keys_in(query.text[:2000])
    subjects = [
        (lead, spelling)
        for lead in leads
        for key, spelling in graph.subjects_of(lead.record).items()
        if key not in asked
    ][:_MOST_SUBJECTS]
    if not subjects:
        return ranked
    words = " ".join(one for _, spelling in subjects for one in graph.spellings(spelling))
    hits = query.gather(query.where([kind]), _GATHERED, keywords=words, move=move)
    others = query.load(
        [hit for hit in hits if hit.keyword and all(hit.id != lead.record.id for lead in leads)]
    )
    options = []
    for lead, spelling in subjects:
        naming = [(hit, record) for hit, record in others if graph.names(record, spelling)]
        for hit, record in naming if len(naming) < _MOST_NAMING else ():
            same_project = (
                record.project in (lead.record.project, None) and record.speaker == lead.record.speaker
            )
            if same_project and not record.target(Relation.MAYBE_OUTDATED_BY):
                options.append(
                    ((hit.similarity or 0) + 0.1 / len(naming) + lead.relevance, hit, record, spelling)
                )
    shown = [one.record.id for one in ranked[:_POSITION]]
    if not (options := [option for option in options if option[2].id not in shown]):
        return ranked
    _, hit, record, spelling = max(options, key=lambda option: option[0])
    linked = Candidate.of(hit, record)
    linked.via, linked.relevance = spelling, 0.7 * leads[-1].relevance
    rest = [one for one in ranked[_POSITION:] if one.record.id != record.id]
    return [*ranked[:_POSITION], linked, *rest]
