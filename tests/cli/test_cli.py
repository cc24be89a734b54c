"""The commands, as processes."""

import json
import subprocess
import sys

from helpers import Stdio, run, run_json


def test_the_commands_and_the_server_share_one_store(folder):
    entry = run_json("remember", "How do I deploy?", "make deploy", "--type", "workflow", "--tags", "ops,ci")
    assert (entry["type"], entry["tags"]) == ("workflow", ["ops", "ci"])
    with Stdio() as server:
        assert server.call("resolve_memory", query="How do I deploy?")["response"] == "make deploy"
    assert "semantic_score" in run("resolve", "how do i deploy", "--explain").stdout
    assert run_json("search", "deployment")["memories"][0]["id"] == entry["id"]
    assert run_json("stats")["total_access_count"] == 2
    assert run_json("consolidate", "--dry-run")["consolidated_count"] == 0
    assert run_json("cleanup", "--delete") == {"expired": 0, "deleted": 0}
    assert run_json("forget", entry["id"])["erased"] == [entry["id"]]
    assert run_json("list")["total"] == 0


def test_data_dir_may_come_first_and_a_response_may_be_piped(folder, tmp_path):
    run("--data-dir", tmp_path / "other", "remember", "What is the motto?", "-", input="Keep \x1b[31mwell.")
    listed = run("list", "--data-dir", tmp_path / "other").stdout
    assert "well." in listed and "\x1b" not in listed
    assert not folder.exists()


def test_a_mistake_gets_one_line_and_a_failing_status(folder):
    done = run("remember", "q?", "r", "--ttl", "soonish")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "ttl" in done.stderr


def test_eval_and_benchmark_never_touch_the_users_store(folder):
    assert all(marks["correct"] == marks["total"] > 10 for marks in run_json("eval"))
    assert run_json("benchmark", "Do you ship to Norway?", "--repeat", "2")["action_counts"]["replay"] == 2
    assert not folder.exists()


def test_eval_marks_the_action_and_the_memory_strictly(tmp_path):
    cases = [
        {"query": "Is tea free?", "expected_action": "replay"},
        {"query": "Is tea free?", "expected_action": "restore"},
        {"query": "Is tea free?", "expected_action": "replay", "expected_query": "Is coffee free?"},
    ]
    dataset = {"memories": [{"query": "Is tea free?", "response": "Yes"}], "cases": cases}
    (tmp_path / "canteen.json").write_text(json.dumps(dataset), encoding="utf-16")
    done = run("eval", "--datasets", tmp_path)
    assert done.returncode == 1 and "canteen: 1 of 3" in done.stdout


def test_importing_the_library_does_not_import_the_server():
    script = "import sys, wellkept; print({'fastmcp', 'mcp', 'openai', 'onnxruntime'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
