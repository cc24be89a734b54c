"""Asking the user's own client one question, with no tools, no hooks and no transcript."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Literal

from wellkept.models.errors import ModelError

Headless = Literal["claude-code", "codex", "gemini-cli"]

_PROGRAMS: dict[Headless, str] = {"claude-code": "claude", "codex": "codex", "gemini-cli": "gemini"}


def is_installed(client: Headless) -> bool:
    return shutil.which(_PROGRAMS[client]) is not None


def ask(client: Headless, prompt: str, *, seconds: float = 300) -> str:
    """The model's final text. Raises a ModelError that names the cause."""
    if not (program := shutil.which(_PROGRAMS[client])):
        raise ModelError(f"{client} is not installed: there is no `{_PROGRAMS[client]}` on the PATH.")
    if client != "claude-code":
        raise ModelError(f"{client} cannot yet be run without its tools.")
    command = [program, "--print", "--safe-mode", "--tools=", "--strict-mcp-config"]
    command += ["--disable-slash-commands", "--no-session-persistence", "--output-format=json"]
    environment = {k: v for k, v in os.environ.items() if k not in ("CLAUDECODE", "CLAUDE_PROJECT_DIR")}
    environment |= {"WELLKEPT_LEARNING": "1", "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        try:
            done = subprocess.run(
                command,
                input=prompt.encode(),
                capture_output=True,
                cwd=Path(folder),
                env=environment,
                timeout=seconds,
            )
        except subprocess.TimeoutExpired:
            raise ModelError(f"{client} gave no answer in {seconds:g} seconds.") from None
    if done.returncode:
        raise ModelError(f"{client} failed: {(done.stderr or done.stdout).decode(errors='replace')[-500:]}")
    return str(json.loads(done.stdout)["result"])
