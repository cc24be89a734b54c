"""Asking the user's own client one question, with no tools, no hooks and no transcript."""

import shutil
import tempfile
from pathlib import Path
from typing import Literal

from wellkept.integrations.clients.headless import claude_code, codex, gemini_cli
from wellkept.integrations.clients.headless.program import Program
from wellkept.models.errors import ModelError

Headless = Literal["claude-code", "codex", "gemini-cli"]

_CLIENTS = {
    "claude-code": ("claude", claude_code.ask),
    "codex": ("codex", codex.ask),
    "gemini-cli": ("gemini", gemini_cli.ask),
}
_LONGEST = 1_000_000  # Characters. Further on, Codex refuses, and Gemini CLI cuts the end off unasked.


def is_installed(client: Headless) -> bool:
    return shutil.which(_CLIENTS[client][0]) is not None


def ask(client: Headless, prompt: str, *, seconds: float = 300) -> str:
    """The model's final text. Raises a ModelError that names the cause."""
    command, ask_it = _CLIENTS[client]
    if not (path := shutil.which(command)):
        raise ModelError(f"{client} is not installed: there is no `{command}` on the PATH.")
    if len(prompt) > _LONGEST:
        raise ModelError(f"The prompt has {len(prompt):,} characters, and {client} takes {_LONGEST:,}.")
    try:
        with tempfile.TemporaryDirectory(prefix="wellkept-", ignore_cleanup_errors=True) as folder:
            answer = ask_it(Program(client, Path(path).absolute(), Path(folder), seconds), prompt)
    except OSError as error:
        raise ModelError(f"{client} could not be run: {error}") from None
    if not answer.strip():
        raise ModelError(f"{client} gave an empty answer.")
    return answer
