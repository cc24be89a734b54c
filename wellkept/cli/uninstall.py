"""`wellkept uninstall`."""

import shutil
import sys
from pathlib import Path

from wellkept.cli.common import DEFAULTS, Flag, Options, agrees
from wellkept.integrations.clients import locations
from wellkept.integrations.clients.install import FileChange, plan
from wellkept.models.errors import InvalidInputError

_OF_THE_STORE = ["wellkept.db", "wellkept.db-*", "wellkept.db.*", "spool", "spool-*", "rescued-*.jsonl"]
_OF_THE_STORE += ["learn.log", "learn.lock", "worker.lock"]
_PLUGINS = "If you added it as a plugin, remove that with the client's own command, as docs/clients.md shows."


def uninstall(
    *, delete_store: Flag = False, yes: Flag = False, dry_run: Flag = False, options: Options = DEFAULTS
) -> None:
    """Take the server and its hooks out of every client, and of this repository's files. Memories stay.

    Args:
        delete_store: Also delete the store on this machine, for good. It asks first.
        yes: Delete it without asking.
        dry_run: Only say what would change.
    """
    settings = options.settings()
    doomed = [path for name in _OF_THE_STORE for path in settings.dir.glob(name)] if delete_store else []
    if doomed and not (yes or dry_run):
        if not sys.stdin.isatty() or options.json:
            raise InvalidInputError(
                "--delete-store: nothing was changed. Add --yes to delete without being asked."
            )
        doomed = doomed if agrees(f"Delete all memories in {settings.dir} for good?", default=False) else []
    warnings: list[str] = []
    changed = [change.path for change in _undo(warnings, dry_run=dry_run)]
    for path in doomed if not dry_run else ():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    lines = [f"{'Would change' if dry_run else 'Changed'} {path}" for path in changed] or [
        "No client lists Wellkept."
    ]
    if doomed:
        lines.append(f"The store in {settings.dir} {'would be' if dry_run else 'was'} deleted.")
    else:
        lines.append(f"The store is in {settings.dir}. `wellkept uninstall --delete-store` deletes it.")
    lines += ["What is in PostgreSQL stays there."] if settings.database_url else []
    lines += [f"The models are in {settings.model_dir}, which you can delete.", _PLUGINS]
    result = {"changed": changed, "store": settings.dir, "models": settings.model_dir, "dry_run": dry_run}
    options.show(result | {"deleted": bool(doomed and not dry_run)}, lines, warnings)
    if warnings:
        sys.exit(1)


def _undo(warnings: list[str], *, dry_run: bool) -> list[FileChange]:
    root = locations.project_at(Path.cwd())[0]
    places = [*((one, None) for one in locations.CLIENTS), *((one, root) for one in locations.PROJECT_FILES)]
    done = []
    for client, project in places:
        try:
            for change in plan(client, project, {}, hooks=False, undo=True):
                done.append(change)
                if not dry_run:
                    change.apply()
        except InvalidInputError as error:  # One unreadable file must not keep it in the other clients.
            warnings.append(str(error))
    return done
