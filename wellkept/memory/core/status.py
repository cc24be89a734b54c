"""The health of a store and its models."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import Any

from wellkept import spool
from wellkept.inference.lazy import LazyModel
from wellkept.memory.core.workspace import Workspace
from wellkept.models.entries import Status
from wellkept.models.enums import MemoryKind
from wellkept.models.records import ACTIVE, LogFilter, fingerprint
from wellkept.store.protocol import Overview


def status(space: Workspace) -> Status:
    engine = space.engine
    overview = space.store.overview()
    unread = [name for name in space.store.waiting_workspaces() if not space.token or name == space.name]
    if overview.backlog:  # The process that wrote them may be gone.
        engine.index_soon()
    spooled = engine.spool and not space.token and spool.waiting(engine.spool)
    if unread or spooled:
        engine.worker.wake()
    if space.token:  # The whole store's figures would tell of other workspaces.
        overview = Overview("", 0, len(space.store.unembedded(10_000, space.own())))
    models: dict[str, LazyModel[Any]] = {"embedder": engine.embedder, "judge": engine.judge}
    problems = {role: model.problem for role, model in models.items()}
    warnings = [f"The {role} is unavailable: {problem}." for role, problem in problems.items() if problem]
    if engine.chosen_embedder not in (None, models["embedder"].name):
        warnings.append(
            "The store's vectors come from another embedder than the one chosen, as in WELLKEPT_EMBEDDER. "
            "`wellkept reindex` changes them."
        )
    warnings += import_offers(space)
    if engine.spool and not space.token and (losses := spool.losses(engine.spool)):
        warnings.append(losses)
    counts = Counter({kind.value: 0 for kind in MemoryKind})
    for group in space.store.tally(space.own(states=ACTIVE)):
        counts[group.kind.value] += group.records
    return Status(
        ready=not overview.backlog and not unread and not spooled and not any(problems.values()),
        path=overview.location,
        workspace=space.name,
        counts=dict(counts),
        models={
            role: {"name": model.name, "state": "unavailable" if problems[role] else "ready"}
            for role, model in models.items()
        }
        | ({"llm": {"name": engine.chat.model, "state": "configured"}} if engine.chat else {}),
        backlog=overview.backlog,
        warnings=warnings,
    )


def import_offers(space: Workspace) -> list[str]:
    """For each store of agent-memory-sdk that lies where this one does, and has not been imported."""
    if space.token:
        return []
    settings = space.engine.settings
    names = dict.fromkeys(["agent_memories.db", f"{space.name}.db"])
    folders = [settings.dir]
    if settings.dir.is_relative_to(Path.home()):  # That program does not expand ~, and makes a folder of it.
        folders.append(Path("~", settings.dir.relative_to(Path.home())).absolute())
    files = [
        folder / name for folder in folders for name in names if re.fullmatch(r"(?!wellkept\.)[\w.-]+", name)
    ]
    return [
        f"{file} holds agent-memory-sdk's memories, and is left as it is. "
        f'To bring them in, run: wellkept import "{file}" '
        f'--data-dir "{settings.dir}" --workspace "{space.name}"'
        for file in files
        if os.path.isfile(file)  # noqa: PTH113  It is False for a name that no file could have.
        and not space.store.count_log(LogFilter(space.name, "seen", "imports", [import_key(file)]))
    ]


def import_key(file: Path) -> str:
    return fingerprint(str(file.resolve()))
