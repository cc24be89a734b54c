"""The notes that Claude Code keeps by itself, in projects/FOLDER/memory. They are about that one folder."""

import re
from pathlib import Path
from typing import Any

from wellkept.memory.core.workspace import Workspace
from wellkept.memory.projects.registry import locate
from wellkept.memory.transcripts import cursor, sources
from wellkept.memory.transcripts.remotes import folder_and_remotes
from wellkept.models import limits
from wellkept.models.projects import CurrentProject

_DASHED_PATH = re.compile(r"(?:-|[A-Za-z]--)[A-Za-z0-9-]*")


def is_about_a_project(path: Path, fields: dict[str, Any]) -> bool:
    """By the type in its front matter, which a copy keeps too, or else by where it lies."""
    given = fields["metadata"] if isinstance(fields.get("metadata"), dict) else fields
    if {"name", "description"} <= fields.keys() and given.get("type") in ("project", "feedback", "reference"):
        return True
    return bool(kept_in(path)) and given.get("type") != "user"


def kept_in(path: Path) -> Path | None:
    """The client's folder for one project, whose name is that project's path with dashes."""
    above = (folder.parent for folder in path.parents if folder.name == "memory")
    return next(
        (one for one in above if one.parent.name == "projects" and _DASHED_PATH.fullmatch(one.name)), None
    )


def project_of(space: Workspace, kept: Path) -> CurrentProject | None:
    """The transcripts there spell the path out. If nothing does, the dashed path serves as a name."""
    for source in filter(None, map(sources.recognise, sorted(kept.glob("*.jsonl")))):
        folder, remotes = folder_and_remotes(source)
        if folder and re.sub("[^A-Za-z0-9]", "-", str(folder))[:200] == kept.name[:200]:
            return locate(space, str(folder), named=True, remotes=remotes)
    slug = re.sub("-+", "-", kept.name).strip("-")
    return locate(space, str(cursor.undashed(slug, kept.anchor) or slug[-limits.NAME :]), named=True)
