"""Our hooks as each client's file lists them."""

import json
from importlib import resources
from pathlib import Path
from typing import Any

from wellkept.integrations.clients import jsonc
from wellkept.integrations.clients.environment import ours_in
from wellkept.integrations.clients.launcher import command_line, launcher, needs_powershell
from wellkept.integrations.clients.locations import Client

# Codex and Gemini CLI report a failed tool by the same event as any other. VS Code has no event for that,
# nor for the end of a session.
_USUAL = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "PreCompact"]
EVENTS: dict[Client, list[str]] = {
    "cursor": [
        "sessionStart",
        "beforeSubmitPrompt",
        "preToolUse",
        "postToolUse",
        "postToolUseFailure",
        "stop",
        "preCompact",
        "sessionEnd",
    ],
    "vscode": _USUAL,
    "claude-code": [*_USUAL, "PostToolUseFailure", "SessionEnd"],
    "codex": [*_USUAL, "SessionEnd"],
    "gemini-cli": [
        "SessionStart",
        "BeforeAgent",
        "BeforeTool",
        "AfterTool",
        "AfterAgent",
        "PreCompress",
        "SessionEnd",
    ],
    "copilot-cli": [*_USUAL, "PostToolUseFailure", "SessionEnd"],
    "opencode": _USUAL,  # Its plugin sends them.
}
HOOK_SECONDS = 10
_CODEX_SESSION_END_SECONDS = 3  # The most that it allows.
# The hook before a tool is only for commands.
_SHELLS = {
    "cursor": "Shell",
    "gemini-cli": "run_shell_command",
    "claude-code": "Bash|PowerShell",
    "codex": "Bash",
}
_PLUGINS_COMMAND = "const [PROGRAM, ...ARGUMENTS] = "


def with_hooks(text: str, client: Client, config: Path) -> str:
    """`config` is the file that lists the server."""
    words = [*launcher(), "hook", "--config", str(config), "--client", client]
    if client == "opencode":
        script = (resources.files(__package__) / "opencode_plugin.js").read_text("utf-8")
        return script.replace(f"{_PLUGINS_COMMAND}COMMAND", _PLUGINS_COMMAND + json.dumps(words))
    if client in ("cursor", "copilot-cli") and "version" not in jsonc.get(text, [], dict):
        text = jsonc.put(text, ["version"], 1)
    for event in EVENTS[client]:
        entry, path = _entry(client, event, command_line(words)), ["hooks", event]
        listed = jsonc.get(text, path, list)
        ours = [at for at, one in enumerate(listed) if any(ours_in(one))]
        if [listed[at] for at in ours] == [entry]:
            continue
        if len(ours) == 1 and not _is_shared(listed[ours[0]]):
            text = jsonc.put(text, [*path, ours[0]], entry)
            continue
        others = jsonc.get(text := _without_ours(text, path, client), path, list)
        text = jsonc.put(text, [*path, len(others)], entry) if others else jsonc.put(text, path, [entry])
    return text


def without_hooks(text: str, client: Client) -> str:
    if client == "opencode":
        return "" if command_of_the_plugin(text) else text
    for event, entries in jsonc.get(text, ["hooks"], dict).items():
        if any(ours_in(entries)):
            text = _without_ours(text, ["hooks", event], client)
            if not jsonc.get(text, ["hooks", event], list):
                text = jsonc.put(text, ["hooks", event], None)
    return text


def command_of_the_plugin(script: str) -> list[str]:
    """Empty if it is not the script that is written for OpenCode."""
    return list(json.loads(script.partition(_PLUGINS_COMMAND)[2].partition(";\n")[0] or "[]"))


def _entry(client: Client, event: str, command: str) -> dict[str, Any]:
    is_before = event.lower() in ("pretooluse", "beforetool")
    matcher = {"matcher": _SHELLS[client]} if is_before and client in _SHELLS else {}
    if client == "cursor":
        return {"command": command, "timeout": HOOK_SECONDS} | matcher
    hook: dict[str, Any] = {"type": "command", "command": command, "timeout": HOOK_SECONDS}
    if client in ("vscode", "copilot-cli"):
        return hook
    if client == "gemini-cli":
        hook |= {"name": "wellkept", "timeout": HOOK_SECONDS * 1000}
    if client == "codex" and event == "SessionEnd":
        hook["timeout"] = _CODEX_SESSION_END_SECONDS
    if client == "claude-code" and event == "PostToolUse":  # After a failure, the cure must not come late.
        hook["async"] = True
    if client == "claude-code" and needs_powershell(command):
        hook["shell"] = "powershell"  # Not `args`: the other clients that load this file may drop them.
    return matcher | {"hooks": [hook]}


def _is_shared(listed: Any) -> bool:
    """Whether it is a group that has some of the user's own hooks too."""
    return len(listed.get("hooks") or ()) > len(list(ours_in(listed)))


def _without_ours(text: str, path: jsonc.Path, client: Client) -> str:
    """Item by item, so that the comments among the user's own hooks stay."""
    for index, listed in reversed(list(enumerate(jsonc.get(text, path, list)))):
        if not any(ours_in(listed)):
            continue
        if _is_shared(listed):
            text = _without_ours(text, [*path, index, "hooks"], client)
        elif client == "codex" and jsonc.get(text, path, list)[index + 1 :]:
            # It trusts a hook by its position, so the user's own must keep theirs.
            idle: object = {"hooks": []} if "hooks" in listed else {"type": "command", "command": "exit 0"}
            text = jsonc.put(text, [*path, index], idle)
        else:
            text = jsonc.put(text, [*path, index], None)
    return text
