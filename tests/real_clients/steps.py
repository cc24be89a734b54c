"""The calls of a scripted model, in each client's own terms."""

import json

_SHELLS = {
    "claude-code": "Bash",
    "gemini-cli": "run_shell_command",
    "copilot-cli": "bash",
    "opencode": "bash",
}
_OURS = {
    "claude-code": "mcp__wellkept__",
    "gemini-cli": "mcp_wellkept_",
    "copilot-cli": "wellkept-",
    "opencode": "wellkept_",
}


def shell(client, command):
    if client == "codex":
        return _script("exec_command", {"cmd": command, "login": False})
    return {"call": _SHELLS[client], "input": {"command": command, "description": "A step"}}


def write(client, path, text):
    if client == "codex":
        return _script("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch")
    name, where, what = {
        "claude-code": ("Write", "file_path", "content"),
        "gemini-cli": ("write_file", "file_path", "content"),
        "copilot-cli": ("create", "path", "file_text"),
        "opencode": ("write", "filePath", "content"),
    }[client]
    return {"call": name, "input": {where: str(path), what: text}}


def ours(client, tool, *, plugin=False, **arguments):
    if client == "codex":
        return _script(f"mcp__wellkept__{tool}", arguments)
    prefix = "mcp__plugin_wellkept_wellkept__" if plugin and client == "claude-code" else _OURS[client]
    return {"call": prefix + tool, "input": arguments}


def _script(tool, arguments):
    return {"call": "exec", "input": f"text(await tools.{tool}({json.dumps(arguments)}))"}
