"""Stopping a command that a note says to avoid. It needs no store, no server and no model."""

import json
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from wellkept import repository, spool
from wellkept.integrations.clients.hooks.event import Event
from wellkept.repository.shared_notes import files_in

_AT_ONCE = 120  # Seconds within which the same command goes through.
_SHELLS = ("bash", "shell", "powershell", "run_shell_command", "run_in_terminal", "exec_command")


def reason_to_refuse(event: Event, folder: Path, workspaces: Sequence[str], project: str) -> str:
    """Empty if there is none."""
    if not (script := _script_of(event)):
        return ""
    shared = _shared_rules(event, folder)
    files = {rule["file"] for rule in shared}
    stored = [rule for name in workspaces for rule in spool.avoided(folder, name)]
    rules = [rule for rule in stored if rule["file"] not in files] + shared
    rules = [rule for rule in rules if any(Path(one.split()[0]).name in script for one in rule["avoid"])]
    if not rules:
        return ""
    from wellkept.language.avoiding import first_avoided
    from wellkept.language.own_text import REFUSAL

    for rule in rules:
        avoided = first_avoided(script, rule["avoid"])
        if (
            avoided
            and ("keys" not in rule or repository.is_one_of(rule["keys"], project))
            and not _was_just_refused(event, folder, script)
        ):
            return (
                f"{REFUSAL} `{avoided}` here, so this did not run. "
                f"If it is right after all, send the same command again.\n\n{rule['note']}"
            )
    return ""


def _shared_rules(event: Event, folder: Path) -> list[dict[str, Any]]:
    """Those of the checkout in which the command runs, as its files stand now."""
    where = event.text("cwd") or event.folder
    checkout = repository.checkout_at(Path(where).resolve()) if where else None
    if not (checkout and (files := files_in(checkout.root))):
        return []
    version = f"{zlib.crc32(ascii(repository.versions(*files)).encode()):08x}"
    if (rules := spool.shared_rules(folder, checkout.root, version)) is None:
        from wellkept.memory.facade import Memory

        rules = Memory.shared_rules(checkout.root)
        with suppress(OSError):
            spool.set_shared_rules(folder, checkout.root, version, rules)
    return rules


def _script_of(event: Event) -> str:
    given: Any = event.fields.get("tool_input")
    given = json.loads(given) if isinstance(given, str) else given
    if event.text("tool_name", "toolName").lower() not in _SHELLS or not isinstance(given, dict):
        return ""
    script = given.get("command") or given.get("cmd") or ""
    if isinstance(script, list):
        import shlex

        return shlex.join(map(str, script))
    return str(script)


def _was_just_refused(event: Event, folder: Path, script: str) -> bool:
    """If not, it is noted as refused now. So an agent is never stuck."""
    mark = folder / f"{zlib.crc32(ascii([event.session_id, script.strip()]).encode()):08x}.refused"
    if mark.exists() and time.time() - mark.stat().st_mtime < _AT_ONCE:
        return True
    mark.touch()
    return False
