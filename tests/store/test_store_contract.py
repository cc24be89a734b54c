"""What both databases must do alike. Every other test that takes `memory` runs on both too."""

import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from every_kind import fill

from wellkept import Memory, MemoryKind
from wellkept.models.records import Filter, Passage, Record
from wellkept.store.postgres.search import EXACT_UP_TO
from wellkept.store.protocol import Probe

AWKWARD = "nul \0 \ufdd0\ufdd1 %s %(x)s '; DROP TABLE memories; -- \\ 😀"


@pytest.fixture
def memory(backend):
    with Memory() as memory:
        yield memory


def test_any_text_comes_back_as_it_was(memory):
    view = memory.in_workspace(AWKWARD)
    entry = view.remember(AWKWARD, AWKWARD, tags=[AWKWARD], metadata={"z": AWKWARD, "a": 10**30})
    view.short_term(AWKWARD).add({"content": AWKWARD, "sent_from": AWKWARD})
    view.personal.record(messages=[{"content": AWKWARD, "name": AWKWARD}])
    assert view.get(entry.id) == entry and list(view.get(entry.id).metadata) == ["z", "a"]
    assert view.search(AWKWARD, tags=[AWKWARD]).memories[0].content == AWKWARD
    assert view.personal.retrieve("drop table").memories[0].speaker == AWKWARD
    assert [m.content for m in view.short_term(AWKWARD).get(contains="\0", sent_from=AWKWARD)] == [AWKWARD]
    assert memory.workspaces() == [AWKWARD]


def test_a_failed_transaction_leaves_nothing(memory):
    with pytest.raises(KeyError), memory._space.writing():
        memory.remember("Which port?", "80")
        memory.short_term().add({"content": "hi"})
        raise KeyError
    assert (memory.workspaces(), memory._space.store.overview().passages) == ([], 0)


def test_writers_of_one_question_leave_one_current_answer(memory):
    with Memory() as other, ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: (memory, other)[n % 2].remember("Which port?", str(n)), range(40)))
        memory.reindex()
    assert (memory.count(), memory.count(include_archived=True), memory._space.store.check()) == (1, 40, [])


def test_a_large_space_fills_the_top_k_under_a_narrow_filter(memory):
    store, count = memory._space.store, EXACT_UP_TO + 500
    vectors = np.random.default_rng(8).normal(size=(count + 1, 12)) @ np.random.default_rng(9).normal(
        size=(12, 128)
    )
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    with store.transaction("w"):
        for n in range(count):
            record = Record(workspace="w", id=str(n), kind=MemoryKind.PERSONAL, body="x", tags=[str(n % 250)])
            store.save(record, [Passage(str(n), ["common"])])
    store.add_vectors("test", [(key, vectors[int(text)]) for key, text in store.unembedded(count)])
    for tags, among in (((), range(count)), (["7"], range(7, count, 250))):
        hits = store.search(Filter(["w"], tags=tags), [], Probe("test", vectors[-1]), 10)
        assert {int(hit.id) for hit in hits} == set(
            sorted(among, key=lambda n: -vectors[n] @ vectors[-1])[:10]
        )
    assert len(store.search(Filter(["w"], tags=["7"]), ["common"], None, 20)) == 14


def test_another_embedder_replaces_every_vector(memory):
    memory.personal.record(["I keep a tortoise."])
    memory.reindex()
    store, old = memory._space.store, memory._space.engine.embedder.name
    store.change_embedder("tiny")
    [(key, _)] = store.unembedded(5)
    assert not store.add_vectors(old, [(key, np.ones(384, np.float32))])
    unit = np.array([0.6, 0.8], np.float32)
    assert store.add_vectors("tiny", [(key, unit)])
    [hit] = store.search(memory._space.own(), [], Probe("tiny", unit), 5)
    assert hit.similarity == pytest.approx(1)


def test_an_export_moves_a_store_either_way(memory, tmp_path):
    def exported(source):
        source.export(file := io.StringIO(), all_workspaces=True)
        (tmp_path / "moved.jsonl").write_text(file.getvalue(), "utf-8")
        return file.getvalue()

    with Memory(tmp_path / "first") as first, Memory(tmp_path / "last") as last:
        fill(first)
        original = exported(first)
        for target in (memory, last):
            target.import_file(tmp_path / "moved.jsonl")
            assert exported(target) == original
    assert memory.resolve("Which port?").action == "replay"


def test_a_decision_does_not_wait_for_a_long_write(memory):
    memory.remember("Which port?", "80")
    memory.reindex()
    with Memory() as importer, importer._space.writing():
        assert memory.resolve("Which port?").response == "80"


def test_a_check_finds_no_fault_in_what_another_process_has_just_written(memory):
    with Memory() as other:
        for number in range(10):
            entry = (memory, other)[number % 2].remember("Which port?", str(number))
            if number % 3 == 2:
                other.forget(entry.id)
            assert memory._space.store.check() == other._space.store.check() == []
