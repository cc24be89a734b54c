"""`wellkept install`, `context` and `hook`."""

import difflib
import json
import os
import sys
import threading
from pathlib import Path

from wellkept.cli.common import DEFAULTS, IN_PROJECT, Flag, Options, ProjectOptions, StoreOptions
from wellkept.integrations.clients import hooks as events
from wellkept.integrations.clients.install import plan, server_environment
from wellkept.integrations.clients.locations import Client, project_at
from wellkept.memory.facade import Memory
from wellkept.tools import TOOLSETS

_HOOK_SECONDS = 5
_PASSED_ON = ("WELLKEPT_MODEL_DIR", "WELLKEPT_OFFLINE", "WELLKEPT_TIMEZONE")  # Never a secret.
_DEFAULT_STORE = StoreOptions()


def install(
    client: Client,
    /,
    *,
    project: Flag = False,
    hooks: Flag = False,
    undo: Flag = False,
    dry_run: Flag = False,
    options: Options = DEFAULTS,
) -> None:
    """Add the server to a client's configuration, after a backup.

    Args:
        project: For this repository only, with a workspace of its own that also reads `default`.
        hooks: Also recall and capture automatically. For cursor and claude-code.
        undo: Take the server and its hooks out again.
        dry_run: Only show the change.
    """
    settings, env = options.settings(), {}
    if options.data_dir or os.environ.get("WELLKEPT_DIR") or os.environ.get("AGENT_MEMORY_DIR"):
        env["WELLKEPT_DIR"] = str(settings.dir)  # The client will not have this shell's variables.
    env |= {name: os.environ[name] for name in _PASSED_ON if os.environ.get(name)}
    root, workspace = project_at(Path.cwd()) if project else (None, settings.workspace)
    if workspace := options.workspace or workspace:
        env |= {"WELLKEPT_WORKSPACE": workspace} | ({"WELLKEPT_ALSO_READ": "default"} if project else {})
    changes, lines = plan(client, root, env, hooks=hooks, undo=undo), []
    for change in changes:
        if dry_run:
            diff = difflib.unified_diff(
                change.before.splitlines(), change.after.splitlines(), n=0, lineterm=""
            )
            lines += [f"Would change {change.path}", *list(diff)[2:]]
        else:
            backup = change.apply()
            lines.append(
                f"Changed {change.path} (backup: {backup.name})" if backup else f"Changed {change.path}"
            )
    if changes and not dry_run:
        lines.append(
            "Restart the client." + (f" Its workspace is {workspace}." if workspace and not undo else "")
        )
    result = {"changed": [str(change.path) for change in changes], "workspace": workspace, "dry_run": dry_run}
    options.show(result, lines or ["Nothing to change."])


def context(prompt: str = "", /, *, tokens: int = 600, options: ProjectOptions = IN_PROJECT) -> None:
    """Print the briefing and the memories that bear on a prompt, as notes for an agent.

    Args:
        tokens: The budget, at 3.5 bytes a token.
    """
    with options.open() as memory:
        notes = memory.context(prompt.strip() or None, tokens=tokens)
        warnings = memory.status().warnings if prompt.strip() else []
    options.show({"context": notes}, [notes] if notes else [], warnings)


def hook(*, tokens: int = 600, config: Path | None = None, store: StoreOptions = _DEFAULT_STORE) -> None:
    """Answer the Cursor or Claude Code hook event on standard input. It always succeeds, within 5 seconds.

    Args:
        config: The client's file that lists the server. The hook takes its settings from there.
    """
    replies: list[dict[str, object]] = []

    def work() -> None:
        try:
            text = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
            event = json.loads(json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace"))
            os.environ.update(server_environment(config) if config else {})
            local = {"offline": True, "llm_model": None}  # No download and no LLM may hold the client up.
            settings = store.settings().model_copy(update=local)
            own = [tool.name for tools in TOOLSETS.values() for tool in tools]
            with Memory(settings=settings, workspace=store.workspace, role="hook") as memory:
                replies.append(events.answer(memory, event, tokens, own))
        except Exception as error:  # noqa: BLE001  Whatever happens here, the client must go on.
            print(f"wellkept: {error}", file=sys.stderr)

    (worker := threading.Thread(target=work, daemon=True)).start()
    worker.join(_HOOK_SECONDS)
    print(json.dumps(replies[0] if replies else {}), flush=True)
    if worker.is_alive():
        os._exit(0)
