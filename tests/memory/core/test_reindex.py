"""Changing the embedder."""

import shutil

import pytest
from helpers import run, run_json

from wellkept import Memory, ModelError
from wellkept.memory.core.engine import lazy_embedder
from wellkept.models.settings import load_settings

FACTS = ["Ich habe eine schwere Erdnussallergie.", "我每天骑自行车上班。", "I collect stamps."]


def first(memory, query):
    return memory.personal.retrieve(query).memories[0].content


@pytest.fixture
def own_model(tmp_path):
    return shutil.copytree(lazy_embedder(load_settings()).files.folder, tmp_path / "my model")


def test_with_the_multilingual_embedder_english_finds_german_and_chinese(folder):
    with Memory() as running:
        running.personal.record(FACTS)
        assert "multilingual" in run_json("reindex", "--embedder", "multilingual")["embedder"]
        assert first(running, "Which foods must I avoid?") == FACTS[0]
        assert first(running, "How do I get to work?") == FACTS[1]
        assert running.status().ready


def test_an_interrupted_change_never_mixes_vectors_and_can_be_resumed(folder, own_model):
    with Memory() as memory:
        memory.personal.record(FACTS)
        store, old = memory._space.store, memory._space.engine.embedder
        store.change_embedder(lazy_embedder(load_settings(), str(own_model)).name)
        [(key, text)] = store.unembedded(1)
        assert not store.add_vectors(old.name, [(key, old.get().embed(text))])
        assert store.overview().backlog == 3
    assert run_json("reindex")["embedder"].startswith(str(own_model))
    with Memory() as memory:
        assert (memory.status().backlog, first(memory, "my hobbies")) == (0, FACTS[2])


def test_a_model_swapped_in_its_folder_is_not_used_on_old_vectors(folder, own_model):
    with Memory(embedder=str(own_model)) as memory:
        memory.personal.record(FACTS)
    with (own_model / "onnx" / "model_quantized.onnx").open("ab") as graph:
        graph.write(b"other")
    with Memory(embedder=str(own_model)) as memory:
        assert "has changed" in memory.search("stamps").warnings[0]


def test_any_onnx_embedder_on_the_hub_can_be_named(folder, tmp_path):
    with Memory(embedder="Xenova/all-MiniLM-L6-v2@main", model_dir=tmp_path / "models") as memory:
        memory.remember("What do I collect?", "Stamps.")
        assert memory.search("postal hobby").memories[0].content == "Stamps."


def test_an_embedder_that_cannot_be_had_changes_nothing(folder, tmp_path):
    with Memory() as memory:
        memory.personal.record(FACTS)
        with pytest.raises(ModelError, match="Nothing was changed"):
            memory.reindex(str(tmp_path / "missing"))
        assert memory.status().ready
    assert "wellkept reindex" in run("stats", WELLKEPT_EMBEDDER="multilingual").stderr
