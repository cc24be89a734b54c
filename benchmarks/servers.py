"""Memory servers, driven from outside over MCP on stdio."""

import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

import psutil


class Server:
    """Starts `command` on an empty or a used folder, and lists its tools."""

    def __init__(self, command, folder):
        started = time.perf_counter()
        self.process = subprocess.Popen(
            shlex.split(command) if command else [sys.executable, "-m", "wellkept", "serve"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=folder,
            env=os.environ | {"ORT_DISABLE_TELEMETRY": "1"} | self.settings(folder),
        )
        client = {"name": "benchmark", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")
        self.ask("tools/list")
        self.start_seconds = time.perf_counter() - started

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
        self.process.stdin.flush()

    def ask(self, method, /, **params):
        self.send(id=1, method=method, params=params)
        for line in self.process.stdout:
            if line.startswith(b"{") and (reply := json.loads(line)).get("id") == 1:
                return reply["result"]
        raise ConnectionError("The server has stopped.")

    def call(self, tool, /, **arguments):
        result = self.ask("tools/call", name=tool, arguments=arguments)
        if result.get("isError"):
            raise RuntimeError(result["content"][0]["text"])
        return result["content"][0]["text"]

    def finish_indexing(self):
        """Most servers index before they reply."""

    def megabytes(self):
        return psutil.Process(self.process.pid).memory_info().rss / 1e6

    def peak_megabytes(self):
        """On Linux."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.process.communicate(timeout=30)
        finally:
            self.process.kill()


class Answering(Server):
    def remember(self, query, response):
        self.call("remember_memory", query=query, response=response)

    def replayed(self, query):
        reply = json.loads(self.call("resolve_memory", query=query))
        return reply["response"] if reply["action"] == "replay" else None


class Wellkept(Answering):
    def settings(self, folder):
        return {"WELLKEPT_DIR": folder}

    def write(self, space, text, at=None):
        self.call("record_personal_memory", workspace=space, content=[text], at=at)

    def search(self, space, query, count):
        reply = self.call("retrieve_personal_memory", workspace=space, query=query, top_k=count)
        return [memory["content"] for memory in json.loads(reply)["memories"]]

    def finish_indexing(self):
        while not json.loads(self.call("memory_status"))["ready"]:
            time.sleep(0.05)


class AgentMemorySdk(Answering):
    def settings(self, folder):
        return {"AGENT_MEMORY_DIR": folder}


class McpMemoryService(Server):
    def settings(self, folder):
        off = dict.fromkeys(["MCP_MDNS_ENABLED", "MCP_HTTP_ENABLED", "MCP_SEMANTIC_DEDUP_ENABLED"], "false")
        local = {"MCP_MEMORY_USE_ONNX": "1", "MCP_MEMORY_ONNX_ALLOW_DOWNLOAD": "0"}
        return off | local | {"MCP_MEMORY_BASE_DIR": folder, "MCP_MEMORY_STORAGE_BACKEND": "sqlite_vec"}

    def write(self, space, text, at=None):
        try:
            self.call("memory_store", content=text, metadata={"tags": space})
        except RuntimeError as error:
            if "exact match" not in str(error):  # It keeps one copy of a text, whatever its tags.
                raise

    def search(self, space, query, count):
        reply = self.call("memory_search", query=query, tags=[space], limit=count, mode="hybrid")
        return [part.rpartition("\n\n")[2].partition(". ")[2] for part in reply.split("\n   Hash:")[:-1]]


class MemPalace(Server):
    def settings(self, folder):
        local = {"MEMPALACE_EMBEDDING_DEVICE": "cpu", "ANONYMIZED_TELEMETRY": "False"}
        return local | {"MEMPALACE_PALACE_PATH": folder}

    def write(self, space, text, at=None):
        self.call("mempalace_add_drawer", wing=space, room="notes", content=text)

    def search(self, space, query, count):
        reply = json.loads(self.call("mempalace_search", wing=space, query=query, limit=count))
        return [result["text"] for result in reply.get("results", [])]


SERVERS = {
    "wellkept": Wellkept,
    "mcp-memory-service": McpMemoryService,
    "mempalace": MemPalace,
    "agent-memory-sdk": AgentMemorySdk,
}
