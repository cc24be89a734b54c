"""The real process, over each transport."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastmcp import Client
from fastmcp.client.transports import SSETransport, StdioTransport, StreamableHttpTransport
from helpers import ROOT, TOOLS, WELLKEPT, Stdio, fetch, http_server, run
from mcp import MCPError
from mcp.types import Implementation

from wellkept import Memory

LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@pytest.fixture(scope="module")
def url():
    with http_server() as base:
        yield base


@pytest.mark.parametrize(
    ("transport", "era"),
    [
        ("stdio", "legacy"),
        ("stdio", "2026-07-28"),
        ("sse", "legacy"),
        ("http", "legacy"),
        ("http", "2026-07-28"),
    ],
)
async def test_an_agent_remembers_and_recalls(url, transport, era):
    transports = {
        "stdio": StdioTransport(WELLKEPT[0], [*WELLKEPT[1:], "serve"], dict(os.environ), keep_alive=False),
        "sse": SSETransport(f"{url}/sse"),
        "http": StreamableHttpTransport(f"{url}/mcp"),
    }
    where = {"workspace": transport + era}
    named = Implementation(name="Zoë's editor", version="1")
    async with Client(transports[transport], mode=era, client_info=named) as client:
        assert {tool.name for tool in await client.list_tools()} == TOOLS.keys()
        await client.call_tool(
            "remember_memory", {"query": "How do I reset my PIN?", "response": "Ask."} | where
        )
        reply = await client.call_tool("resolve_memory", {"query": "How can I reset my PIN?"} | where)
        refusal = await client.call_tool("resolve_memory", {"top_k": "many"}, raise_on_error=False)
        [stored] = (await client.call_tool("list_memories", where)).structured_content["memories"]
        stored = await client.call_tool("get_memory", {"memory_id": stored["id"]} | where)
        with pytest.raises(MCPError, match="The tools are recall_memory") as unknown:
            await client.call_tool("remember", {})
    assert (stored.structured_content["author"], unknown.value.code) == ("Zoë's editor", -32602)
    assert reply.structured_content["response"] == "Ask."
    assert refusal.is_error and "top_k" in refusal.content[0].text


def test_the_oldest_revision_gets_instructions_hints_and_the_unlisted_name(folder, tmp_path):
    (tmp_path / ".env").write_text("WELLKEPT_WORKSPACE=stray\n")
    with Stdio(revision="2024-11-05", cwd=tmp_path) as server:
        assert server.hello["protocolVersion"] == "2024-11-05"
        assert "recall_memory" in server.hello["instructions"]
        hints = {tool["name"]: tool["annotations"] for tool in server.request("tools/list")["tools"]}
        entry = server.call("remember_memory", query="Where is the café?", response="Next door.")
        assert server.call("get_memory_by_id", memory_id=entry["id"])["workspace"] == "default"
    assert hints["resolve_memory"]["readOnlyHint"] and not hints["remember_memory"]["readOnlyHint"]
    assert [name for name, hint in hints.items() if hint["destructiveHint"]] == [
        "consolidate_memories",
        "prune_task_memory",
        "update_memory",
        "archive_memory",
        "forget_memory",
        "forget_memories",
    ]
    assert server.process.returncode == 0


def test_toolsets_choose_the_tools_and_the_instructions():
    with Stdio([*WELLKEPT, "serve", "--toolsets", "personal,Tasks"]) as server:
        assert len(server.request("tools/list")["tools"]) == 5
        assert "resolve_memory" not in server.hello["instructions"]
    assert "answers, personal" in run("serve", "--toolsets", "everything").stderr


def test_servers_on_one_new_file_see_each_others_writes(folder):
    def write(number):
        with Stdio() as server:
            for item in range(10):
                server.call("remember_memory", query=f"Where is parcel {number}-{item}?", response="Here.")

    with Stdio() as reader, ThreadPoolExecutor(3) as pool:
        list(pool.map(write, range(3)))
        assert reader.call("resolve_memory", query="Where is parcel 2-9?")["action"] == "replay"
    with Memory() as memory:
        assert memory.count() == 30


def test_a_clients_name_reaches_a_server_that_did_not_greet_it(url, folder):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "zed", "version": "1"},
    }
    body = json.dumps(LIST_TOOLS | {"method": "initialize", "params": hello}).encode()
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    with urllib.request.urlopen(urllib.request.Request(f"{url}/mcp", body, headers)) as greeting:
        session = {"Mcp-Session-Id": greeting.headers["Mcp-Session-Id"]}
    call = {"name": "remember_memory", "arguments": {"query": "Which port?", "response": "80"}}
    with http_server() as other:
        assert (
            fetch(f"{other}/mcp", LIST_TOOLS | {"method": "tools/call", "params": call}, **session)[0] == 200
        )
    with Memory() as memory:
        assert memory.list()[0].author == "zed"


@pytest.mark.parametrize("path", ["/mcp", "/sse", "/messages/", "/anything"])
def test_the_guard_covers_every_route(url, path):
    assert fetch(url + path, LIST_TOOLS, Host="rebound.example")[0] == 421
    assert fetch(url + path, LIST_TOOLS, Origin="https://elsewhere.example")[0] == 403
    assert fetch(url + path, LIST_TOOLS, Origin="http://127.0.0.1:1")[0] == 403
    assert fetch(url + path, b"{}", **{"Content-Length": str(2**26)})[0] == 413


def test_a_chunked_body_is_limited_too(url):
    assert fetch(f"{url}/mcp", iter([b" " * 2**20] * 32 + [b" "]))[0] == 413


def test_a_token_is_needed_everywhere_once_it_is_set():
    with http_server(WELLKEPT_TOKEN="open-sesame", WELLKEPT_ALLOWED_HOSTS="memory.example") as base:
        for path in ("/mcp", "/sse", "/anything"):
            assert (
                fetch(base + path, LIST_TOOLS)[0] == fetch(base + path, Authorization="Bearer no")[0] == 401
            )
        assert (
            fetch(f"{base}/mcp", LIST_TOOLS, Authorization="Bearer open-sesame", Host="memory.example")[0]
            == 200
        )


def test_any_address_but_loopback_needs_a_token():
    done = run("serve", "--transport", "http", "--host", "0.0.0.0", "--port", "0")
    assert done.returncode == 1 and "WELLKEPT_TOKEN" in done.stderr


@pytest.mark.parametrize("key", ["mcpServers", "servers"])
def test_the_documented_client_configurations_start_a_server(folder, tmp_path, key):
    snippets = map(
        json.loads, re.findall(r"```json\n(.*?)```", (ROOT / "docs/clients.md").read_text("utf-8"), re.S)
    )
    snippet = next(snippet for snippet in snippets if key in snippet)
    assert (snippet == json.loads((ROOT / "mcp.example.json").read_text())) == (key == "mcpServers")
    entry = snippet[key]["wellkept"]
    command = [entry["command"], *(arg.replace("/path/to/wellkept", str(ROOT)) for arg in entry["args"])]
    with Stdio(command, cwd=tmp_path) as server:
        assert server.call("memory_status")["path"] == str(folder / "wellkept.db")


def node_version():
    found = shutil.which("node") and subprocess.check_output(["node", "--version"], text=True)
    return tuple(map(int, re.findall(r"\d+", found or "")))


@pytest.mark.skipif(
    node_version() < (22, 19) and not os.environ.get("CI_HAS_EVERYTHING"), reason="needs Node 22.19 or later"
)
def test_the_inspector_lists_and_calls_the_tools(folder):
    def inspect(*arguments):
        server = [
            shutil.which("wellkept", path=sysconfig.get_path("scripts")),
            "serve",
            "-e",
            f"WELLKEPT_DIR={folder}",
        ]
        server += ["-e", f"WELLKEPT_MODEL_DIR={os.environ['WELLKEPT_MODEL_DIR']}"]
        command = [shutil.which("npx"), "-y", "@modelcontextprotocol/inspector@2.12.0", "--cli", *server]
        return json.loads(subprocess.check_output([*command, "--method", *arguments], timeout=600))

    assert {tool["name"] for tool in inspect("tools/list", "--strict")["tools"]} == TOOLS.keys()
    question = ["--tool-arg", "query=Where is the spare key?"]
    inspect("tools/call", "--tool-name", "remember_memory", *question, "--tool-arg", "response=In the shed.")
    reply = inspect("tools/call", "--tool-name", "resolve_memory", *question)
    assert reply["structuredContent"]["response"] == "In the shed."
