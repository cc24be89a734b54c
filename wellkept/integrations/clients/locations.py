"""Where each client keeps its configuration, how it should start us, and what a project is called."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path
from typing import Literal

from wellkept.models.errors import InvalidInputError
from wellkept.models.records import fingerprint

Client = Literal["cursor", "vscode", "claude-desktop", "claude-code"]


def server_file(client: Client, project: Path | None) -> Path:
    if project and client == "claude-desktop":
        raise InvalidInputError("--project: Claude Desktop has no configuration for a single project.")
    if project:
        return project / {"cursor": ".cursor/mcp.json", "vscode": ".vscode/mcp.json"}.get(client, ".mcp.json")
    if client == "claude-desktop":  # The Microsoft Store's build keeps its own copy of the folder.
        packages = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local", "Packages")
        folder = next(packages.glob("Claude_*/LocalCache/Roaming/Claude"), _applications() / "Claude")
        return folder / "claude_desktop_config.json"
    return {
        "cursor": Path.home() / ".cursor/mcp.json",
        "vscode": _applications() / "Code/User/mcp.json",
        "claude-code": Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json"),
    }[client]


def hooks_file(client: Client, project: Path | None) -> Path:
    if client == "cursor":
        return (project or Path.home()) / ".cursor/hooks.json"
    if project:
        return project / ".claude/settings.local.json"
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude", "settings.json")


def _applications() -> Path:
    system: str = sys.platform
    if system == "darwin":
        return Path.home() / "Library/Application Support"
    if system == "win32":
        return Path(os.environ.get("APPDATA") or Path.home() / "AppData/Roaming")
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def launcher() -> list[str]:
    """An absolute command: clients started from a desktop have a bare PATH."""
    in_a_cache = any(part.startswith("archive-v") for part in Path(sys.prefix).parts)
    origin = json.loads(metadata.distribution("wellkept").read_text("direct_url.json") or "{}")
    if (
        in_a_cache and origin and (uv := os.environ.get("UV") or shutil.which("uv"))
    ):  # uvx may delete this copy.
        source = (
            f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
            if "vcs_info" in origin
            else origin["url"]
        )
        return [str(Path(uv).absolute()), "tool", "run", "--from", source, "wellkept"]
    script = Path(sysconfig.get_path("scripts"), f"wellkept{sysconfig.get_config_var('EXE') or ''}")
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "wellkept"]


def project_at(folder: Path) -> tuple[Path, str]:
    """The root of the checkout, and a workspace name that all the repository's worktrees share."""
    try:
        command = ["git", "rev-parse", "--show-toplevel", "--git-common-dir"]
        root, common = subprocess.run(
            command, cwd=folder, capture_output=True, encoding="utf-8", check=True
        ).stdout.splitlines()
    except (OSError, subprocess.CalledProcessError):
        root, common = str(folder), ".git"
    repository = (folder / common).resolve()
    name = repository.parent.name if repository.name.startswith(".") else repository.name.removesuffix(".git")
    return Path(root), f"{name.replace(',', '-')[:100]}-{fingerprint(str(repository))[:6]}"
