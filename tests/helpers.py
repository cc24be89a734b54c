"""Ways to use the product from outside."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import urllib.error
import urllib.request
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from pathlib import Path

from wellkept.tools import TOOLSETS

ROOT = Path(__file__).parent.parent
WELLKEPT = [sys.executable, "-m", "wellkept"]
UV = os.environ.get("UV") or shutil.which("uv")
TOOLS = {tool.name: tool for tools in TOOLSETS.values() for tool in tools}
CLIENTS_VARIABLES = ("CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "CODEX_HOME", "GEMINI_CLI_HOME")
_REAL_HOME = Path.home()


def home_variables(home):
    folders = {"XDG_CONFIG_HOME": ".config", "APPDATA": "AppData/Roaming", "LOCALAPPDATA": "AppData/Local"}
    return {name: str(Path(home, part)) for name, part in (folders | {"HOME": "", "USERPROFILE": ""}).items()}


def call(memory, tool, /, **arguments):
    """A tool's reply as a client would get it, without a process in between."""
    return json.loads(json.dumps(TOOLS[tool].call(memory, arguments)))


def run(*arguments, input=None, **env):
    command = [*WELLKEPT, *map(str, arguments)]
    with tempfile.TemporaryDirectory() as empty:
        if Path.home() == _REAL_HOME:  # No command may see the clients of whoever runs the tests.
            env = home_variables(empty) | env
        env = os.environ | env
        return subprocess.run(
            command, input=input or "", capture_output=True, encoding="utf-8", env=env, timeout=300
        )


def run_json(*arguments, **env):
    done = run(*arguments, "--json", **env)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def repository(folder, branch="main"):
    """A new git repository, with a src folder."""
    (folder / "src").mkdir(parents=True)
    subprocess.run(["git", "init", "--quiet", f"--initial-branch={branch}", folder], check=True)
    return folder


def files_holding(folder, text):
    """Read in another process: closing a file here would drop this one's SQLite locks on it."""
    script = "import sys, pathlib; print(*(p.name for p in pathlib.Path(sys.argv[1]).rglob('*')"
    script += " if p.is_file() and sys.argv[2].encode() in p.read_bytes()))"
    return subprocess.check_output([sys.executable, "-c", script, folder, text], text=True).split()


class Stdio:
    """A server process, spoken to line by line."""

    def __init__(self, command=(*WELLKEPT, "serve"), revision="2025-06-18", cwd=None, **env):
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | env, cwd=cwd
        )
        client = {"name": "test", "version": "1"}
        self.hello = self.request("initialize", protocolVersion=revision, capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method, /, **params):
        self.send(id=1, method=method, params=params)
        return json.loads(self.process.stdout.readline())["result"]

    def call(self, tool, /, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments)
        assert not result.get("isError"), result
        assert json.loads(result["content"][0]["text"]) == result["structuredContent"]
        return result["structuredContent"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.process.communicate(timeout=60)
        finally:
            self.process.kill()


@contextmanager
def http_server(*arguments, **options):
    """The base URL of a server process on a free port."""
    with announced_link(*arguments, **options) as link:
        yield re.match(r"http://[^/]+", link)[0]


@contextmanager
def announced_link(*arguments, command=("serve", "--transport", "http"), **env):
    started = [*WELLKEPT, *command, "--port", "0", *arguments]
    with subprocess.Popen(started, stderr=subprocess.PIPE, text=True, env=os.environ | env) as process:
        try:
            announcement = process.stderr.readline()
            assert "http://" in announcement, announcement + process.stderr.read()
            threading.Thread(target=process.stderr.read, daemon=True).start()
            yield re.search(r"http://\S+", announcement)[0]
        finally:
            process.kill()


def fetch(url, body=None, **headers):
    """The status and the reply, parsed if it is JSON. A dict is posted as JSON."""
    data = json.dumps(body).encode() if isinstance(body, dict) else body
    sent = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"} | headers
    try:
        response = urllib.request.urlopen(urllib.request.Request(url, data, sent), timeout=120)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        text = response.read().decode()
        return response.status, json.loads(text) if "json" in response.headers.get(
            "Content-Type", ""
        ) else text


@contextmanager
def local_site(handler):
    """The base URL of a stand-in for some other service, on loopback."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
