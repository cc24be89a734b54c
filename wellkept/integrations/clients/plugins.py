"""What a server or a hook must find out when a plugin has started it. It imports nothing large."""

import os
import re
from contextlib import suppress
from pathlib import Path

from wellkept.integrations.clients import locations
from wellkept.integrations.clients.environment import installed_hooks, read_document, server_entry


def has_own_hooks(client: str, folder: str) -> bool:
    """Whether `wellkept install --hooks` has been run for it too. Those hooks then do the work."""
    for one, project in _places(client, folder):
        with suppress(OSError, ValueError):
            if installed_hooks(read_document(locations.hooks_file(one, project))):
                return True
    return False


def server_arguments(client: str) -> list[str]:
    """Those of `serve`. Claude Code would start both this server and one that `install` has listed."""
    if "COPILOT_PLUGIN_ROOT" in os.environ or client == "cursor":  # These start it in the plugin's folder.
        folder = _copilots_folder()
        os.chdir(folder if os.path.isdir(folder) else Path.home())  # noqa: PTH112
    elif client == "any":
        for one, project in _places("claude-code", os.environ.get("CLAUDE_PROJECT_DIR", "")):
            with suppress(OSError, ValueError):
                if server_entry(locations.server_file(one, project)):
                    return ["--toolsets", "none"]
    return ["--toolsets", "core"]


def _places(client: str, folder: str) -> list[tuple[locations.Client, Path | None]]:
    known = [one for one in locations.CLIENTS if one == client]
    projects = [None, Path(folder)] if folder and client in locations.PROJECT_FILES else [None]
    return [(one, project) for one in known for project in projects]


def _copilots_folder() -> str:
    """It names only the conversation, whose state has the folder."""
    session = os.environ.get("COPILOT_AGENT_SESSION_ID", "")
    with suppress(OSError):
        state = locations.own_folder("copilot-cli") / "session-state" / session / "workspace.yaml"
        if found := re.search(r"""(?m)^cwd: (["']?)(.+)\1$""", state.read_text("utf-8", "replace")):
            return found[2]
    return ""
