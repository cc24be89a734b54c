"""Task memory: lessons from runs, and when to use them."""

from typing import Annotated

from pydantic import Field

from wellkept.memory.core.assist import Assistant
from wellkept.memory.facade.threads import in_thread
from wellkept.memory.facade.views import Part
from wellkept.memory.forgetting import erase
from wellkept.memory.recall import query as reading
from wellkept.memory.recall.search import search
from wellkept.memory.tasks import assisted
from wellkept.memory.tasks.drafts import Draft
from wellkept.memory.tasks.learn import learn
from wellkept.memory.tasks.prompting import prompt_block, query_from
from wellkept.models.arguments import Name, Query, Share, TopK, checked
from wellkept.models.enums import MemoryKind
from wellkept.models.errors import InvalidInputError
from wellkept.models.messages import Message, Messages
from wellkept.models.records import ACTIVE
from wellkept.models.runs import read_run
from wellkept.models.tasks import Advice, Learnt, Lesson, NewLesson, NewLessons, outcome_of

_NO_SCORE = "With no `score`, only the run's errors and tool calls were learnt from."
_NOTHING = "The run shows nothing that would change what the next one does, so no lesson was stored."
_SPARE_FOR_THE_LLM = 5


class TaskMemory(Part):
    @checked
    def record(
        self,
        messages: Messages | None = None,
        score: Share | None = None,
        *,
        task: Query | None = None,
        lessons: NewLessons | None = None,
    ) -> Learnt:
        """Learn from a run, store the agent's own `lessons`, or both. The run's tool calls are logged too.

        A lesson that is already known gains support. Runs with the same `task` are compared with each other.
        """
        if not messages and not lessons:
            raise InvalidInputError(
                "Give `messages` with a `score`, or `lessons`, a list of {when_to_use, content}."
            )
        masker = self._space.masker()
        run = read_run(task or "", [Message.model_validate(message) for message in messages or ()], masker)
        outcome = "success" if score is None else outcome_of(score)
        own = [
            Draft(masker.text(one.when_to_use).strip(), masker.text(one.content).strip(), outcome, "agent")
            for one in map(NewLesson.model_validate, lessons or ())
        ]
        warnings = masker.warnings
        stored = learn(self._space, run, score, own, warnings)
        if messages and score is None:
            warnings.append(_NO_SCORE)
        elif not stored:
            warnings.append(_NOTHING)
        return Learnt(memories=[*map(Lesson.of, stored)], tool_calls=len(run.calls), warnings=warnings)

    @checked
    def retrieve(
        self, query: Query | None = None, *, messages: Messages | None = None, top_k: TopK = 5
    ) -> Advice:
        """The lessons that bear on a task, given as text or as the conversation so far."""
        recent = query_from([Message.model_validate(message) for message in messages or ()])
        if not (text := self._space.masker().text(f"{query or ''}\n{recent}").strip()):
            raise InvalidInputError("Give `query`, the task at hand, or `messages` with some text in them.")
        asked = reading.Query(self._space, text, top_k)
        assistant, warnings = Assistant(asked.space, asked.warnings), asked.warnings
        if assistant.available:
            asked.top_k += _SPARE_FOR_THE_LLM
        found = [Lesson.of(one.record) for one in search(asked, [MemoryKind.TASK])]
        lessons, advice = assisted.advise(assistant, text, found)
        lessons = lessons[:top_k]
        return Advice(memories=lessons, prompt_context=prompt_block(lessons, advice), warnings=warnings)

    @checked
    def get(self, memory_id: Name) -> Lesson | None:
        """A lesson with its outcome and its counts, in any state."""
        record = self._space.get(memory_id)
        return Lesson.of(record) if record and record.kind is MemoryKind.TASK else None

    @checked
    def prune(
        self, min_uses: Annotated[int, Field(ge=1)] = 5, min_utility: Share = 0.5, *, dry_run: bool = False
    ) -> list[Lesson]:
        """Erase the lessons that were reported on `min_uses` times and helped in less than that share."""
        space = self._space
        with space.writing(index=False):
            lessons = map(Lesson.of, space.store.find(space.own(kinds=[MemoryKind.TASK], states=ACTIVE)))
            poor = [x for x in lessons if x.frequency >= min_uses and x.utility / x.frequency < min_utility]
            if not dry_run:
                erase.delete(space, [lesson.id for lesson in poor])
        if poor and not dry_run:
            space.store.scrub()
        return poor

    arecord = in_thread(record)
    aretrieve = in_thread(retrieve)
