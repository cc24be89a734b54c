"""Life without the models, and getting them."""

import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from helpers import Stdio, local_site, run

from wellkept import Memory
from wellkept.models.settings import load_settings


def test_without_models_writes_commit_keywords_work_and_replies_say_why(no_models, folder):
    with Memory() as memory:
        memory.remember("How do I rotate the logs?", "With logrotate.")
        assert memory.resolve("How can I rotate the logs?").action == "replay"
        reworded = memory.resolve("How are the logs rotated?")
        assert reworded.action == "restore"
        assert "WELLKEPT_OFFLINE" in reworded.warnings[0]
        assert memory.search("logrotate").memories
        assert (memory.status().ready, memory.status().backlog) == (False, 2)


def test_another_process_fills_in_the_missing_vectors(folder, tmp_path):
    stored = run("remember", "Which pet do I have?", "A tortoise.", WELLKEPT_MODEL_DIR=str(tmp_path / "none"))
    assert stored.returncode == 0 and not (tmp_path / "none").exists()
    with Memory() as memory:
        assert memory.search("reptile").memories[0].content == "A tortoise."
        assert memory.status().ready


def test_the_server_works_during_a_download_and_leaves_when_stdin_closes(folder, tmp_path):
    asked, release = threading.Event(), threading.Event()

    class StalledHub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.set()
            release.wait()

    with local_site(StalledHub) as hub:
        with Stdio(HF_ENDPOINT=hub, WELLKEPT_MODEL_DIR=str(tmp_path / "models")) as server:
            assert asked.wait(60)
            server.call("remember_memory", query="Where is the key?", response="Under the mat.")
            reply = server.call("resolve_memory", query="Where is the key?")
        release.set()
    assert reply["action"] == "replay" and "being downloaded" in reply["warnings"][0]
    assert server.process.returncode == 0


def test_a_refused_download_names_the_model(tmp_path):
    class ClosedHub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(403)

    with local_site(ClosedHub) as hub:
        done = run("models", "download", HF_ENDPOINT=hub, WELLKEPT_MODEL_DIR=str(tmp_path))
    assert done.returncode == 1 and "all-MiniLM-L6-v2 could not be downloaded" in done.stderr


def test_download_checks_the_files_that_are_there():
    done = run("models", "download")
    assert done.returncode == 0 and "nli-deberta-v3-xsmall" in done.stdout


def test_weights_may_be_links_into_a_cache(folder, tmp_path):
    models = load_settings().model_dir
    for file in filter(Path.is_file, models.rglob("*")):
        (link := tmp_path / "linked" / file.relative_to(models)).parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(file)
    with Memory(model_dir=tmp_path / "linked", offline=True) as memory:
        memory.remember("How do I reset my PIN?", "Ask.")
        decision = memory.resolve("How can I reset my PIN?")
    assert (decision.action, decision.warnings) == ("replay", [])
