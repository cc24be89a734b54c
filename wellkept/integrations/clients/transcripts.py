"""Where each client keeps its transcripts, and its own memory."""

import os
from pathlib import Path
from typing import Literal

from wellkept.integrations.clients.locations import own_folder
from wellkept.models.errors import InvalidInputError

Transcribing = Literal["claude-code", "codex", "cursor", "gemini-cli", "copilot-cli", "vscode", "opencode"]
_PLACES = {  # In the client's own folder.
    "claude-code": ["projects"],
    "codex": ["sessions", "archived_sessions"],
    "cursor": ["projects"],
    "gemini-cli": ["tmp"],
    "copilot-cli": ["session-state"],
    "vscode": ["workspaceStorage"],
}


def transcripts_of(client: Transcribing) -> list[Path]:
    if not (found := with_transcripts(client)):
        raise InvalidInputError(
            f"There are no transcripts in {_folders(client)[0]}. If they are elsewhere, give their path."
        )
    return found


def with_transcripts(client: Transcribing) -> list[Path]:
    if client == "opencode":
        return sorted(_folders(client)[0].glob("opencode*.db"))
    pattern = "*/*/transcripts/*.jsonl" if client == "vscode" else "**/*.jsonl*"
    return [folder for folder in _folders(client) if any(folder.glob(pattern))]


def memory_of(client: Transcribing) -> list[Path]:
    """For every project."""
    if client == "claude-code":
        return sorted({file.parent for file in own_folder(client).glob("projects/*/memory/*.md")})
    return list(own_folder(client).glob("memories/MEMORY.md")) if client == "codex" else []


def _folders(client: Transcribing) -> list[Path]:
    if client == "opencode":
        return [Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "opencode")]
    return [own_folder(client) / name for name in _PLACES[client]]
