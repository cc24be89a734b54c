"""The project that a stdio server or a command is working in."""

import os
from pathlib import Path

from wellkept.memory.facade import Memory
from wellkept.models.folders import in_a_repository


def in_the_working_project(memory: Memory) -> Memory:
    """By WELLKEPT_PROJECT, else the client's folder, else the repository that this process was started in."""
    if project := memory.settings.project or os.environ.get("CLAUDE_PROJECT_DIR") or _repository():
        return memory.in_project(project, by_default=True)
    return memory


def _repository() -> str | None:
    """Clients start servers in any folder, so one that is no repository says nothing."""
    try:
        return os.fspath(Path.cwd()) if in_a_repository(Path.cwd()) else None
    except OSError:
        return None
