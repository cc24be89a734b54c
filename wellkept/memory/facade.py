"""`Memory`: the one object that a program needs."""

import builtins
import copy
import json
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self, TextIO

from pydantic import Field

from wellkept.memory.answers.consolidate import consolidate
from wellkept.memory.answers.decide import Decider
from wellkept.memory.answers.policy import DecisionPolicy, DefaultPolicy
from wellkept.memory.answers.remember import remember
from wellkept.memory.conversations.short_term import ShortTermMemory
from wellkept.memory.core import export
from wellkept.memory.core.access import open_workspace
from wellkept.memory.core.engine import Engine
from wellkept.memory.core.status import status
from wellkept.memory.core.threads import in_thread
from wellkept.memory.entries import Entries
from wellkept.memory.facts import PersonalMemory
from wellkept.memory.recall.briefing import context
from wellkept.memory.tasks import TaskMemory
from wellkept.memory.tool_use import ToolMemory
from wellkept.models import clock, limits, prompts
from wellkept.models.arguments import (
    Count,
    Metadata,
    Name,
    Query,
    ScopeLike,
    Scopes,
    Share,
    Tags,
    Text,
    TopK,
    TtlLike,
    TypeLike,
    checked,
    read_as,
)
from wellkept.models.decisions import MemoryDecision
from wellkept.models.entries import MemoryEntry, Status
from wellkept.models.enums import MemoryKind, MemoryScope, MemoryType, Mode
from wellkept.models.errors import InvalidInputError
from wellkept.models.settings import expand, load_settings
from wellkept.models.tokens import Token

_SDK_COLLECTION = "agent_memories"
_DEFAULT_DECIDER = Decider(DefaultPolicy(), 0.85, 0.70, 0.80)


