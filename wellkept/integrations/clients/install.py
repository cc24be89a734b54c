"""Adding the server and its hooks to a client's configuration, and taking them out again."""

import codecs
import json
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from wellkept.files import decode, replacing
from wellkept.integrations.clients import jsonc, locations
from wellkept.integrations.clients.locations import Client
from wellkept.models.errors import InvalidInputError

_EVENTS = {
    "cursor": ["sessionStart", "postToolUse", "postToolUseFailure"],
    "claude-code": ["SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure"],
}
_OUR_HOOK = re.compile(r"""wellkept(?:\.exe)?["']? hook\b""")
_VARIABLES = {"--data-dir": "WELLKEPT_DIR", "--workspace": "WELLKEPT_WORKSPACE"}


@dataclass(frozen=True)
class Change:
    path: Path
    before: str
    after: str
    crlf: bool
    bom: bool

    def apply(self) -> Path | None:
        """Returns the backup, if there was a file."""
        backup = None
        if self.path.exists():
            names = (self.path.with_name(f"{self.path.name}.wellkept-backup-{n}") for n in count(1))
            backup = next(name for name in names if not name.exists())
            try:
                shutil.copy2(self.path, backup)
            except OSError as error:
                raise InvalidInputError(f"{backup} cannot be written: {error.strerror}.") from None
        with replacing(self.path) as file:
            file.write(
                ("\ufeff" if self.bom else "") + self.after.replace("\n", "\r\n" if self.crlf else "\n")
            )
        return backup


def plan(
    client: Client, project: Path | None, env: Mapping[str, str], *, hooks: bool, undo: bool
) -> list[Change]:
    """What would change. Nothing is written, so one bad file stops them all."""
    if hooks and client not in _EVENTS:
        raise InvalidInputError("--hooks: is for cursor and claude-code.")
    config = locations.server_file(client, project)
    changes = [_change(config, lambda text: _server(text, client, env, undo))]
    if client in _EVENTS and (hooks or undo):
        changes.append(
            _change(locations.hooks_file(client, project), lambda text: _hooks(text, client, config, undo))
        )
    return [change for change in changes if change.after != change.before]


def _change(path: Path, edit: Callable[[str], str]) -> Change:
    try:
        content = path.read_bytes() if path.exists() else b""
        before = decode(content, str(path))
        after = edit(start := f"{before.rstrip()}\n{{}}\n".lstrip() if jsonc.is_empty(before) else before)
        jsonc.parse(after)
    except (OSError, ValueError, TypeError, RecursionError) as error:
        snippet = edit("{}\n").strip()
        advice = (
            "Remove Wellkept's entries yourself."
            if snippet == "{}"
            else f"Add this to it yourself:\n{snippet}"
        )
        raise InvalidInputError(f"{path} was left alone, as it cannot be read: {error}. {advice}") from None
    after = before if after == start else after
    return Change(path, before, after, b"\r\n" in content, content.startswith(codecs.BOM_UTF8))


def _server(text: str, client: Client, env: Mapping[str, str], undo: bool) -> str:
    path = ["servers" if client == "vscode" else "mcpServers", "wellkept"]
    if undo:
        return jsonc.put(text, path, None)
    known = _at(text, path, dict)
    command, *arguments = locations.launcher()
    given = [
        part
        for word in known.get("args") or ()
        for part in re.split(r"(?<=^--data-dir)=|(?<=^--workspace)=", str(word))
    ]
    inherited = dict(known.get("env") or {})
    for option, variable in _VARIABLES.items():  # As variables, so that the hooks see them too.
        if option in given[:-1]:
            _, inherited[variable] = given.pop(at := given.index(option)), given.pop(at)
    options = given[given.index("serve") + 1 :] if "serve" in given else []  # Such as --toolsets.
    entry = {"type": "stdio"} if client in ("vscode", "claude-code") else {}
    merged = {name: value for name, value in known.items() if name not in ("url", "headers", "type")}
    merged |= {"command": command, "args": [*arguments, "serve", *options]}
    merged |= {"env": inherited | dict(env)} if inherited or env else {}
    return text if entry | merged == known else jsonc.put(text, path, entry | merged)


def server_environment(config: Path) -> dict[str, str]:
    """The variables that a client gives the server. Its hooks take the same, and so use its store."""
    given = _at(decode(config.read_bytes(), str(config)), ["mcpServers", "wellkept", "env"], dict)
    return {name: str(value) for name, value in given.items()}


def _hooks(text: str, client: Client, config: Path, undo: bool) -> str:
    words = [*locations.launcher(), "hook", "--config", str(config)]
    command = shlex.join(words)
    if client == "cursor" and sys.platform == "win32":  # Claude Code runs hooks in bash there too.
        command = subprocess.list2cmdline(words)
    if client == "cursor" and not undo and "version" not in _at(text, [], dict):
        text = jsonc.put(text, ["version"], 1)
    for event in _EVENTS[client]:
        ours: dict[str, Any] = {"command": command, "timeout": 10}
        if client == "claude-code":
            ours = {"hooks": [{"type": "command", **ours} | ({"async": True} if "Tool" in event else {})]}
        known = _at(text, ["hooks", event], list)
        wanted = [hook for hook in map(_without_ours, known) if hook]
        if not undo:
            wanted.append(ours)
        if wanted != known:
            text = jsonc.put(text, ["hooks", event], wanted or None)
    return text


def _without_ours(hook: Any) -> Any:
    if isinstance(hook, dict) and isinstance(hook.get("hooks"), list) and hook["hooks"]:
        others = [inner for inner in hook["hooks"] if _without_ours(inner)]
        return hook | {"hooks": others} if others else None
    return (
        None
        if _OUR_HOOK.search(str(hook.get("command")) if isinstance(hook, dict) else json.dumps(hook))
        else hook
    )


def _at(text: str, path: list[str], kind: type) -> Any:
    value = jsonc.parse(text)
    for name in path:
        if not isinstance(value, dict) or name not in value:
            return kind()
        value = value[name]
    if not isinstance(value, kind):
        raise ValueError(f"{'.'.join(path) or 'it'} is not {'a list' if kind is list else 'an object'}")
    return value
