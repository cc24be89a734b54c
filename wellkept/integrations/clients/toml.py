"""Changing the server's table in Codex's config.toml, and leaving the rest of the file as it is."""

import difflib
import tomllib
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

_SECTION, _NAME = "mcp_servers", "wellkept"


def server(text: str) -> dict[str, Any]:
    """Empty if there is none. Like the others, it raises a ValueError."""
    servers = tomllib.loads(text).get(_SECTION, {})
    if not isinstance(servers, dict) or not isinstance(entry := servers.get(_NAME, {}), dict):
        raise ValueError(f"{_SECTION}.{_NAME} is not a table")
    return entry


def put_server(text: str, entry: Mapping[str, Any]) -> str:
    document: Any = tomlkit.parse(text)
    servers = document.get(_SECTION, {})
    if _NAME in servers:
        _update(servers[_NAME], entry)
        after = tomlkit.dumps(document)
    elif isinstance(servers, InlineTable):
        servers[_NAME] = entry
        after = tomlkit.dumps(document)
    else:  # At the end, where it parts no comment from its table.
        table = tomlkit.dumps({_SECTION: {_NAME: entry}})
        after = f"{text.rstrip()}\n\n{table}" if text.strip() else table
    return _checked(text, after, entry)


def remove_server(text: str) -> str:
    if not server(text):
        return text
    document: Any = tomlkit.parse(text)
    del document[_SECTION][_NAME]
    # tomlkit takes the comments above the next table for part of the one before, so they are put back.
    old, new = text.splitlines(keepends=True), tomlkit.dumps(document).splitlines(keepends=True)
    lines = []
    for action, start, end, new_start, new_end in difflib.SequenceMatcher(
        None, old, new, False
    ).get_opcodes():
        lines += new[new_start:new_end]
        if action != "equal":
            lines += [line for line in old[start:end] if line.lstrip().startswith("#")]
    after = "".join(lines).rstrip()
    return _checked(text, after and f"{after}\n", {})


def _update(table: Any, values: Mapping[str, Any]) -> None:
    for name in [name for name in table if name not in values]:
        del table[name]
    for name, value in values.items():
        if isinstance(value, dict):
            if name not in table:
                table[name] = tomlkit.inline_table()
            _update(table[name], value)
        elif table.get(name) != value:
            table[name] = value


def _checked(before: str, after: str, entry: Mapping[str, Any]) -> str:
    """Among dotted keys, tomlkit can write a header that captures the keys below it."""

    def others(text: str) -> tuple[dict[str, Any], dict[str, Any]]:
        document = tomllib.loads(text)
        return document, document.pop(_SECTION, {}) | {_NAME: None}

    if server(after) != entry or others(after) != others(before):
        raise ValueError("its layout cannot be changed safely")
    return after
