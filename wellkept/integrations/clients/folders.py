"""The project that a stdio server or a command is working in."""

import os
from pathlib import Path

from wellkept.memory.facade import Memory


def in_the_working_project(memory: Memory) -> Memory:
    """By WELLKEPT_PROJECT, else the client's folder, else the repository that this process was started in."""
    if project := memory.settings.project or os.environ.get("CLAUDE_PROJECT_DIR") or _repository():
        return memory.in_project(project, by_default=True)
    return memory


def _repository() -> str | None:
    """Clients start servers in any folder, so one that is no repository says nothing."""
    try:
        here = Path.cwd()
        folders = [folder for folder in (here, *here.parents) if folder != Path.home()]
        return str(here) if any((folder / ".git").exists() for folder in folders) else None
    except OSError:
        return None
