"""Personal memory: facts about a person."""

from wellkept.memory.identity import identify
from wellkept.memory.threads import in_thread
from wellkept.memory.workspace import Workspace, is_relevant
from wellkept.models import clock
from wellkept.models.arguments import Query, Texts, TimeLike, TopK, checked
from wellkept.models.enums import MemoryKind, MemoryType
from wellkept.models.personal import Fact, Recalled, Recorded
from wellkept.models.records import ACTIVE

_FLOOR = 0.15


class PersonalMemory:
    def __init__(self, space: Workspace) -> None:
        self._space = space

    @checked
    def record(self, content: Texts, *, at: TimeLike | None = None) -> Recorded:
        """Store each fact once."""
        space, masker = self._space, self._space.masker()
        said = clock.in_zone(at or clock.now(), space.engine.zone)
        facts = []
        with space.writing():
            for text in content:
                new = space.new(
                    kind=MemoryKind.PERSONAL, type=MemoryType.FACT, body=masker.text(text), at=said
                )
                known = space.store.find(space.own(fingerprints=[identify(new).fingerprint], states=ACTIVE))
                record = known[0] if known else space.save(new, index=True)
                facts.append(Fact(id=record.id, content=record.body, at=record.at))
        return Recorded(memories=facts, warnings=masker.warnings)

    @checked
    def retrieve(self, query: Query, *, top_k: TopK = 5) -> Recalled:
        """The facts that bear on the query; none if it is unrelated."""
        space, recalled = self._space, Recalled(memories=[])
        where = space.readable(kinds=[MemoryKind.PERSONAL], states=ACTIVE)
        hits = [
            hit
            for hit in space.search(query, where, 30 + top_k, recalled.warnings)
            if is_relevant(hit, _FLOOR)
        ]
        recalled.memories = [
            Fact(id=r.id, content=hit.passage, at=r.at) for hit, r in space.load(hits[:top_k])
        ]
        return recalled

    arecord = in_thread(record)
    aretrieve = in_thread(retrieve)
