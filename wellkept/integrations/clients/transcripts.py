"""Where each client keeps its transcripts."""

import os
from pathlib import Path
from typing import Literal

from wellkept.models.errors import InvalidInputError

Transcribing = Literal["claude-code", "codex", "cursor"]


def transcripts_of(client: Transcribing) -> list[Path]:
    home = Path.home()
    codex = Path(os.environ.get("CODEX_HOME") or home / ".codex")
    folders = {
        "claude-code": [Path(os.environ.get("CLAUDE_CONFIG_DIR") or home / ".claude", "projects")],
        "codex": [codex / "sessions", codex / "archived_sessions"],
        "cursor": [home / ".cursor/projects"],
    }[client]
    if not (found := [folder for folder in folders if any(folder.rglob("*.jsonl"))]):
        raise InvalidInputError(
            f"There are no transcripts in {folders[0]}. If they are elsewhere, give their path."
        )
    return found
