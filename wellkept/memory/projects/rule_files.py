"""The files in which a repository tells coding agents its rules, and which client reads which."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from wellkept.models.enums import MemoryKind
from wellkept.models.links import Relation
from wellkept.models.records import Record

_COPILOTS = ("visual studio code", "vscode", "copilot")
_OF_AGENTS_MD = ("codex", "cursor", "opencode", "windsurf", "zed", *_COPILOTS)
# By the end of a file's path: parts of the names that its readers give themselves.
_READERS = {
    r"claude\.md": ("claude-code", *_COPILOTS),
    r"claude\.local\.md": ("claude-code",),
    r"\.claude/rules/.+\.md": ("claude-code", *_COPILOTS),
    r"agents\.md": _OF_AGENTS_MD,
    r"agents\.override\.md": ("codex",),
    r"gemini\.md": ("gemini",),
    r"\.github/copilot-instructions\.md": _COPILOTS,
    r"\.github/instructions/.+\.instructions\.md": _COPILOTS,
    r"[^/]*\.mdc": ("cursor",),
    r"\.cursorrules": ("cursor",),
}
_PATTERNS = {re.compile(rf"(?i)(?:^|/){pattern}\Z"): readers for pattern, readers in _READERS.items()}
_CLIENTS_FOLDERS = (".cursor", ".github", ".claude", ".codex", ".gemini")
_OTHER_PEOPLES = re.compile(
    r"(?i)node_modules|site-packages|_?vendor(?:ed)?|third[_-]?party|(?:\w+[_-])?_*fixtures?_*|test_?data"
)
_CODE = re.compile(r"(?ms)^[ \t]*(```+|~~~+).*?(?:^[ \t]*\1|\Z)|`[^`\n]*`")
_IMPORT = re.compile(r"(?<![^\s(])@([\w.~/-]*\w)")
LABEL = "file:"  # Before a file's path, in the links of its notes.


def is_rule_file(path: Path) -> bool:
    return bool(_readers(path.as_posix()))


def is_someone_elses(folder: str) -> bool:
    """Whether a folder of that name holds dependencies or tests' data."""
    return bool(_OTHER_PEOPLES.fullmatch(folder))


def rule_files_in(root: Path) -> list[Path]:
    """Without those of dependencies, of tests' data and of repositories inside this one."""
    found = []
    for folder, folders, files in os.walk(root):
        folders[:] = [
            name
            for name in sorted(folders)
            if (name in _CLIENTS_FOLDERS or not name.startswith("."))
            and not is_someone_elses(name)
            and not Path(folder, name, ".git").exists()
        ]
        named = (
            Path(folder, name) for name in sorted(files) if name.lower().endswith((".md", ".mdc", "rules"))
        )
        found += [path for path in named if is_rule_file(path) and path.is_file()]
    return found


def imports_of(path: Path, text: str) -> list[Path]:
    """The files that it pulls in with @, as Claude Code and Gemini CLI read it."""
    named = (Path(os.path.expanduser(name)) for name in _IMPORT.findall(_CODE.sub("", text)))  # noqa: PTH111
    files = (Path(os.path.normpath(path.parent / name)) for name in named)
    return list(dict.fromkeys(file for file in files if os.path.isfile(file)))  # noqa: PTH113


def folder_of_rules(path: Path) -> Path:
    """The folder whose code a rule file is about."""
    for folder in path.parents:
        if folder.name in ("rules", "instructions") and folder.parent.name in _CLIENTS_FOLDERS:
            return folder.parent.parent
    return path.parent.parent if path.parent.name in _CLIENTS_FOLDERS else path.parent


def loaded_by(path: Path, fields: Mapping[str, object]) -> list[str]:
    """The clients that put it into every prompt of its folder. `fields` is its front matter."""
    readers, name = list(_readers(path.as_posix())), path.name.lower()
    if name.endswith(".mdc"):
        return readers if str(fields.get("alwaysApply")).lower() == "true" else []
    if name.endswith(".instructions.md"):
        return readers if str(fields.get("applyTo")).strip("'\"") in ("**", "**/*") else []
    if name == "agents.md" and path.with_name("AGENTS.override.md").exists():
        readers.remove("codex")
    if name == "agents.md" and not any(
        (path.parent / one).exists() for one in ("CLAUDE.md", ".claude/CLAUDE.md")
    ):
        readers.append("claude-code")
    return [] if fields.get("paths") else readers


def is_read_by(client: str | None, record: Record) -> bool:
    """Whether the note comes from a file that this client puts into the prompt itself."""
    if not client or record.kind is not MemoryKind.PROJECT:
        return False
    name, origin = client.lower(), record.fact.origin
    name = "cursor" if name.startswith("cursor") else name  # It calls itself cursor-vscode.
    for file in (label.removeprefix(LABEL) for label in record.targets(Relation.IMPORTED_FROM)):
        if origin and origin.file == file and origin.loaded_by is not None:
            readers = origin.loaded_by
        else:  # One in a subfolder is read only once the agent works there.
            readers = list(_readers(file)) if is_at_the_top(file) else []
        if any(reader in name for reader in readers):
            return True
    return False


def is_at_the_top(file: str) -> bool:
    return folder_of_rules(Path(file)) == Path() or Path(file).is_absolute()


def _readers(file: str) -> tuple[str, ...]:
    return next((readers for pattern, readers in _PATTERNS.items() if pattern.search(file)), ())
