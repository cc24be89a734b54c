"""`wellkept install`."""

import difflib
import os
import sys
from pathlib import Path
from typing import Literal, get_args

from wellkept.cli.common import DEFAULTS, Flag, Options, agrees
from wellkept.integrations.clients import locations
from wellkept.integrations.clients.headless import Headless
from wellkept.integrations.clients.hook_entries import EVENTS
from wellkept.integrations.clients.install import FileChange, plan
from wellkept.integrations.clients.locations import Client
from wellkept.models.errors import InvalidInputError

# Never a secret.
_PASSED_ON = ("MODEL_DIR", "OFFLINE", "TIMEZONE", "CAPTURE", "MESSAGE_DAYS")
_LEFT_TO_THE_USER = ("DATABASE_URL", "LLM_BASE_URL", "LLM_MODEL", "LLM_API_KEY", "EMBEDDER_BASE_URL")
_WHAT_IS_KEPT = """\
With hooks, Wellkept reads each conversation's transcript into the store on this machine.
  It keeps what you typed, what the assistant replied, and the tool calls. Credentials are masked.
  It does not keep the assistant's thinking, the contents of files, or anything in <private>...</private>.
  WELLKEPT_CAPTURE=0 turns this off, and WELLKEPT_MESSAGE_DAYS limits how long messages are kept. Set them
  in the `env` of the server's entry. `wellkept projects exclude PATH` leaves a project out."""
_DAILY_TOKENS = 100_000
_LEARNING = f"""\
After each conversation, your client can write notes from it in the background, as `wellkept learn` does.
  That spends your quota: up to {_DAILY_TOKENS:,} tokens a day, or WELLKEPT_LEARN_DAILY."""


def install(
    client: Literal[Client, "gemini"] | None = None,
    /,
    *,
    project: Flag = False,
    hooks: Flag = False,
    learn: bool | None = None,
    undo: Flag = False,
    dry_run: Flag = False,
    yes: Flag = False,
    options: Options = DEFAULTS,
) -> None:
    """Add the server to a client's configuration, after a backup.

    Args:
        client: Default: each one that is found on this machine, after asking you.
        project: For this repository only, with a workspace of its own that also reads `default`.
        hooks: Also recall automatically, and keep the conversations. Not for claude-desktop, windsurf or zed.
        learn: With hooks, run `wellkept learn` after each conversation, within a daily cap. Default: ask.
        undo: Take the server and its hooks out again.
        dry_run: Only show the change.
        yes: Take every client that is found, without asking.
    """
    root, workspace = locations.project_at(Path.cwd()) if project else (None, options.settings().workspace)
    workspace = options.workspace or workspace
    result: dict[str, object] = {"changed": [], "workspace": workspace, "dry_run": dry_run}
    chosen: dict[Client, bool]  # With hooks or without.
    if client:
        chosen = {"gemini-cli" if client == "gemini" else client: hooks}
    else:
        result["found"] = found = _found(project)
        if yes or dry_run:
            chosen = {one: hooks and one in EVENTS for one in found}
        elif sys.stdin.isatty() and not options.json:
            chosen = _ask(found, hooks=hooks, undo=undo)
        else:
            advice = "Nothing was changed. Name one, as in `wellkept install CLIENT`, or add --yes for all."
            options.show(result, [f"Found {', '.join(found)}.", advice])
            return
    env = _variables(options, root, workspace)
    learners = [one for one in chosen if chosen[one] and one in get_args(Headless) and not undo]
    if learn and not learners:
        raise InvalidInputError(f"--learn: needs --hooks, and one of {', '.join(get_args(Headless))}.")
    if learners and learn is None and sys.stdin.isatty() and not (yes or dry_run or options.json):
        learn = agrees(f"{_LEARNING}\nTurn that on?", default=False)
    daily = options.settings().learn_daily or _DAILY_TOKENS
    learning = {} if learn is None else {"WELLKEPT_LEARN_DAILY": str(daily if learn else 0)}
    changes = [
        change
        for one in chosen
        for change in plan(
            one, root, env | learning if one in learners else env, hooks=chosen[one], undo=undo
        )
    ]
    lines = [line for change in changes for line in (_preview if dry_run else _apply)(change)]
    if changes and not dry_run:
        lines.append(
            "Restart the client." + (f" Its workspace is {workspace}." if workspace and not undo else "")
        )
        if chosen.get("codex") and not undo:
            lines.append("Codex runs hooks only once you trust them: type /hooks in it.")
    lines = lines or ["Nothing to change."]
    if hooks and not undo and any(chosen.values()):
        result["kept"] = " ".join(_WHAT_IS_KEPT.split())
        lines.append(_WHAT_IS_KEPT)
    if learners and learn is None:
        lines.append(f"{_LEARNING}\n  To turn that on, run this again with --learn.")
    result["changed"] = [str(change.path) for change in changes]
    options.show(result, lines, _not_passed_on() if changes and not undo else ())


def _found(project: bool) -> list[Client]:
    found = [one for one in locations.on_this_machine() if one in locations.PROJECT_FILES or not project]
    if not found:
        raise InvalidInputError(f"No client was found. Name one of {', '.join(locations.CLIENTS)}.")
    return found


def _ask(found: list[Client], *, hooks: bool, undo: bool) -> dict[Client, bool]:
    question = "Take Wellkept out of {}?" if undo else "Add Wellkept to {}?"
    wanted = [one for one in found if agrees(question.format(one), default=not undo)]
    if not hooks and not undo and (able := [one for one in wanted if one in EVENTS]):
        print(_WHAT_IS_KEPT)
        hooks = agrees(f"Install hooks in {', '.join(able)}?", default=False)
    return {one: hooks and one in EVENTS for one in wanted}


def _variables(options: Options, root: Path | None, workspace: str | None) -> dict[str, str]:
    """The client will not have this shell's variables."""
    settings, env = options.settings(), {}
    if options.data_dir or os.environ.get("WELLKEPT_DIR") or os.environ.get("AGENT_MEMORY_DIR"):
        env["WELLKEPT_DIR"] = str(settings.dir)
    env |= {f"WELLKEPT_{name}": value for name in _PASSED_ON if (value := os.environ.get(f"WELLKEPT_{name}"))}
    if workspace:
        env["WELLKEPT_WORKSPACE"] = workspace
    if root:
        env |= {"WELLKEPT_ALSO_READ": "default", "WELLKEPT_PROJECT": str(root)}
    return env


def _not_passed_on() -> list[str]:
    names = [f"WELLKEPT_{name}" for name in _LEFT_TO_THE_USER if os.environ.get(f"WELLKEPT_{name}")]
    advice = "These may hold secrets, so they were not copied. Add them to the `env` of the server's entry"
    return [f"{advice}: {', '.join(names)}."] if names else []


def _preview(change: FileChange) -> list[str]:
    diff = difflib.unified_diff(change.before.splitlines(), change.after.splitlines(), n=0, lineterm="")
    return [f"Would change {change.path}", *list(diff)[2:]]


def _apply(change: FileChange) -> list[str]:
    backup = change.apply()
    return [f"Changed {change.path} (backup: {backup.name})" if backup else f"Changed {change.path}"]
