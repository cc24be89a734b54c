"""The answers that the server gives before it has been imported."""

import json
import runpy
import subprocess
import sys

import pytest
from helpers import ROOT, Stdio

from wellkept.server.wire import GREETING


def test_the_recording_is_what_the_server_says():
    recorded = runpy.run_path(str(ROOT / "scripts/record_greeting.py"))["greeting"]()
    assert json.loads(GREETING.read_bytes()) == recorded, "Run scripts/record_greeting.py."


def test_the_tool_list_comes_while_the_imports_still_wait(folder, tmp_path):
    gate = f"import os, sys, time, wellkept.cli as cli\nclass Gate:\n def find_spec(self, name, *_):\n  while name == 'pydantic' and not os.path.exists({str(tmp_path / 'open')!r}): time.sleep(0.01)\nsys.meta_path.insert(0, Gate()); cli.main()"  # noqa: E501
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


@pytest.mark.parametrize("revision", ["2024-11-05", "2025-11-25", "2026-07-28"])
def test_a_call_is_answered_as_the_sdk_answers_it_which_is_loaded_only_for_more(folder, revision):
    calls = [
        ("get_messages", {}),
        ("recall_memory", {"top_k": "many"}),
        ("get_memory_by_id", {"memory_id": "é"}),
    ]
    about = {
        "clientInfo": {"name": "test", "version": "1"},
        "clientCapabilities": {},
        "protocolVersion": revision,
    }
    meta = {"_meta": {f"io.modelcontextprotocol/{name}": value for name, value in about.items()}}
    hello = {"protocolVersion": revision, "capabilities": {}, "clientInfo": about["clientInfo"]}
    opening, meta = ([], meta) if revision == "2026-07-28" else ([("initialize", hello)], {})
    requests = opening + [("tools/call", {"name": name, "arguments": given} | meta) for name, given in calls]
    script = "import sys, wellkept.cli as cli; cli.main(); print('mcp' in sys.modules, file=sys.stderr)"

    def replies(requests, *options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        with subprocess.Popen(
            [sys.executable, "-c", script, "serve", *options], text=True, **pipes
        ) as server:
            found = []
            for method, params in requests:
                print(
                    json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
                    file=server.stdin,
                    flush=True,
                )
                found.append(json.loads(server.stdout.readline()))
            return found, server.communicate()[1].strip()

    direct, has_the_sdk = replies(requests)
    assert has_the_sdk == "False" and direct == replies(requests, "--transport=stdio")[0]
    more, has_the_sdk = replies([*requests, ("prompts/get", {"name": "profile"} | meta), requests[-1]])
    assert has_the_sdk == "True" and "messages" in more[-2]["result"] and more[-1] == direct[-1]
