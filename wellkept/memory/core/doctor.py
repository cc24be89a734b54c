"""Checking the store and the models, and mending what can be made again."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any

from wellkept import spool
from wellkept.files import replacing
from wellkept.inference.files import PinnedFiles
from wellkept.inference.lazy import LazyModel
from wellkept.memory.core import export
from wellkept.memory.core.engine import Engine, lazy_embedder, lazy_judge
from wellkept.memory.core.passages import passages
from wellkept.models import clock
from wellkept.models.entries import Finding
from wellkept.models.errors import DamagedStoreError, ModelError, WellkeptError
from wellkept.models.records import Filter
from wellkept.models.settings import Settings
from wellkept.store import absence, salvage
from wellkept.store.protocol import Store


def examine(
    settings: Settings, drain: Callable[[Engine], None], *, mend: bool, progress: Callable[[int, int], None]
) -> list[Finding]:
    findings = [_model("judge", lazy_judge(settings), settings, mend)]
    try:
        if missing := absence(settings):
            findings.append(_model("embedder", lazy_embedder(settings), settings, mend))
            return [*findings, Finding(part="store", state="absent", detail=missing)]
        with closing(Engine(settings, "command")) as engine:
            faults = engine.store.check()
            findings.append(_model("embedder", engine.embedder, settings, mend))
            findings.append(Finding(part="store", state="ok", detail=engine.store.overview().location))
            findings.append(_indexes(engine, faults, mend, progress))
            findings += _queue(engine, drain, mend)
    except WellkeptError as error:
        if len(findings) == 1:
            findings.append(_model("embedder", lazy_embedder(settings), settings, mend))
        advice = _rescue(settings) if isinstance(error, DamagedStoreError) and mend else ""
        cause = str(error).split("; `wellkept doctor`")[0].split("; run `wellkept doctor`")[0].rstrip(".")
        findings.append(Finding(part="store", state="broken", detail=f"{cause}. {advice}".strip()))
    return findings


def _model(part: str, model: LazyModel[Any], settings: Settings, mend: bool) -> Finding:
    files = model.files
    damaged = files.damaged() if isinstance(files, PinnedFiles) else []
    fault = (
        f"{files.folder / damaged[0]} is damaged" if damaged else "" if files.present() else "it is missing"
    )
    try:
        if fault and (settings.offline or not mend):
            raise ModelError(f"{fault}; `wellkept models download` fetches it")
        if fault:
            files.download(progress=True)
        if not model.get():
            raise ModelError(model.problem)
    except ModelError as error:
        return Finding(part=part, state="broken", detail=f"{model.name}: {error}")
    model.close()
    return Finding(
        part=part, state="mended" if fault else "ok", detail=f"{model.name}{fault and f': {fault}'}"
    )


def _indexes(engine: Engine, faults: list[str], mend: bool, progress: Callable[[int, int], None]) -> Finding:
    if faults and not mend:
        return Finding(part="indexes", state="broken", detail="; ".join(faults))
    if faults:
        _rebuild(engine.store)
    if mend and engine.store.overview().backlog and engine.embedder.get():
        engine.finish_indexing(progress)
    overview = engine.store.overview()
    counts = f"{overview.passages} passages, {overview.backlog} waiting for a vector"
    return Finding(part="indexes", state="mended" if faults else "ok", detail="; ".join([*faults, counts]))


def _queue(engine: Engine, drain: Callable[[Engine], None], mend: bool) -> list[Finding]:
    if not engine.spool:
        return []
    tried = len(spool.aside(engine.spool))
    if mend:
        spool.put_back(engine.spool)
        drain(engine)
    if losses := spool.losses(engine.spool):
        return [Finding(part="queue", state="broken", detail=losses)]
    detail = f"Events from hooks that had been set aside, and are now taken in: {tried}"
    return [Finding(part="queue", state="mended", detail=detail)] if tried else []


def _rebuild(store: Store) -> None:
    with ExitStack() as transaction:
        for workspace in store.workspaces():
            transaction.enter_context(store.transaction(workspace))
        store.clear_indexes()
        for workspace in store.workspaces():
            for record in reversed(store.find(Filter([workspace]))):
                store.save(record, passages(record))


def _rescue(settings: Settings) -> str:
    """Copy out what can be read. The damaged file is left for the user to put aside."""
    target = settings.dir / f"rescued-{clock.now():%Y%m%d-%H%M%S}.jsonl"
    try:
        with replacing(target) as file:
            count = export.write_items(lambda take: [take(item) for item in salvage(settings)], file)
    except WellkeptError as error:
        return str(error)
    if not count:
        target.unlink()
        return "No memory could be read from it. Restore a backup or import an export."
    return (
        f"{count} memories could still be read, and are in {target}. Stop the servers, move the damaged "
        f'files out of that folder, and run: wellkept import "{target}"'
    )
