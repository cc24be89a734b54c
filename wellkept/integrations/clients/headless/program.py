"""Running a client in an empty folder, and ending all that it started."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from wellkept.models.errors import ModelError

# In place of the client's own instructions, which are about tools and cost thousands of tokens.
ROLE = "You have no tools. Answer the message in one reply, in the form that it asks for."
# A hook passes these on from the conversation that it ran in, and they would tie this run to that one.
_OF_THE_CALLER = ("CLAUDECODE", "CLAUDE_PROJECT_DIR", "CODEX_THREAD_ID", "GEMINI_CLI_IDE_")

Done = subprocess.CompletedProcess[str]


class Program:
    def __init__(self, client: str, path: Path, folder: Path, seconds: float) -> None:
        self.client = client
        self.folder = folder  # Private, and deleted afterwards.
        self._path, self._seconds, self._deadline = path, seconds, time.monotonic() + seconds
        (folder / "empty").mkdir()

    def write(self, name: str, text: str) -> Path:
        (path := self.folder / name).parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def run(self, *arguments: str, prompt: str = "", **variables: str) -> Done:
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(_OF_THE_CALLER)}
        # An administrator's hooks cannot be turned off. If ours are among them, this keeps them still.
        ours = {"WELLKEPT_LEARNING": "1", "NO_COLOR": "1"}
        with subprocess.Popen(
            [self._path, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=self.folder / "empty",
            env=inherited | ours | variables,
            start_new_session=True,
        ) as process:
            try:
                said = process.communicate(prompt.encode(errors="replace"), self._deadline - time.monotonic())
            except subprocess.TimeoutExpired:
                raise ModelError(f"{self.client} gave no answer in {self._seconds:g} seconds.") from None
            finally:
                if process.returncode is None:
                    _end_with_children(process.pid)
        output, errors = (one.decode(errors="replace") for one in said)
        return Done(arguments, process.returncode, output, errors)

    def failure(self, done: Done, cause: object = None) -> ModelError:
        """In the client's own words, which say how to sign in or when the quota returns."""
        words = str(cause)[:500] if cause else (done.stderr.strip() or done.stdout)[-500:]
        words = " ".join(words.split()) or f"nothing, and ended with status {done.returncode}"
        return ModelError(f"{self.client} said: {words}")


def last_object(output: str) -> dict[str, Any]:
    """The JSON object that the output ends with. Wrappers and warnings may print lines before it."""
    with suppress(ValueError):
        if isinstance(value := json.loads(output[output.rfind("\n{") + 1 :]), dict):
            return value
    return {}


def _end_with_children(pid: int) -> None:
    """The command is often a launcher, whose child would go on spending."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
