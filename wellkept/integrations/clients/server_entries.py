"""The server as each client's file lists it."""

import re
from collections.abc import Mapping
from typing import Any

from wellkept.integrations.clients import jsonc, toml
from wellkept.integrations.clients.environment import flattened
from wellkept.integrations.clients.launcher import launcher
from wellkept.integrations.clients.locations import Client

_SECTIONS = {"vscode": "servers", "zed": "context_servers", "opencode": "mcp"}
# How each client tells the server its folder, which may be no repository. Claude Code does so unasked.
_OPEN_FOLDER = {
    "cursor": "${workspaceFolder}",
    "vscode": "${workspaceFolder}",
    "codex": ".",
    "gemini-cli": ".",
    "copilot-cli": ".",
    "opencode": ".",
}
_VARIABLES = {"--data-dir": "WELLKEPT_DIR", "--workspace": "WELLKEPT_WORKSPACE"}
_FOR_A_REMOTE_SERVER = {"type", "url", "httpUrl", "serverUrl", "headers"}
_FOR_A_REMOTE_SERVER |= {"http_headers", "env_http_headers", "bearer_token_env_var"}
_CODEX_START_SECONDS = 60  # Its own 10 are too few when uv first has to install.


def with_server(text: str, client: Client, env: Mapping[str, str], *, of_a_project: bool = False) -> str:
    if client == "codex":
        return toml.put_server(text, _entry(client, toml.server(text), env, of_a_project))
    known = jsonc.get(text, _path(client), dict)
    entry = _entry(client, flattened(known), env, of_a_project)
    if client == "opencode":
        words, variables = [entry.pop("command"), *entry.pop("args")], entry.pop("env")
        entry = {"type": "local"} | entry | {"command": words, "environment": variables}
    if not known:
        return jsonc.put(text, _path(client), entry)
    for name in entry | known:  # Member by member, so that the comments between them stay.
        if name not in entry or entry[name] != known.get(name):
            text = jsonc.put(text, [*_path(client), name], entry.get(name))
    return text


def without_server(text: str, client: Client) -> str:
    return toml.remove_server(text) if client == "codex" else jsonc.put(text, _path(client), None)


def _path(client: Client) -> list[str]:
    return [_SECTIONS.get(client, "mcpServers"), "wellkept"]


def _entry(
    client: Client, known: Mapping[str, Any], env: Mapping[str, str], of_a_project: bool
) -> dict[str, Any]:
    """The entry that is there already keeps its store, its options and whatever else the user gave it."""
    given = [
        part
        for word in known.get("args") or ()
        for part in re.split(r"(?<=^--data-dir)=|(?<=^--workspace)=", str(word))
    ]
    # In the user's own file, VS Code would refuse to start the server while no folder, or several, were open.
    folder = _OPEN_FOLDER.get(client) if of_a_project or client != "vscode" else None
    variables = {"WELLKEPT_PROJECT": folder} if folder else {}
    variables |= dict(known.get("env") or {})
    for option, variable in _VARIABLES.items():  # As variables, so that the hooks see them too.
        if option in given[:-1]:
            _, variables[variable] = given.pop(at := given.index(option)), given.pop(at)
    variables |= env
    options = given[given.index("serve") + 1 :] if "serve" in given else []  # Such as --toolsets.
    if not any(option.startswith("--toolsets") for option in options):
        options += ["--toolsets", "core"]
    command, *arguments = launcher()
    entry: dict[str, Any] = {"type": "stdio"} if client in ("vscode", "claude-code", "copilot-cli") else {}
    entry |= {name: value for name, value in known.items() if name not in _FOR_A_REMOTE_SERVER}
    entry |= {"command": command, "args": [*arguments, "serve", *options]}
    if client == "copilot-cli":
        entry.setdefault("tools", ["*"])
    if client == "codex" and "startup_timeout_ms" not in entry:
        entry.setdefault("startup_timeout_sec", _CODEX_START_SECONDS)
    return entry | {"env": variables} if variables else entry
