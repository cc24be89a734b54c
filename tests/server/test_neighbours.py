"""Several servers on one store."""

import json
import signal
import sys

import psutil
import pytest
from helpers import Stdio, repository, run

needs_signals = pytest.mark.skipif(sys.platform == "win32", reason="needs SIGSTOP")


def notices_a_change(server, project):
    for port in (8443, 9443):
        reply = server.call("record_project_memory", project=project, content=f"Staging is on port {port}.")
    return bool(reply["conflicts"])


def megabytes(server):
    return psutil.Process(server.process.pid).memory_info().rss / 1e6


def test_one_runs_the_judge_for_all_and_another_takes_over(folder):
    with Stdio() as second:
        with Stdio() as first:
            assert notices_a_change(first, "a") and notices_a_change(second, "b")
            assert megabytes(second) < megabytes(first) - 150
        assert notices_a_change(second, "c")
    assert list((folder / "spool").glob("*.server")) == []


@needs_signals
def test_one_that_is_suspended_holds_up_neither_a_hook_nor_another_server(folder, tmp_path):
    shop = repository(tmp_path / "shop")
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(shop), "source": "resume"})
    with Stdio() as first:
        assert notices_a_change(first, str(shop))
        first.process.send_signal(signal.SIGSTOP)
        try:
            assert "9443" in run("hook", input=event).stdout
            with Stdio() as second:
                assert notices_a_change(second, "b")
        finally:
            first.process.send_signal(signal.SIGCONT)