class Memory(Entries):
    """Long-term memory in one workspace. Thread-safe, and safe beside other processes on the same store.

    A method that returns has committed. One that raises InvalidInputError has changed nothing.
    `persist_dir` defaults to the server's folder. `collection_name` is agent-memory-sdk's word for
    `workspace`. Any other keyword is a setting, and overrides its WELLKEPT_* variable.
    """

    def __init__(
        self,
        persist_dir: str | os.PathLike[str] | None = None,
        collection_name: str = _SDK_COLLECTION,
        policy: DecisionPolicy | None = None,
        replay_threshold: float = _DEFAULT_DECIDER.replay_threshold,
        restore_threshold: float = _DEFAULT_DECIDER.restore_threshold,
        verify_threshold: float = _DEFAULT_DECIDER.verify_threshold,
        backend: str = "sqlite",
        *,
        workspace: str | None = None,
        **settings: Any,
    ) -> None:
        if backend != "sqlite":
            raise InvalidInputError(f"backend: {backend!r} is not offered. 'sqlite' searches vectors too.")
        folder = expand(persist_dir).absolute() if persist_dir else None
        engine = Engine(load_settings(dir=folder, **settings))
        decider = Decider(policy or DefaultPolicy(), replay_threshold, restore_threshold, verify_threshold)
        self._open(
            engine, decider, workspace or (None if collection_name == _SDK_COLLECTION else collection_name)
        )

    @classmethod
    def _on(cls, engine: Engine, workspace: str | None = None) -> Self:
        """For the server and the CLI, which set up the engine themselves."""
        memory = cls.__new__(cls)
        memory._open(engine, _DEFAULT_DECIDER, workspace)
        return memory

    def _open(self, engine: Engine, decider: Decider, workspace: str | None) -> None:
        self._decider = decider
        home = engine.settings.workspace
        name = workspace or ("default" if home in (None, _SDK_COLLECTION) else home)
        self._space = open_workspace(engine, name, engine.settings.agent)

    @property
    def workspace(self) -> str:
        return self._space.name

    def in_workspace(self, name: str) -> Self:
        """The same store, seen from another workspace. Names joined by commas give a read-only view."""
        view = copy.copy(self)
        view._space = open_workspace(self._space.engine, name, self._space.author, self._space.token)
        return view

    def _workspaces(self) -> builtins.list[str]:
        token = self._space.token
        return list(token.workspaces) if token else self._space.store.workspaces()

    def _for(self, token: Token) -> Self:
        """The view of a token's bearer, which no further view can widen."""
        view = copy.copy(self)
        name = self.workspace if self.workspace in token.workspaces else token.workspaces[0]
        view._space = open_workspace(self._space.engine, name, token.name, token)
        return view

    def _in_one(self, name: str) -> Self:
        """For callers to whom a comma is part of a name."""
        return self.in_workspace(json.dumps([name.replace(",", "%2C")]))

    def _as(self, author: str | None) -> Self:
        """A view whose writes bear that name, unless a token or a setting has given them one."""
        view = copy.copy(self)
        view._space = replace(self._space, author=self._space.author or author)
        return view

    @property
    def personal(self) -> PersonalMemory:
        return PersonalMemory(self._space)

    @property
    def tasks(self) -> TaskMemory:
        return TaskMemory(self._space)

    @property
    def tools(self) -> ToolMemory:
        return ToolMemory(self._space)

    @checked
    def short_term(self, thread: Name = "default", *, ignore_id: bool = False) -> ShortTermMemory:
        """One thread's message log. With `ignore_id`, messages that differ only in their id are equal."""
        return ShortTermMemory(self._space, thread, ignore_id=ignore_id)

    @checked
    def remember(
        self,
        query: Query,
        response: Text,
        *,
        content: Annotated[str, Field(max_length=limits.TEXT)] | None = None,
        type: TypeLike = MemoryType.CONVERSATION,
        scope: ScopeLike = MemoryScope.USER,
        metadata: Metadata | None = None,
        tags: Tags | None = None,
        confidence: Share = 1.0,
        requires_verification: bool = False,
        ttl: TtlLike | None = None,
        replaces: Name | None = None,
    ) -> MemoryEntry:
        """Store an answer. It supersedes `replaces`, and any answer to the same text in the same scope.

        An exact repeat is stored once. Credentials are masked, and the entry's `warnings` say so.
        """
        masker = self._space.masker()
        record = self._space.new(
            kind=MemoryKind.ANSWER,
            at=self._space.present(),
            cue=masker.text(query).strip(),
            body=masker.answer(query, response),
            type=type,
            scope=scope,
            tags=list(dict.fromkeys(masker.json(tags or []))),
            confidence=confidence,
            expires_at=None if ttl is None else clock.now() + clock.parse_ttl(ttl),
            metadata=masker.json(metadata or {}),
        )
        if content and content != response:
            record.details["content"] = masker.text(content)
        if requires_verification:
            record.details["requires_verification"] = True
        return MemoryEntry.of(remember(self._space, record, replaces), masker.warnings)

    @checked
    def resolve(
        self,
        query: Query,
        *,
        mode: Annotated[Mode | str, read_as(Mode)] = Mode.AUTO,
        top_k: TopK = 3,
        scope: Scopes | None = None,
        enable_verify: bool = True,
        longest_replay: Count | None = None,
    ) -> MemoryDecision:
        """Decide whether to replay a stored answer, restore it as context, verify it, or use none.

        An answer of more than `longest_replay` characters is restored instead of replayed.
        """
        scopes = [MemoryScope(one) for one in scope or ()]
        return self._decider.resolve(
            self._space, query, Mode(mode), top_k, scopes, enable_verify, longest_replay
        )

    @checked
    def consolidate(self, similarity_threshold: Share = 0.95, *, dry_run: bool = False) -> list[MemoryEntry]:
        """Merge answers whose responses are equal and whose questions mean the same.

        Returns each group's survivor. The others, in its `metadata["consolidated_from"]`, are superseded.
        """
        return [MemoryEntry.of(record) for record in consolidate(self._space, similarity_threshold, dry_run)]

    def format_restore_context(self, decision: MemoryDecision) -> str:
        """Markdown for a prompt; empty if the decision has no context."""
        return prompts.restore_context(decision)

    def format_verify_context(self, decision: MemoryDecision) -> str:
        """Markdown for a prompt; empty unless the action is verify."""
        return prompts.verify_context(decision)

    @checked
    def context(
        self, prompt: Query | None = None, *, tokens: Annotated[int, Field(ge=50, le=100_000)] = 600
    ) -> str:
        """The profile and what bears on the prompt, framed as notes; empty if nothing is known."""
        return context(self._space, prompt or "", tokens)

    def status(self) -> Status:
        """`ready` is true once the model files are there and nothing waits to be indexed."""
        return status(self._space)

    def reindex(
        self, embedder: str | None = None, progress: Callable[[int, int], None] | None = None
    ) -> None:
        """Give every workspace's passages their vectors, from another embedder if one is named.

        It can be interrupted and run again. `progress` is called with the passages done and their total.
        """
        self._space.engine.reindex(embedder, progress or (lambda done, total: None))

    def export(self, file: TextIO, *, markdown: bool = False, all_workspaces: bool = False) -> int:
        """Write JSON Lines that `import_file` restores, or Markdown to read. Returns how many memories."""
        store = self._space.store
        write = export.write_markdown if markdown else export.write_json_lines
        return write(store, self._workspaces() if all_workspaces else [self.workspace], file)

    def backup(self, path: str | os.PathLike[str]) -> Path:
        """Copy the whole store to a new file, safely while others write. A folder gets a dated name."""
        if (target := expand(path).absolute()).is_dir() or os.fspath(path).endswith(("/", os.sep)):
            target /= f"wellkept-{clock.now():%Y%m%d-%H%M%S}.db"
        if target.exists():
            raise InvalidInputError(f"{target} exists already. Name a new file.")
        self._space.store.backup(target)
        return target

    def close(self) -> None:
        """Close the store, for this object and every `in_workspace` view of it."""
        self._space.engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    aremember = in_thread(remember)
    aresolve = in_thread(resolve)
    aconsolidate = in_thread(consolidate)
