"""Reading our entries in a client's file. Every hook does, so only the standard library is used."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wellkept.integrations.clients import jsonc

_SECTIONS = ("mcpServers", "servers", "context_servers", "mcp_servers", "mcp")
_OUR_COMMAND = re.compile(r"""wellkept(?:\.exe)?["']? hook\b""")


def server_environment(config: Path) -> dict[str, str]:
    """The variables that a client gives the server. Its hooks take the same, and so use its store.

    Raises an OSError or a ValueError.
    """
    given = server_entry(config).get("env") or {}
    if not isinstance(given, dict):
        raise ValueError("env is not an object")
    variables = {name: filled_in(str(value)) for name, value in given.items() if value is not None}
    project = variables.get("WELLKEPT_PROJECT", "")
    if "${" in project or project == ".":  # The open folder, which a hook's event names itself.
        del variables["WELLKEPT_PROJECT"]
    return variables


def server_entry(config: Path) -> dict[str, Any]:
    """Empty if the file does not list the server."""
    document = read_document(config)
    for section in _SECTIONS:
        servers = document.get(section)
        if isinstance(servers, dict) and isinstance(entry := servers.get("wellkept"), dict):
            return flattened(entry)
    return {}


def read_document(path: Path) -> dict[str, Any]:
    text = path.read_text("utf-8-sig")  # As the client itself reads it.
    if path.suffix == ".toml":
        import tomllib

        return tomllib.loads(text)
    document = {} if jsonc.is_empty(text) else jsonc.parse(text)
    if not isinstance(document, dict):
        raise ValueError("it is not an object")
    return document


def flattened(entry: dict[str, Any]) -> dict[str, Any]:
    """OpenCode has one list for the command and its arguments. Zed used to nest all under `command`."""
    if isinstance(words := entry.get("command"), list) and words:
        rest = {"env" if name == "environment" else name: value for name, value in entry.items()}
        return rest | {"command": words[0], "args": words[1:]}
    if not isinstance(nested := entry.get("command"), dict):
        return entry
    return entry | {"command" if name == "path" else name: value for name, value in nested.items()}


def installed_hooks(document: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """Each of our hooks in a client's file, with its event."""
    events = document.get("hooks")
    listed = events.items() if isinstance(events, dict) else ()
    return [(event, hook) for event, entries in listed for hook in ours_in(entries)]


def ours_in(value: Any) -> Iterator[dict[str, Any]]:
    """A hook is listed by itself, or in a group's `hooks`."""
    if isinstance(value, list):
        for item in value:
            yield from ours_in(item)
    elif isinstance(value, dict):
        if _OUR_COMMAND.search(str(value.get("command"))):
            yield value
        yield from ours_in(value.get("hooks"))


def filled_in(value: str) -> str:
    """With what clients put in for ${userHome}, ${env:NAME}, ${NAME} and ${NAME:-default}."""

    def meaning(match: re.Match[str]) -> str:
        if match["name"] == "userHome":
            return str(Path.home())
        unset = "" if match["env"] else match[0]
        return os.environ.get(match["name"], unset if match["default"] is None else match["default"])

    return re.sub(r"\$\{(?P<env>env:)?(?P<name>\w+)(?::-(?P<default>[^}]*))?\}", meaning, value)
