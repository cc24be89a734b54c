"""Starting the configured server and hooks as each client would, to see whether they work."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio

from wellkept import spool
from wellkept.integrations.clients import locations
from wellkept.integrations.clients.environment import (
    filled_in,
    installed_hooks,
    read_document,
    server_entry,
    server_environment,
)
from wellkept.integrations.clients.hook_entries import EVENTS, HOOK_SECONDS, command_of_the_plugin
from wellkept.integrations.clients.launcher import command_line
from wellkept.integrations.clients.locations import Client
from wellkept.models.entries import Finding

_START_SECONDS = 60
_MAC_DESKTOP_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
_NEVER_RAN = "the client has never run them"
_NO_EVENT = json.dumps({"hook_event_name": "WellkeptDoctor"})  # No client sends it, so nothing is stored.


class _Fault(Exception):
    pass


def check_clients(project: Path | None) -> Iterator[Finding]:
    """The user's own files, or those of a project. A client that does not list the server is passed over."""
    for client in locations.PROJECT_FILES if project else locations.CLIENTS:
        checks = [(locations.server_file(client, project), _check_server)]
        if client in EVENTS:
            checks.append((locations.hooks_file(client, project), _check_hooks))
        for path, check in checks:
            try:
                if _may_list_us(path) and (outcome := check(client, path, project)):
                    is_untried = _NEVER_RAN in outcome
                    yield Finding(
                        part=client, state="untried" if is_untried else "ok", detail=f"{path}: {outcome}"
                    )
            except _Fault as fault:
                options = " --project" if project else ""
                options += " --hooks" if check is _check_hooks else ""
                advice = f"`wellkept install {client}{options}` writes the command again."
                yield Finding(part=client, state="broken", detail=f"{path}: {fault}. {advice}")
            except (OSError, ValueError, TypeError, RecursionError) as error:
                yield Finding(part=client, state="broken", detail=f"{path} cannot be read: {error}")


def _may_list_us(path: Path) -> bool:
    """A fault in a file that does not name us is not ours to report."""
    return path.is_file() and b"wellkept" in path.read_bytes().replace(b"\0", b"")


def _check_server(client: Client, path: Path, project: Path | None) -> str | None:
    if not (entry := server_entry(path)):
        return None
    if entry.get("enabled") is False or entry.get("disabled"):
        return "the server is turned off"
    if "command" not in entry:
        return "the server is a remote one, which was not tried"
    folder = project or Path.home()
    command, *arguments = (
        filled_in(str(word)).replace("${workspaceFolder}", str(folder))
        for word in (entry["command"], *(entry.get("args") or ()))
    )
    given = {
        name: value.replace("${workspaceFolder}", str(folder))
        for name, value in server_environment(path).items()
    }
    if any("${input:" in value for value in (*arguments, *given.values())):
        return "the server takes input from the client, so it was not tried"
    env = _environment(client) | given | {"WELLKEPT_OFFLINE": "1"}  # A check downloads no model.
    folder /= filled_in(str(entry.get("cwd") or "")).replace("${workspaceFolder}", str(folder))
    if not (
        program := shutil.which(folder / command if os.sep in command else command, path=env.get("PATH"))
    ):
        raise _Fault(f"{command} is not there, cannot be run, or is not on the PATH that the client has")
    tools = anyio.run(_count_tools, str(program), arguments, env, folder)
    return f"the server starts, and offers {tools} tools"


async def _count_tools(program: str, arguments: list[str], env: dict[str, str], folder: Path) -> int:
    from mcp import ClientSession, MCPError, StdioServerParameters, stdio_client

    server = StdioServerParameters(command=program, args=arguments, env=env, cwd=folder)
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        try:
            async with stdio_client(server, log) as streams, ClientSession(*streams) as session:
                with anyio.move_on_after(_START_SECONDS):
                    await session.initialize()
                    with suppress(
                        MCPError
                    ):  # The handshake is answered before the server has really started.
                        await session.call_tool("no_such_tool")
                    return len((await session.list_tools()).tools)
        except Exception:  # noqa: BLE001  The SDK's errors come in groups, and say less than the server's own.
            log.seek(0)
            raise _Fault(f"the server does not start: {_last_line(log.read())}") from None
    raise _Fault(f"the server gave no answer in {_START_SECONDS} seconds")


