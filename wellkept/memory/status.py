"""The health of a store and its models."""

from collections import Counter
from typing import Any

from wellkept.inference.slot import Slot
from wellkept.memory.workspace import Workspace
from wellkept.models.entries import Status
from wellkept.models.enums import MemoryKind
from wellkept.models.records import ACTIVE


def status(space: Workspace) -> Status:
    engine = space.engine
    overview = space.store.overview()
    if overview.backlog:  # The process that wrote them may be gone.
        engine.index_soon()
    slots: dict[str, Slot[Any]] = {"embedder": engine.embedder, "judge": engine.judge}
    problems = {role: slot.problem for role, slot in slots.items()}
    warnings = [f"The {role} is unavailable: {problem}." for role, problem in problems.items() if problem]
    if engine.settings.embedder and engine.configured_embedder != slots["embedder"].name:
        warnings.append(
            "The store's vectors come from another embedder than WELLKEPT_EMBEDDER. `wellkept reindex` "
            "changes them."
        )
    counts = Counter({kind.value: 0 for kind in MemoryKind})
    for group in space.store.tally(space.own(states=ACTIVE)):
        counts[group.kind.value] += group.records
    return Status(
        ready=not overview.backlog and not any(problems.values()),
        path=overview.location,
        workspace=space.name,
        counts=dict(counts),
        models={
            role: {"name": slot.name, "state": "unavailable" if problems[role] else "ready"}
            for role, slot in slots.items()
        }
        | ({"llm": {"name": engine.chat.model, "state": "configured"}} if engine.chat else {}),
        backlog=overview.backlog,
        warnings=warnings,
    )
