"""The first two steps of a recall: reading the query, and gathering what may answer it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from functools import cached_property
from typing import Any

from wellkept.inference.english import in_latin_script
from wellkept.inference.questions import Asks, what_it_asks
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.recall.intent import Intent, read_intent
from wellkept.memory.recall.question import Question, read_question
from wellkept.models import clock
from wellkept.models.enums import MemoryKind
from wellkept.models.records import ACTIVE, Filter, Hit, Record
from wellkept.store.protocol import Vector

_NOT_ENGLISH = (
    "The default embedder reads only English, so this is found mostly by its words. "
    "`wellkept reindex --embedder multilingual` changes that."
)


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
    compares_wording: bool = False  # The caller checks each result itself, so look-alikes do no harm.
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
        text, vector = self.question.text, None
        if embedder := self.space.engine.default_embedder():
            vector = embedder.embed(text)
        return what_it_asks(text, vector)

    @cached_property
    def intent(self) -> Intent:
        return read_intent(self.space.engine, self.text, self.question)

    def where(self, kinds: Sequence[MemoryKind] | None, **conditions: Any) -> Filter:
        usual = {"states": ACTIVE, "since": self.since, "until": self.until, "tags": self.tags}
        return self.space.visible(kinds=kinds, **usual | conditions)

    def gather(
        self,
        where: Filter,
        limit: int,
        text: str = "",
        keywords: str | None = None,
        move: Callable[[Vector], Vector] | None = None,
        *,
        needs_a_keyword: bool = False,
    ) -> list[Hit]:
        """By meaning and by keywords, the best first. `text` is the query in a form that suits a kind."""
        return self.space.search(
            text or self.text,
            where,
            limit,
            self.warnings,
            keywords=keywords,
            by_meaning=self._by_meaning,
            needs_a_keyword=needs_a_keyword,
            move=move,
        )

    @cached_property
    def _by_meaning(self) -> bool:
        """To the default embedder, all texts in a script that it cannot read look alike."""
        engine = self.space.engine
        if self.text.isascii() or engine.english.reads(self.text) or not engine.has_default_embedder:
            return True
        self.warnings.append(_NOT_ENGLISH)
        return in_latin_script(self.text) or self.compares_wording

    def load(self, hits: Sequence[Hit]) -> list[tuple[Hit, Record]]:
        return self.space.load(hits)