def _check_hooks(client: Client, path: Path, project: Path | None) -> str | None:
    if client == "opencode":
        hook = {"command": command_line(command_of_the_plugin(path.read_text("utf-8")))}
        document: dict[str, Any] = {"hooks": {event: [hook] for event in EVENTS[client]}}
    else:
        document = read_document(path)
    if not (hooks := installed_hooks(document)):
        return None
    if document.get("disableAllHooks"):
        return "all hooks are turned off"
    distinct = {str(hook["command"]): hook for _, hook in hooks}.values()
    seen = [_run_hook(client, hook, project or Path.home()) for hook in distinct][-1]
    outcome = f"the hooks run, and {sightings(seen.get('ran'), seen.get('captured'))}"
    if missing := [event for event in EVENTS[client] if event not in dict(hooks)]:
        return f"{outcome}; there is none for {', '.join(missing)}, and `--hooks` installs them"
    return outcome


def check_plugins(folder: Path, known: Collection[str]) -> Iterator[Finding]:
    """The other clients whose hooks have reached this spool, as a plugin's do."""
    for client in EVENTS:
        ran, captured = (spool.last_seen(folder, client, what) for what in spool.SIGHTINGS)
        if ran and client not in known:
            yield Finding(
                part=client,
                state="ok",
                detail=f"it has hooks from elsewhere, such as a plugin, and {sightings(ran, captured)}",
            )


def sightings(ran: float | None, captured: float | None) -> str:
    def on(moment: float) -> str:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))

    if not ran:
        return _NEVER_RAN
    capture = (
        f"a conversation was last captured on {on(captured)}"
        if captured
        else "no conversation was captured yet"
    )
    return f"the client last ran them on {on(ran)}; {capture}"


def _run_hook(client: Client, hook: dict[str, Any], folder: Path) -> dict[str, Any]:
    try:
        done = subprocess.run(
            [*_shell(client, hook), hook["command"]],
            input=_NO_EVENT,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            cwd=folder,
            env=_environment(client),
            timeout=HOOK_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise _Fault(f"a hook gave no answer in {HOOK_SECONDS} seconds") from None
    except OSError as error:
        raise _Fault(f"the shell for hooks does not start: {error}") from None
    # A hook always exits with 0, so that it never fails its client, and says on stderr what went wrong.
    if done.returncode or "wellkept: " in done.stderr:
        raise _Fault(f"a hook fails: {_last_line(done.stderr)}")
    try:
        return dict(json.loads(done.stdout))
    except (ValueError, TypeError):
        raise _Fault(f"a hook's reply is not JSON: {_last_line(done.stdout or done.stderr)}") from None


def _shell(client: Client, hook: dict[str, Any]) -> list[str]:
    if hook.get("shell") != "powershell":
        if str(sys.platform) != "win32":
            return ["/bin/sh", "-c"]
        git = shutil.which("git") if client == "claude-code" else None
        if git and (bash := Path(git).parent.parent / "bin/bash.exe").is_file():
            return [str(bash), "-c"]
    return [shutil.which("pwsh") or "powershell", "-NoProfile", "-Command"]


def _environment(client: Client) -> dict[str, str]:
    """Without this shell's settings and virtual environment, which the client will not have."""
    own = ("WELLKEPT_", "AGENT_MEMORY_", "VIRTUAL_ENV")
    env = {name: value for name, value in os.environ.items() if not name.startswith(own)}
    if client == "claude-desktop" and str(sys.platform) == "darwin":  # The editors ask a shell for its PATH.
        env["PATH"] = _MAC_DESKTOP_PATH
    elif sys.prefix != sys.base_prefix:
        folders = env.get("PATH", "").split(os.pathsep)
        env["PATH"] = os.pathsep.join(one for one in folders if not Path(one).is_relative_to(sys.prefix))
    return env


def _last_line(text: str) -> str:
    lines = [line for line in text.splitlines() if any(map(str.isalpha, line))] or ["it says nothing"]
    return lines[-1].strip(" │").removeprefix("wellkept: ").rstrip(".")[:300]
