"""The files in which a repository tells coding agents its rules, and which client reads which."""

import os
from pathlib import Path, PurePosixPath

from wellkept.models.enums import MemoryKind
from wellkept.models.links import Relation
from wellkept.models.records import Record

# By the end of a file's path: parts of the names that its readers give themselves.
_READERS = {
    "claude.md": ("claude-code",),
    "claude.local.md": ("claude-code",),
    "agents.md": ("codex", "cursor", "visual studio code", "vscode", "windsurf", "zed"),
    "gemini.md": ("gemini",),
    ".github/copilot-instructions.md": ("visual studio code", "vscode", "copilot"),
    ".github/instructions/*.instructions.md": ("visual studio code", "vscode", "copilot"),
    "*.mdc": ("cursor",),
    ".cursorrules": ("cursor",),
}
_CLIENTS_FOLDERS = (".cursor", ".github", ".claude", ".codex", ".gemini")
_OTHER_PEOPLES = ("node_modules", "vendor", "site-packages")
LABEL = "file:"  # Before a file's path, in the links of its notes.


def is_rule_file(path: Path) -> bool:
    return bool(_readers(path.as_posix()))


def rule_files_in(root: Path) -> list[Path]:
    """Without those of dependencies, and of repositories inside this one."""
    found = []
    for folder, folders, files in os.walk(root):
        folders[:] = [
            name
            for name in sorted(folders)
            if (name in _CLIENTS_FOLDERS or not name.startswith("."))
            and name not in _OTHER_PEOPLES
            and not Path(folder, name, ".git").exists()
        ]
        found += [
            path for name in sorted(files) if is_rule_file(path := Path(folder, name)) and path.is_file()
        ]
    return found


def folder_of_rules(path: Path) -> Path:
    """The folder whose code a rule file is about."""
    return next(
        (folder.parent for folder in path.parents[:3] if folder.name in _CLIENTS_FOLDERS), path.parent
    )


def is_read_by(client: str | None, record: Record) -> bool:
    """Whether the note comes from a file that this client puts into the prompt itself."""
    if not client or record.kind is not MemoryKind.PROJECT:
        return False
    name = client.lower()
    name = "cursor" if name.startswith("cursor") else name  # It calls itself cursor-vscode.
    files = [label.removeprefix(LABEL) for label in record.targets(Relation.IMPORTED_FROM)]
    # One in a subfolder is read only once the agent works there.
    at_the_top = [file for file in files if folder_of_rules(Path(file)) == Path() or Path(file).is_absolute()]
    return any(reader in name for file in at_the_top for reader in _readers(file))


def _readers(file: str) -> tuple[str, ...]:
    path = PurePosixPath(file.lower())
    return next((readers for pattern, readers in _READERS.items() if path.match(pattern)), ())
