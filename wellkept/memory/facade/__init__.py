"""`Memory`: the one object that a program needs. The front ends use nothing else of this package."""

import os
from typing import Any, Self

from wellkept import ready
from wellkept.inference.supplied import Encoder, Entailment
from wellkept.memory.answers.decide import Decider
from wellkept.memory.answers.policy import DecisionPolicy, DefaultPolicy
from wellkept.memory.conversations.backlog import read_on_opening
from wellkept.memory.core.access import open_workspace
from wellkept.memory.core.engine import Engine, Role
from wellkept.memory.core.workspace import Workspace
from wellkept.memory.facade.agent import Agent
from wellkept.memory.facade.answers import Answers
from wellkept.memory.facade.background import POLL_SECONDS, Background
from wellkept.memory.facade.bookmarks import Bookmarks
from wellkept.memory.facade.browsing import Browsing
from wellkept.memory.facade.entries import Entries
from wellkept.memory.facade.forgetting import Forgetting
from wellkept.memory.facade.learning import Learning
from wellkept.memory.facade.personal import PersonalMemory
from wellkept.memory.facade.project import ProjectMemory
from wellkept.memory.facade.projects import Projects
from wellkept.memory.facade.reading import Reading
from wellkept.memory.facade.reme import RemeObjects
from wellkept.memory.facade.short_term import ShortTermMemory
from wellkept.memory.facade.subjects import Subjects
from wellkept.memory.facade.tasks import TaskMemory
from wellkept.memory.facade.tools import ToolMemory
from wellkept.memory.facade.upkeep import Upkeep
from wellkept.memory.projects.avoided import tell_hooks_what_to_avoid
from wellkept.models.arguments import Name, checked
from wellkept.models.errors import InvalidInputError
from wellkept.models.folders import expand
from wellkept.models.settings import Settings, load_settings
from wellkept.models.subjects import Subject
from wellkept.store import Store

_SDK_COLLECTION = "agent_memories"


def _bring_hooks_up_to_date(space: Workspace) -> None:
    if space.engine.spool:
        ready.drop_all(space.engine.spool)
    tell_hooks_what_to_avoid(space)


class Memory(Answers, Reading, Entries, Forgetting, Upkeep):
    """Long-term memory in one workspace. Thread-safe, and safe beside other processes on the same store.

    A method that returns has committed. One that raises InvalidInputError has changed nothing.

    Args:
        persist_dir: The store's folder. The default is the one that the server uses.
        collection_name: agent-memory-sdk's word for `workspace`.
        policy: Orders the candidates of `resolve`, and chooses the action by the three thresholds.
        embedder: Your own, in place of the local model.
        judge: Your own, for whether two questions mean the same.
        store: Your own, in place of SQLite or PostgreSQL. Closing this object closes it.
        settings: Whole settings, in place of the environment's.
        role: A `server` or a `hook` never waits for a model's download, and a `command` or a `hook`
            leaves no work to a thread.
        overrides: Any setting by its name, in place of its WELLKEPT_* variable.
    """

    def __init__(
        self,
        persist_dir: str | os.PathLike[str] | None = None,
        collection_name: str = _SDK_COLLECTION,
        policy: DecisionPolicy | None = None,
        replay_threshold: float = 0.85,
        restore_threshold: float = 0.70,
        verify_threshold: float = 0.80,
        backend: str = "sqlite",
        *,
        workspace: str | None = None,
        embedder: Encoder | str | None = None,
        judge: Entailment | None = None,
        store: Store | None = None,
        settings: Settings | None = None,
        role: Role = "library",
        **overrides: Any,
    ) -> None:
        if backend != "sqlite":
            raise InvalidInputError(f"backend: {backend!r} is not offered. 'sqlite' searches vectors too.")
        if isinstance(embedder, str):  # The setting, which names a model.
            overrides["embedder"], embedder = embedder, None
        if settings and (persist_dir or overrides):
            raise InvalidInputError("settings: give either whole settings or single ones, not both.")
        folder = expand(persist_dir).absolute() if persist_dir else None
        settings = settings or load_settings(dir=folder, **overrides)
        chosen = (workspace, collection_name, settings.workspace)
        name = workspace or next((one for one in chosen if one and one != _SDK_COLLECTION), "default")
        self._decider = Decider(
            policy or DefaultPolicy(), replay_threshold, restore_threshold, verify_threshold
        )
        engine = Engine(settings, role, embedder=embedder, judge=judge, store=store)
        self._base = open_workspace(Workspace(engine, name, author=settings.agent), name)
        self._project = settings.project
        self._previews = {}
        engine.after_a_write = _bring_hooks_up_to_date
        engine.worker.job = Background(self._base)
        if role == "server":
            engine.warm_up_soon()
            engine.worker.repeat(POLL_SECONDS)
        elif role != "hook":
            read_on_opening(engine)

    @property
    def personal(self) -> PersonalMemory:
        return PersonalMemory(lambda: self._space)

    @property
    def project(self) -> ProjectMemory:
        """The notes of the project that this view is in."""
        return ProjectMemory(lambda: self._space)

    @property
    def projects(self) -> Projects:
        """All of the workspace's projects."""
        return Projects(lambda: self._base)

    @property
    def subjects(self) -> Subjects:
        return Subjects(lambda: self._space)

    def about(self, name: str) -> Subject:
        """The same as `subjects.get`."""
        return self.subjects.get(name)

    @property
    def tasks(self) -> TaskMemory:
        return TaskMemory(lambda: self._space)

    @property
    def tools(self) -> ToolMemory:
        return ToolMemory(lambda: self._space)

    @property
    def reme(self) -> RemeObjects:
        """The workspace as ReMe's memory objects."""
        return RemeObjects(lambda: self._base)

    @property
    def browsing(self) -> Browsing:
        """What the dashboard shows."""
        return Browsing(lambda: self._space)

    @property
    def learning(self) -> Learning:
        """The steps of `wellkept learn`."""
        return Learning(lambda: self._space)

    @checked
    def agent(self, session_id: Name | None = None, *, hooked: bool = False) -> Agent:
        """For a client's hooks or tools: one of its conversations, by the id that the client gave it."""
        return Agent(lambda: self._space, session_id, hooked=hooked)

    @checked
    def short_term(self, thread: Name = "default", *, ignore_id: bool = False) -> ShortTermMemory:
        """One thread's message log. With `ignore_id`, messages that differ only in their id are equal."""
        return ShortTermMemory(self._base, thread, ignore_id=ignore_id)

    @checked
    def bookmarks(self, reader: Name) -> Bookmarks:
        """For an integration that is shown the same messages again: the ids that it has dealt with."""
        return Bookmarks(self._base, reader)

    def close(self) -> None:
        """Close the store, for this object and every view of it."""
        self._base.engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
