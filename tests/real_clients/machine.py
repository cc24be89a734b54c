"""A user's machine in miniature: a home folder, the clients signed in to a mock, and only loopback."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
from helpers import ROOT

from real_clients import mock_model
from real_clients.clients import CLIENTS

INSTALLED = os.environ.get("REAL_CLIENTS")  # The folder in which package.json was installed.
# Only these are on the PATH, so that no client of whoever runs the tests can be started.
UTILITIES = ("node", "git", "sh", "bash", "env", "cat", "ls", "touch", "ps", "uname", "uv", "uvx")


class Machine:
    def __init__(self, folder):
        self.folder = folder
        self.home, self.temp, self.bin, self._mock = (folder / n for n in ("home", "temp", "bin", "mock"))
        for made in (self.home, self.temp, self.bin, self._mock):
            made.mkdir(parents=True)
        for name in UTILITIES:
            if found := shutil.which(name):
                (self.bin / name).symlink_to(found)
        for name in (client.command[0] for client in CLIENTS.values()):
            (self.bin / name).symlink_to(Path(INSTALLED, "node_modules/.bin", name).resolve(strict=True))
        self.environment = {
            "HOME": str(self.home),
            "TMPDIR": str(self.temp),
            "PATH": str(self.bin),
            "LANG": "C.UTF-8",
            "WELLKEPT_MODEL_DIR": os.environ["WELLKEPT_MODEL_DIR"],
            "WELLKEPT_OFFLINE": "1",
            "NODE_COMPILE_CACHE": str(Path(INSTALLED, "compiled")),  # Gemini CLI starts sooner.
        }
        for client in CLIENTS.values():
            self.environment |= client.variables
            for name, content in client.files.items():
                self.write(name, content)
        self.project = self.home / "project"
        subprocess.run(["git", "init", "--quiet", self.project], env=self.environment, check=True)
        self.write(".gemini/trustedFolders.json", {str(self.project): "TRUST_FOLDER"})
        self.script()

    def __enter__(self):
        command = ["unshare", "--map-root-user", "--net", sys.executable, mock_model.__file__, self._mock]
        self._server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._server.stdout.readline() == b"ready\n", "No network namespace could be made."
        self._namespace = Path(f"/proc/{self._server.pid}/ns/net").readlink()
        assert self._namespace != Path("/proc/self/ns/net").readlink()
        return self

    def __exit__(self, *_):
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._server.communicate()

    def write(self, name, content):
        """A file in the home folder. An object is written as JSON, over the keys that the file has."""
        (path := self.home / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            content = json.dumps((json.loads(path.read_text()) if path.exists() else {}) | content)
        path.write_text(content)
        return path

    def script(self, *steps):
        """What the model will answer, as mock_model.py describes. The log starts afresh."""
        (self._mock / "steps.json").write_text(json.dumps(steps))
        (self._mock / "requests.jsonl").write_text("")

    def requests(self):
        """Each has its `path`, `headers` and `text`, and `turn` if it took a step."""
        lines = (self._mock / "requests.jsonl").read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines]

    def turns(self):
        return [json.loads(request["text"]) for request in self.requests() if request["turn"]]

    def start(self, *command, cwd=None, **environment):
        enter = [shutil.which("nsenter"), f"--target={self._server.pid}", "--user", "--net"]
        return subprocess.Popen(
            [*enter, "--preserve-credentials", *map(str, command)],
            cwd=cwd or self.project,
            env=self.environment | environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def run(self, *command, input="", **options):
        process = self.start(*command, **options)
        output, errors = process.communicate(input, timeout=240)
        return subprocess.CompletedProcess(command, process.returncode, output, errors)

    def converse(self, client, prompt, *steps):
        """One conversation in the project, in which the model takes those steps."""
        self.script(*steps)
        done = self.run(*CLIENTS[client].command, prompt)
        assert done.returncode == 0, done
        return done

    def reach_packages(self):
        """uv finds those of this checkout in its cache, as the namespace has no network."""
        ask = [shutil.which("uv"), "cache", "dir"]
        settings = {"offline": True, "cache-dir": subprocess.check_output(ask, text=True).strip()}
        lock = (ROOT / "uv.lock").read_text("utf-8")
        settings["index-url"] = re.search(r'registry = "(.+?)"', lock)[1]
        self.write(
            ".config/uv/uv.toml", "".join(f"{name} = {json.dumps(one)}\n" for name, one in settings.items())
        )
        (self.bin / "python3").symlink_to(Path(sys.executable).resolve())
        (self.home / ".cache/wellkept").mkdir(parents=True)
        (self.home / ".cache/wellkept/models").symlink_to(self.environment["WELLKEPT_MODEL_DIR"])

    def wellkept(self, *arguments):
        return self.run(sys.executable, "-m", "wellkept", *arguments)

    def processes(self):
        """All that `start` began and that still runs, however it detached itself."""
        found = []
        for process in psutil.process_iter():
            with suppress(OSError):
                if Path(f"/proc/{process.pid}/ns/net").readlink() == self._namespace:
                    found.append(process)
        return [process for process in found if process.pid != self._server.pid]

    def files_holding(self, text):
        files = [path for top in (self.home, self.temp) for path in top.rglob("*") if path.is_file()]
        return [str(path.relative_to(self.folder)) for path in files if text.encode() in path.read_bytes()]
