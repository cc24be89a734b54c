"""Large and cancelled writes: others get their turn, and all or nothing is seen."""

import json
import threading
from datetime import timedelta

import pytest
import time_machine
from helpers import Stdio

from wellkept import Memory
from wellkept.memory.core.batches import sweep
from wellkept.models import cancelling, clock


@pytest.fixture
def crates(tmp_path):
    path = tmp_path / "crates.jsonl"
    path.write_text("\n".join(json.dumps({"content": f"Crate {n} holds item {n * 7}."}) for n in range(2000)))
    return path


def passages(memory):
    return memory._space.store.overview().passages


def test_others_write_during_an_import_and_see_none_of_it_until_it_is_whole(backend, no_models, crates):
    with Memory() as importer, Memory() as other:
        seen = []

        def look(done, total):
            other.remember(f"Am I locked out at {done}?", "No.")
            seen.append((other.count(kind="personal"), other.search("crate").memories))

        importer.import_file(crates, progress=look)
        assert seen == [(0, [])] * len(seen) and len(seen) > 1
        assert other.count(kind="personal") == 2000 and other._space.store.check() == []


def test_a_cancelled_import_leaves_nothing(backend, no_models, crates):
    with Memory(role="command") as memory:
        signal = threading.Event()
        with cancelling.on(signal), pytest.raises(cancelling.CancelledError):
            memory.import_file(crates, progress=lambda *_: signal.set())
        assert memory.count() == 0 < passages(memory)
        assert memory.import_file(crates).added == {"personal": 2000} and passages(memory) == 2000


def test_what_a_dead_process_had_staged_is_swept_away(backend, no_models, crates, monkeypatch):
    with Memory(role="command") as memory:
        monkeypatch.setattr("wellkept.memory.core.batches.Batch.__exit__", lambda *_: None)
        with pytest.raises(ZeroDivisionError):
            memory.import_file(crates, progress=lambda *_: 1 / 0)
        sweep(memory._space)
        assert passages(memory) > 0, "it may still be alive"
        with time_machine.travel(clock.now() + timedelta(minutes=1)):
            sweep(memory._space)
        assert passages(memory) == 0


def test_a_large_call_stores_each_fact_once(backend, no_models):
    with Memory() as memory:
        memory.project.record(["Bay 0 is full."])
        reply = memory.project.record([f"Bay {n % 900} is full." for n in range(1000)])
        assert len(reply.memories) == memory.count() == 900


@pytest.mark.parametrize("ending", ["cancel", "close"])
def test_a_server_drops_a_call_that_nobody_waits_for(folder, no_models, ending):
    notes = [f"Bay {n} is full. {'It has many shelves. ' * 70}" for n in range(10_000)]
    with Stdio() as server:
        server.send(
            id=7,
            method="tools/call",
            params={"name": "record_project_memory", "arguments": {"content": notes}},
        )
        if ending == "cancel":
            server.send(method="notifications/cancelled", params={"requestId": 7})
            assert server.call("memory_status")["counts"]["project"] == 0
    with Memory() as memory:
        assert memory.count() == 0


def test_forgetting_reaches_what_a_failed_import_had_staged(backend, no_models, crates):
    with Memory(role="command") as memory:
        with pytest.raises(ZeroDivisionError):
            memory.import_file(crates, progress=lambda *_: 1 / 0)
        memory.forget_memories(about="Crate")
        assert passages(memory) == 0


def test_a_workspace_that_waits_for_the_next_is_not_taken_for_dead(backend, no_models, crates, tmp_path):
    with Memory(role="command") as memory:
        for name in ("a", "b"):
            memory.in_workspace(name).import_file(crates)
        with (tmp_path / "all.jsonl").open("w", encoding="utf-8") as file:
            memory.export(file, all_workspaces=True)
    with Memory(tmp_path / "new", role="command") as memory, time_machine.travel(clock.now()) as traveller:

        def sweep_later(*_):
            if not memory.in_workspace("a").count():
                traveller.shift(7)
                sweep(memory.in_workspace("a")._space)

        assert memory.import_file(tmp_path / "all.jsonl", progress=sweep_later).added == {"personal": 4000}
