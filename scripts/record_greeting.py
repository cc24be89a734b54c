"""Record what the server answers to a handshake, after a change to its tools, prompts or instructions.

uv run scripts/record_greeting.py
"""

import json
import subprocess
import sys
import tempfile

from wellkept.server.wire import GREETING, VERSION_KEY

LISTS = ("tools/list", "prompts/list", "resources/list", "resources/templates/list")
VERSIONS, STATELESS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"), "2026-07-28"
OF_A_CALL = ("content", "structuredContent", "isError")
CLIENT = {"name": "recorder", "version": "1"}


def results(toolset, requests):
    """With its transport named, the server answers all by itself."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "wellkept", "serve", "--transport=stdio", f"--toolsets={toolset}"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        with subprocess.Popen([*command, f"--data-dir={folder}"], **pipes) as server:
            for method, params in requests:
                print(
                    json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
                    file=server.stdin,
                )
                yield json.loads(server.stdout.readline())["result"]


def record(toolset):
    hello = ("initialize", {"protocolVersion": VERSIONS[-1], "capabilities": {}, "clientInfo": CLIENT})
    first, *listed = results(toolset, [hello, *((method, {}) for method in (*LISTS, "ping"))])
    lists = dict(zip((*LISTS, "ping"), listed, strict=True))
    about = {"clientInfo": CLIENT, "clientCapabilities": {}}
    meta = {f"io.modelcontextprotocol/{name}": value for name, value in about.items()} | {
        VERSION_KEY: STATELESS
    }
    methods = ("server/discover", *LISTS)
    stateless = {  # Only what they add to the lists.
        method: {name: value for name, value in result.items() if lists.get(method, {}).get(name) != value}
        for method, result in zip(
            methods, results(toolset, [(one, {"_meta": meta}) for one in methods]), strict=True
        )
    }
    [called] = results(toolset, [("tools/call", {"_meta": meta, "name": "recall_memory"})])
    stateless["tools/call"] = {name: called[name] for name in sorted(called.keys() - set(OF_A_CALL))}
    versions = {version: version for version in VERSIONS}
    return {"initialize": first, "versions": versions, "lists": lists, "stateless": {STATELESS: stateless}}


def greeting():
    return {toolset: record(toolset) for toolset in ("all", "core")}


if __name__ == "__main__":
    GREETING.write_text(json.dumps(greeting(), separators=(",", ":")) + "\n", "utf-8")
