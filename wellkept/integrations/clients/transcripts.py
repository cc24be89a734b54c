"""Where each client keeps its transcripts, and its own memory."""

import os
from pathlib import Path
from typing import Literal

from wellkept.models.errors import InvalidInputError

Transcribing = Literal["claude-code", "codex", "cursor"]


def transcripts_of(client: Transcribing) -> list[Path]:
    if not (found := with_transcripts(client)):
        raise InvalidInputError(
            f"There are no transcripts in {_folders(client)[0]}. If they are elsewhere, give their path."
        )
    return found


def with_transcripts(client: Transcribing) -> list[Path]:
    return [folder for folder in _folders(client) if any(folder.rglob("*.jsonl"))]


def memory_of(client: Transcribing) -> list[Path]:
    """For every project."""
    top = _folders(client)[0]
    if client == "claude-code":
        return sorted({file.parent for file in top.glob("*/memory/*.md")})
    return list(top.parent.glob("memories/MEMORY.md")) if client == "codex" else []


def _folders(client: Transcribing) -> list[Path]:
    home = Path.home()
    codex = Path(os.environ.get("CODEX_HOME") or home / ".codex")
    return {
        "claude-code": [Path(os.environ.get("CLAUDE_CONFIG_DIR") or home / ".claude", "projects")],
        "codex": [codex / "sessions", codex / "archived_sessions"],
        "cursor": [home / ".cursor/projects"],
    }[client]
