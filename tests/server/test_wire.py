"""The answers that the server gives before it has been imported."""

import json
import runpy
import subprocess
import sys

from helpers import ROOT, Stdio

from wellkept.server.wire import GREETING


def test_the_recording_is_what_the_server_says():
    recorded = runpy.run_path(str(ROOT / "scripts/record_greeting.py"))["greeting"]()
    assert json.loads(GREETING.read_bytes()) == recorded, "Run scripts/record_greeting.py."


def test_the_tool_list_comes_while_the_imports_still_wait(folder, tmp_path):
    gate = f"import os, sys, time, wellkept.cli as cli\nclass Gate:\n def find_spec(self, name, *_):\n  while name == 'cyclopts' and not os.path.exists({str(tmp_path / 'open')!r}): time.sleep(0.01)\nsys.meta_path.insert(0, Gate()); cli.main()"  # noqa: E501
    with Stdio([sys.executable, "-c", gate, "serve"]) as server:
        early = server.request("tools/list")
        (tmp_path / "open").touch()
        server.call("record_personal_memory", content=["I live in Ghent."])
        assert server.request("tools/list") == early
        assert server.call("list_memories")["memories"][0]["author"] == "test"


def test_the_short_list_has_twelve_tools_within_2000_tokens(folder):
    with Stdio([sys.executable, "-m", "wellkept", "serve", "--toolsets", "core"]) as server:
        tools = server.request("tools/list")["tools"]
        server.call("remember_memory", query="Which port?", response="80", workspace="other", tags=["a"])
    shown = [{name: tool[name] for name in ("name", "description", "inputSchema")} for tool in tools]
    assert len(tools) == 12 and len(json.dumps(shown, separators=(",", ":"))) / 4 <= 2000


def test_it_ends_when_its_client_closes_at_once(folder):
    assert subprocess.run([sys.executable, "-m", "wellkept", "serve"], input=b"", timeout=120).returncode == 0
