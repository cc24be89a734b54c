"""Where each client keeps its configuration, and what a project's workspace is called."""

import os
import sys
from pathlib import Path
from typing import Literal, get_args

from wellkept.models.errors import InvalidInputError

Client = Literal[
    "cursor",
    "vscode",
    "claude-desktop",
    "claude-code",
    "codex",
    "gemini-cli",
    "copilot-cli",
    "opencode",
    "windsurf",
    "zed",
]
CLIENTS: tuple[Client, ...] = get_args(Client)

PROJECT_FILES: dict[Client, str] = {
    "cursor": ".cursor/mcp.json",
    "vscode": ".vscode/mcp.json",
    "claude-code": ".mcp.json",
    "codex": ".codex/config.toml",
    "gemini-cli": ".gemini/settings.json",
    "opencode": ".opencode/opencode.json",
    "zed": ".zed/settings.json",
}
_PROGRAMS = {"vscode": "code", "claude-code": "claude", "gemini-cli": "gemini", "copilot-cli": "copilot"}


def server_file(client: Client, project: Path | None) -> Path:
    if project:
        if client not in PROJECT_FILES:
            raise InvalidInputError(f"--project: {client} has no configuration for a single project.")
        return project / PROJECT_FILES[client]
    if client == "claude-code":
        return _folder_in("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"
    names = {
        "claude-desktop": "claude_desktop_config.json",
        "codex": "config.toml",
        "gemini-cli": "settings.json",
        "copilot-cli": "mcp-config.json",
        "opencode": "opencode.jsonc"
        if (own_folder("opencode") / "opencode.jsonc").exists()
        else "opencode.json",
        "windsurf": "mcp_config.json",
        "zed": "settings.json",
    }
    return own_folder(client) / names.get(client, "mcp.json")


def hooks_file(client: Client, project: Path | None) -> Path:
    if client == "vscode":
        return (project / ".github" if project else Path.home() / ".copilot") / "hooks/wellkept.json"
    if client == "claude-code":
        return project / ".claude/settings.local.json" if project else own_folder(client) / "settings.json"
    config = server_file(client, project)
    if client in ("copilot-cli", "opencode"):
        return config.parent / ("plugins/wellkept.js" if client == "opencode" else "hooks/wellkept-cli.json")
    return config if client == "gemini-cli" else config.with_name("hooks.json")


def on_this_machine() -> list[Client]:
    """The clients that have been run here, or whose command is on the PATH."""
    import shutil  # Hooks import this module.

    return [
        client
        for client in CLIENTS
        if (own_folder(client) / ("session-state" if client == "copilot-cli" else "")).is_dir()
        or server_file(client, None).is_file()
        or shutil.which(_PROGRAMS.get(client, client))
    ]


def own_folder(client: Client) -> Path:
    home, system = Path.home(), str(sys.platform)
    if client == "claude-desktop":  # The Microsoft Store's build keeps its own copy of the folder.
        packages = _folder_in("LOCALAPPDATA", home / "AppData/Local") / "Packages"
        return next(packages.glob("Claude_*/LocalCache/Roaming/Claude"), _applications() / "Claude")
    if client == "zed" and system == "darwin":
        return home / ".config/zed"
    return {
        "cursor": home / ".cursor",
        "vscode": _applications() / "Code/User",
        "claude-code": _folder_in("CLAUDE_CONFIG_DIR", home / ".claude"),
        "codex": _folder_in("CODEX_HOME", home / ".codex"),
        "gemini-cli": _folder_in("GEMINI_CLI_HOME", home) / ".gemini",
        "copilot-cli": _folder_in("COPILOT_HOME", home / ".copilot"),
        "opencode": _folder_in("XDG_CONFIG_HOME", home / ".config") / "opencode",
        "windsurf": home / ".codeium/windsurf",
        "zed": _applications() / ("Zed" if system == "win32" else "zed"),
    }[client]


def _applications() -> Path:
    system: str = sys.platform
    if system == "darwin":
        return Path.home() / "Library/Application Support"
    if system == "win32":
        return _folder_in("APPDATA", Path.home() / "AppData/Roaming")
    return _folder_in("XDG_CONFIG_HOME", Path.home() / ".config")


def _folder_in(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).absolute()


def project_at(folder: Path) -> tuple[Path, str]:
    """The root of the checkout, and a workspace name that all the repository's worktrees share."""
    import subprocess

    from wellkept.models.records import fingerprint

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
