"""Our hooks as each client's file lists them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wellkept.integrations.clients import jsonc
from wellkept.integrations.clients.launcher import command_line, launcher, needs_powershell
from wellkept.integrations.clients.locations import Client

# Codex and Gemini CLI report a failed tool by the same event as any other. VS Code has no event for that,
# nor for the end of a session.
EVENTS: dict[Client, list[str]] = {
    "cursor": [
        "sessionStart",
        "beforeSubmitPrompt",
        "postToolUse",
        "postToolUseFailure",
        "stop",
        "preCompact",
        "sessionEnd",
    ],
    "vscode": ["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "PreCompact"],
    "claude-code": [
        "SessionStart",
        "UserPromptSubmit",
        "PostToolUse",
        "PostToolUseFailure",
        "Stop",
        "PreCompact",
        "SessionEnd",
    ],
    "codex": ["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "PreCompact", "SessionEnd"],
    "gemini-cli": ["SessionStart", "BeforeAgent", "AfterTool", "AfterAgent", "PreCompress", "SessionEnd"],
}
HOOK_SECONDS = 10
_CODEX_SESSION_END_SECONDS = 3  # The most that it allows.
_OUR_COMMAND = re.compile(r"""wellkept(?:\.exe)?["']? hook\b""")


def with_hooks(text: str, client: Client, config: Path) -> str:
    """`config` is the file that lists the server."""
    command = command_line([*launcher(), "hook", "--config", str(config), "--client", client])
    if client == "cursor" and "version" not in jsonc.get(text, [], dict):
        text = jsonc.put(text, ["version"], 1)
    for event in EVENTS[client]:
        entry, path = _entry(client, event, command), ["hooks", event]
        if [listed for listed in jsonc.get(text, path, list) if any(_ours_in(listed))] != [entry]:
            text = _without_ours(text, path)
            others = jsonc.get(text, path, list)
            text = jsonc.put(text, [*path, len(others)], entry) if others else jsonc.put(text, path, [entry])
    return text


def without_hooks(text: str) -> str:
    for event, entries in jsonc.get(text, ["hooks"], dict).items():
        if any(_ours_in(entries)):
            text = _without_ours(text, ["hooks", event])
            if not jsonc.get(text, ["hooks", event], list):
                text = jsonc.put(text, ["hooks", event], None)
    return text


def installed_hooks(document: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """Each of our hooks in a client's file, with its event."""
    events = document.get("hooks")
    listed = events.items() if isinstance(events, dict) else ()
    return [(event, hook) for event, entries in listed for hook in _ours_in(entries)]


def _entry(client: Client, event: str, command: str) -> dict[str, Any]:
    if client == "cursor":
        return {"command": command, "timeout": HOOK_SECONDS}
    hook: dict[str, Any] = {"type": "command", "command": command, "timeout": HOOK_SECONDS}
    if client == "vscode":
        return hook
    if client == "gemini-cli":
        hook |= {"name": "wellkept", "timeout": HOOK_SECONDS * 1000}
    if client == "codex" and event == "SessionEnd":
        hook["timeout"] = _CODEX_SESSION_END_SECONDS
    if client == "claude-code" and "Tool" in event:
        hook["async"] = True
    if client == "claude-code" and needs_powershell(command):
        hook["shell"] = "powershell"  # Not `args`: the other clients that load this file may drop them.
    return {"hooks": [hook]}


def _ours_in(value: Any) -> Iterator[dict[str, Any]]:
    """A hook is listed by itself, or in a group's `hooks`."""
    if isinstance(value, list):
        for item in value:
            yield from _ours_in(item)
    elif isinstance(value, dict):
        if _OUR_COMMAND.search(str(value.get("command"))):
            yield value
        yield from _ours_in(value.get("hooks"))


def _without_ours(text: str, path: jsonc.Path) -> str:
    """Item by item, so that the comments among the user's own hooks stay."""
    for index, listed in reversed(list(enumerate(jsonc.get(text, path, list)))):
        if ours := list(_ours_in(listed)):
            shared = len(listed.get("hooks") or ()) > len(ours)
            text = (
                _without_ours(text, [*path, index, "hooks"])
                if shared
                else jsonc.put(text, [*path, index], None)
            )
    return text
