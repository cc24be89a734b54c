"""One recall's query, and what can be read from it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from functools import cached_property
from typing import Any

from wellkept.inference.english import in_latin_script
from wellkept.inference.questions import Asks, what_it_asks
from wellkept.inference.task_map import task_map
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.recall.intent import Intent, read_intent
from wellkept.memory.recall.question import Question, read_question
from wellkept.models import clock
from wellkept.models.enums import MemoryKind
from wellkept.models.records import ACTIVE, Filter, Hit
from wellkept.store.protocol import Vector


@dataclass
class Query:
    """One recall. What only some kinds need to know of it is worked out when they ask."""

    space: Workspace
    text: str
    top_k: int
    present: datetime = field(default_factory=clock.now)  # It carries the user's zone.
    since: datetime | None = None
    until: datetime | None = None
    as_of: datetime | None = None
    tags: Sequence[str] = ()
    is_a_prompt: bool = False  # It was meant for an agent, so a few words are no search for them.
    without_threads: Collection[str] = ()
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.space.project and self.space.project.warning:
            self.warnings.append(self.space.project.warning)

    @cached_property
    def question(self) -> Question:
        speakers = self.space.store.speakers(self.space.readable().workspaces)
        return read_question(self.text, speakers, self.present.date())

    @cached_property
    def period(self) -> tuple[datetime, datetime] | None:
        """The stretch of time that the text names."""
        if not (days := self.question.days):
            return None
        zone = self.present.tzinfo
        return datetime.combine(days[0], time.min, zone), datetime.combine(days[1], time.max, zone)

    @cached_property
    def asks(self) -> Asks:
        return what_it_asks(self.question.text, self.vector)

    @cached_property
    def about_work(self) -> float:
        return 0.0 if self.vector is None else task_map().about_work(self.vector)

    @cached_property
    def vector(self) -> Vector | None:
        """The small trained parts fit only the default embedder."""
        embedder = self.space.engine.default_embedder()
        return embedder.embed(self.question.text) if embedder else None

    @cached_property
    def intent(self) -> Intent:
        return read_intent(self.space.engine, self.text, self.question)

    def where(self, kinds: Sequence[MemoryKind] | None, **conditions: Any) -> Filter:
        usual = {"states": ACTIVE, "since": self.since, "until": self.until, "tags": self.tags}
        return self.space.visible(kinds=kinds, **usual | conditions)

    def search(
        self,
        where: Filter,
        limit: int,
        text: str = "",
        keywords: str | None = None,
        *,
        towards_notes: bool = False,
        needs_a_keyword: bool = False,
    ) -> list[Hit]:
        """By meaning and by keywords, the best first. `text` is the query in a form that suits a kind."""
        moves = towards_notes and self.space.engine.has_default_embedder
        return self.space.search(
            text or self.text,
            where,
            limit,
            self.warnings,
            keywords=keywords,
            by_meaning=self._by_meaning,
            needs_a_keyword=needs_a_keyword,
            move=task_map().towards_notes if moves else None,
            with_vectors=moves,
        )

    @cached_property
    def _by_meaning(self) -> bool:
        """To the default embedder, all texts in a script that it cannot read look alike."""
        return self.space.engine.embeds_well(self.text, self.warnings) or in_latin_script(self.text)
