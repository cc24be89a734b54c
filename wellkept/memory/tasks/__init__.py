"""Task memory: lessons, and when to use them."""

from wellkept.memory.answers.prompts import quote
from wellkept.memory.identity import identify
from wellkept.memory.text.particulars import gist
from wellkept.memory.threads import in_thread
from wellkept.memory.workspace import Workspace, is_relevant
from wellkept.models.arguments import Query, TopK, checked
from wellkept.models.enums import MemoryKind, MemoryType
from wellkept.models.records import ACTIVE, Record
from wellkept.models.tasks import Advice, Learnt, Lesson, NewLesson, NewLessons

_FLOOR = 0.15


class TaskMemory:
    def __init__(self, space: Workspace) -> None:
        self._space = space

    @checked
    def record(self, *, lessons: NewLessons) -> Learnt:
        """Store each lesson once."""
        space, masker = self._space, self._space.masker()
        stored = []
        with space.writing():
            for lesson in map(NewLesson.model_validate, lessons):
                cue, body = masker.text(lesson.when_to_use), masker.text(lesson.content)
                new = identify(space.new(kind=MemoryKind.TASK, type=MemoryType.WORKFLOW, cue=cue, body=body))
                known = space.store.find(space.own(fingerprints=[new.fingerprint], states=ACTIVE))
                stored.append(_lesson(known[0] if known else space.save(new, index=True)))
        return Learnt(memories=stored, warnings=masker.warnings)

    @checked
    def retrieve(self, query: Query, *, top_k: TopK = 5) -> Advice:
        """The lessons that bear on a task."""
        space, advice = self._space, Advice(memories=[], prompt_context="")
        where = space.readable(kinds=[MemoryKind.TASK], states=ACTIVE)
        hits = space.search(gist(query), where, 30 + top_k, advice.warnings, keywords=query)
        # A task has many words, so even its best lesson holds few of them.
        most = max((hit.keyword for hit in hits), default=0) or 1
        hits.sort(key=lambda hit: (hit.similarity or 0) + 0.25 * hit.keyword / most, reverse=True)
        found = space.load([hit for hit in hits if is_relevant(hit, _FLOOR)][:top_k])
        advice.memories = [_lesson(record) for _, record in found]
        advice.prompt_context = "\n\n".join(
            quote(f"{one.when_to_use}\n{one.content}") for one in advice.memories
        )
        return advice

    arecord = in_thread(record)
    aretrieve = in_thread(retrieve)


def _lesson(record: Record) -> Lesson:
    return Lesson(id=record.id, when_to_use=record.cue, content=record.body, outcome="success")
